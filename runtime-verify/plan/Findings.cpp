// Reads a findings file.

#include "runtime-verify/plan/Findings.h"
#include "runtime-verify/io/Files.h"
#include "runtime-verify/io/JsonReader.h"
#include "runtime-verify/io/Text.h"
#include "runtime-verify/plan/Patterns.h"

using namespace xfer;

static Place readPlace(const JsonReader &In) {
  auto Line = In["line"].as<unsigned>();
  return {In["file"].as<std::string>(), Line,
          std::max(Line, In["end_line"].orDefault<unsigned>())};
}

static Parameters readParameters(const JsonReader &In) {
  return {In["api"].asOptional<Api>(),
          In["call"].orDefault<std::string>(),
          In["direction"].asOptional<Direction>(),
          In["memory"].asOptional<Memory>(),
          In["bytes"].asOptional<uint64_t>(),
          In["iterations"].asOptional<uint64_t>(),
          In["devices"]["source"].asOptional<unsigned>(),
          In["devices"]["destination"].asOptional<unsigned>(),
          In["race"]["first"].asOptional<Operation>(),
          In["race"]["second"].asOptional<Operation>(),
          In["race"]["first_stream"].asOptional<StreamKind>(),
          In["race"]["second_stream"].asOptional<StreamKind>(),
          fromWord<Variant>(In["variant"].orDefault<std::string>())};
}

static Chain readChain(const JsonReader &In) { return In.map(readPlace); }

static std::vector<Edit> readFix(const JsonReader &In) {
  return In["edits"].map([](const JsonReader &Each) -> Edit {
    return {readPlace(Each), Each["column"].as<unsigned>(),
            Each["end_column"].as<unsigned>(), Each["text"].as<std::string>()};
  });
}

static Note readNote(const JsonReader &In) {
  return {In["message"].as<std::string>(),
          In["place"].isNull() ? Place() : readPlace(In["place"])};
}

static Finding readFinding(const JsonReader &In) {
  auto Name = In["check"].as<std::string>();
  // The pattern of any other check may hold words that are unknown here.
  bool HasProgram = fromWord<Check>(Name).has_value();
  std::vector<std::vector<Edit>> Fixes = In["fixes"].map(readFix);
  return {Name,
          readPlace(In["place"]),
          In["message"].orDefault<std::string>(),
          In["advice"].orDefault<std::string>(),
          In["fingerprint"].orDefault<std::string>(),
          In["notes"].map(readNote),
          In["calls"].map(readPlace),
          HasProgram ? readParameters(In["pattern"]) : Parameters(),
          In["chains"].map(readChain),
          Fixes.empty() ? std::vector<Edit>() : Fixes.front()};
}

FindingsFile xfer::parseFindings(std::string_view Text,
                                 const std::string &Name) {
  auto Read = [](const JsonReader &In) -> FindingsFile {
    In["findings"].expect(!In["findings"].isNull(), "an array");
    return {In["directory"].orDefault<std::string>(),
            In["findings"].map(readFinding), In["not_analysed"].strings()};
  };
  return readDocument(Text, "findings in " + Name, /*Newest=*/1, Read);
}

std::vector<std::string> xfer::readSource(const std::string &Directory,
                                          const std::string &File) {
  std::optional<std::string> Text;
  if (!Directory.empty() && !File.starts_with('/'))
    Text = tryReadFile(Directory + "/" + File);
  // The findings may come from a checkout on another machine.
  if (!Text)
    Text = tryReadFile(File);
  std::vector<std::string> Lines = split(Text.value_or(""), '\n');
  for (std::string &Line : Lines)
    if (Line.ends_with('\r'))
      Line.pop_back();
  return Lines;
}
