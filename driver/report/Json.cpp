// Writes a report in the format of docs/findings-format.md.

#include "driver/report/Json.h"
#include "driver/config/Config.h"
#include "driver/report/Coverage.h"
#include "driver/version/BuildInfo.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace xfer::driver {

constexpr unsigned FindingsVersion = 1;

constexpr Choice<Direction> DirectionNames[] = {
    {"to-device", Direction::HostToDevice},
    {"to-host", Direction::DeviceToHost},
    {"device-to-device", Direction::DeviceToDevice}};

static json::Value text(StringRef Text) {
  return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
}

static json::Value textOrNull(StringRef Text) {
  return Text.empty() ? nullptr : text(Text);
}

namespace {

class JsonWriter {
public:
  JsonWriter(const Report &Run, raw_ostream &Stream)
      : Run(Run), Out(Stream, /*IndentSize=*/2) {}

  void writeReport();

private:
  void writeWarning(const Warning &Each);
  void writePattern(const Pattern &Parameters);
  void writeFix(const Fix &TheFix);
  void writeCoverage(const Coverage &Seen);
  void writePlace(const Place &Where);
  void writePlaces(ArrayRef<Place> Places);

  json::Value fileName(StringRef File) const {
    return text(shortPath(Run.Directory, File));
  }

  const Report &Run;
  json::OStream Out;
};

} // namespace

void JsonWriter::writePlace(const Place &Where) {
  Out.attribute("file", fileName(Where.File));
  Out.attribute("line", Where.Line);
  Out.attribute("column", Where.Column);
  Out.attribute("end_line", Where.EndLine);
  Out.attribute("end_column", Where.EndColumn);
}

void JsonWriter::writePlaces(ArrayRef<Place> Places) {
  for (const Place &Each : Places)
    Out.object([&] { writePlace(Each); });
}

void JsonWriter::writePattern(const Pattern &Parameters) {
  Out.attribute("api", textOrNull(Parameters.Api));
  Out.attribute("call", textOrNull(Parameters.Call));
  Out.attribute("direction",
                textOrNull(nameOf(DirectionNames, Parameters.Way.value_or(
                                                      Direction::Inferred))));
  Out.attribute("memory", textOrNull(Parameters.Memory));
  Out.attribute("bytes", Parameters.Bytes);
  Out.attribute("iterations", Parameters.Iterations);
  Out.attributeObject("devices", [&] {
    Out.attribute("source", Parameters.SourceDevice);
    Out.attribute("destination", Parameters.DestinationDevice);
  });
  if (!Parameters.Variant.empty())
    Out.attribute("variant", Parameters.Variant);
  if (const auto &Race = Parameters.Race)
    Out.attributeObject("race", [&] {
      Out.attribute("first", Race->First);
      Out.attribute("second", Race->Second);
      Out.attribute("first_stream", textOrNull(Race->FirstStream));
      Out.attribute("second_stream", textOrNull(Race->SecondStream));
    });
}

void JsonWriter::writeFix(const Fix &TheFix) {
  Out.attribute("title", text(TheFix.Title));
  Out.attribute("safe", TheFix.IsSafe);
  Out.attributeArray("edits", [&] {
    for (const Edit &Each : TheFix.Edits)
      Out.object([&] {
        writePlace(Each.Where);
        Out.attribute("offset", Each.Offset);
        Out.attribute("length", Each.Length);
        Out.attribute("text", Each.Text);
      });
  });
}

void JsonWriter::writeWarning(const Warning &Each) {
  const Finding &What = Each.What;
  Out.attribute("check", What.Check);
  Out.attribute("impact", nameOf(ImpactNames, What.Weight));
  Out.attribute("reason", text(What.Reason));
  Out.attribute("rank", Each.Rank);
  Out.attribute("message", text(What.Message));
  Out.attribute("advice", text(What.Advice));
  Out.attributeObject("place", [&] { writePlace(What.Where); });
  Out.attribute("function", text(What.Function));
  Out.attributeArray("notes", [&] {
    for (const Note &Detail : What.Notes)
      Out.object([&] {
        Out.attribute("message", text(Detail.Text));
        Out.attributeObject("place", [&] {
          writePlace(Detail.Where.isValid() ? Detail.Where : What.Where);
        });
      });
  });
  Out.attributeArray("calls", [&] { writePlaces(What.Calls); });
  Out.attributeArray("chains", [&] {
    for (ArrayRef<Place> Chain : What.Chains)
      Out.array([&] { writePlaces(Chain); });
  });
  Out.attribute("fingerprint", Each.Fingerprint);
  Out.attributeArray("fixes", [&] {
    if (Each.TheFix)
      Out.object([&] { writeFix(*Each.TheFix); });
  });
  Out.attributeObject("pattern", [&] { writePattern(What.Parameters); });
}

void JsonWriter::writeCoverage(const Coverage &Seen) {
  Out.attribute("transfers", Seen.transfers());
  Out.attribute("judged", Seen.judgedTransfers());
  Out.attributeArray("calls", [&] {
    for (const CoveredCall &Each : Seen.Calls)
      Out.object([&] {
        Out.attribute("kind", spelling(Each.Is));
        Out.attribute("status", spelling(Each.Seen));
        Out.attribute("call", text(Each.Call));
        Out.attributeObject("place", [&] { writePlace(Each.Where); });
        Out.attribute("function", text(Each.Function));
        Out.attribute("detail", text(Each.Detail));
        Out.attribute("wrapper", textOrNull(Each.Wrapper));
      });
  });
  Out.attributeArray("cuts", [&] {
    for (const CutPlace &Each : Seen.Cuts)
      Out.object([&] {
        Out.attribute("callee", textOrNull(Each.Callee));
        Out.attributeObject("place", [&] { writePlace(Each.Where); });
      });
  });
}

void JsonWriter::writeReport() {
  Out.object([&] {
    Out.attribute("version", FindingsVersion);
    Out.attributeObject("tool", [&] {
      Out.attribute("name", "xfer-tidy");
      Out.attribute("version", build::Version);
    });
    Out.attribute("directory", text(Run.Directory));
    Out.attributeArray("findings", [&] {
      for (const Warning &Each : Run.Warnings)
        Out.object([&] { writeWarning(Each); });
    });
    Out.attributeArray("not_analysed", [&] {
      for (const Report::Failure &Each : Run.Failures)
        Out.value(fileName(Each.File));
      for (const Report::BrokenFile &Each : Run.Broken)
        Out.value(fileName(Each.File));
    });
    if (Run.ListsCoverage)
      Out.attributeObject("coverage", [&] { writeCoverage(Run.Understood); });
  });
}

void printJson(const Report &Run, raw_ostream &Out) {
  JsonWriter(Run, Out).writeReport();
  Out << '\n';
}

} // namespace xfer::driver
