// Writes a report as SARIF 2.1.0. Clang's own writer needs a SourceManager,
// which exists only in the workers.

#include "driver/report/Sarif.h"
#include "driver/config/Config.h"
#include "driver/report/Coverage.h"
#include "driver/report/LineHashes.h"
#include "driver/report/Text.h"
#include "driver/report/Utf16.h"
#include "driver/version/BuildInfo.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using json::Array;
using json::Object;

namespace xfer::driver {

constexpr StringLiteral Schema =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
    "sarif-schema-2.1.0.json";
constexpr StringLiteral RootName = "%SRCROOT%";

static std::string percentEncoded(StringRef Path) {
  std::string Result;
  for (char C : Path)
    Result += isAlnum(C) || StringRef("/-._~").contains(C)
                  ? std::string(1, C)
                  : "%" + toHex(StringRef(&C, 1));
  return Result;
}

/// Braces would be placeholders (3.11.5), and `f[i](0)` a link (3.11.6).
static Object message(StringRef Text) {
  bool LooksLikeLink = Text.contains("](");
  std::string Result;
  for (char C : printable(Text)) {
    if (C == '{' || C == '}')
      Result += C;
    else if (LooksLikeLink && StringRef("[\\]").contains(C))
      Result += '\\';
    Result += C;
  }
  return Object{{"text", Result}};
}

/// A link to another page of the manual would lead nowhere in a viewer.
static std::string withoutLinks(std::string Page) {
  Regex Link(R"(\[([^][]*)]\([^():]*\.md(#[^()]*)?\))");
  while (Link.match(Page))
    Page = Link.sub("\\1", Page);
  return Page;
}

static json::Value rule(const Check &Which) {
  std::string Help = withoutLinks(Which.manual().str());
  return Object{
      {"id", Which.Name},
      {"shortDescription", Object{{"text", Which.Summary}}},
      {"fullDescription", Object{{"text", Which.Summary.str() + "."}}},
      {"help", Object{{"text", Help}, {"markdown", Help}}},
      {"defaultConfiguration", Object{{"level", "warning"}}},
      {"properties",
       Object{{"tags", Array{"cuda", Which.Correctness ? "correctness"
                                                       : "performance"}}}}};
}

namespace {

class SarifWriter {
public:
  SarifWriter(StringRef Repository, SourceTexts &Texts)
      : Repository(Repository), Texts(Texts) {}

  void writeRun(const Report &Run, json::OStream &Out);

private:
  Object artifact(StringRef File) const;
  Object region(const Place &Where);
  Object location(const Place &Where, StringRef Text = "");
  Object codeFlow(const Finding &What);
  std::optional<Object> fix(const Fix &TheFix);
  Object fingerprints(const Warning &Each);
  Object result(const Warning &Each);
  Object invocation(const Report &Run);

  StringRef Repository;
  SourceTexts &Texts;
  StringMap<std::vector<std::string>> Hashes;
};

} // namespace

Object SarifWriter::artifact(StringRef File) const {
  if (std::optional<StringRef> Path = pathBelow(Repository, File))
    return Object{{"uri", percentEncoded(*Path)}, {"uriBaseId", RootName}};
  return Object{{"uri", "file://" + percentEncoded(File)}};
}

Object SarifWriter::region(const Place &Where) {
  Place Units = inUtf16(Where, Texts);
  return Object{{"startLine", Units.Line},
                {"startColumn", Units.Column},
                {"endLine", Units.EndLine},
                {"endColumn", Units.EndColumn}};
}

Object SarifWriter::location(const Place &Where, StringRef Text) {
  Object Physical{{"artifactLocation", artifact(Where.File)}};
  if (Where.isValid())
    Physical["region"] = region(Where);
  Object Result{{"physicalLocation", std::move(Physical)}};
  if (!Text.empty())
    Result["message"] = message(Text);
  return Result;
}

/// Viewers expect a flow to end where the result stands.
Object SarifWriter::codeFlow(const Finding &What) {
  Array Steps;
  for (const Note &Each : What.Notes)
    if (!Each.IsFurther)
      Steps.push_back(Object{
          {"location", location(Each.Where.isValid() ? Each.Where : What.Where,
                                Each.Text)}});
  Steps.push_back(Object{{"location", location(What.Where, What.Message)}});
  return Object{
      {"threadFlows", Array{Object{{"locations", std::move(Steps)}}}}};
}

/// None if JSON cannot hold the bytes that it would write.
std::optional<Object> SarifWriter::fix(const Fix &TheFix) {
  std::map<StringRef, Array> ByFile;
  for (const Edit &Each : TheFix.Edits) {
    if (!json::isUTF8(Each.Text))
      return std::nullopt;
    ByFile[Each.Where.File].push_back(
        Object{{"deletedRegion", region(Each.Where)},
               {"insertedContent", Object{{"text", Each.Text}}}});
  }
  Array Changes;
  for (auto &[File, Replacements] : ByFile)
    Changes.push_back(Object{{"artifactLocation", artifact(File)},
                             {"replacements", std::move(Replacements)}});
  return Object{{"description", message(TheFix.Title)},
                {"artifactChanges", std::move(Changes)},
                {"properties", Object{{"safe", TheFix.IsSafe}}}};
}

Object SarifWriter::fingerprints(const Warning &Each) {
  const Place &Where = Each.What.Where;
  auto [Lines, IsNew] = Hashes.try_emplace(Where.File);
  if (IsNew)
    Lines->second = lineHashes(Texts.text(Where.File));
  // The source of a facts file may be gone.
  return Object{{"xferTidy/v1", Each.Fingerprint},
                {"primaryLocationLineHash", Texts.line(Where)
                                                ? Lines->second[Where.Line - 1]
                                                : Each.Fingerprint + ":1"}};
}

/// SARIF's rank falls from 100 to 0 (3.27.25). High impact has the upper half.
static double priorityOf(const Warning &Each) {
  constexpr double Half = 50;
  return (Each.What.Weight == Impact::High ? Half : 0) +
         (Half / double(Each.Rank));
}

Object SarifWriter::result(const Warning &Each) {
  const Finding &What = Each.What;
  Object Result{
      {"ruleId", What.Check},
      {"level", "warning"},
      {"message", message(What.Message + " (" + adviceNote(What) + ")")},
      {"locations", Array{location(What.Where)}},
      {"partialFingerprints", fingerprints(Each)},
      {"rank", priorityOf(Each)},
      {"properties", Object{{"impact", nameOf(ImpactNames, What.Weight)},
                            {"rank", Each.Rank}}}};
  Array Further;
  for (const Note &Detail : What.Notes)
    if (Detail.IsFurther)
      Further.push_back(location(Detail.Where, Detail.Text));
  if (!Further.empty())
    Result["relatedLocations"] = std::move(Further);
  if (!What.Notes.empty())
    Result["codeFlows"] = Array{codeFlow(What)};
  if (Each.TheFix)
    if (std::optional<Object> Changes = fix(*Each.TheFix))
      Result["fixes"] = Array{std::move(*Changes)};
  return Result;
}

Object SarifWriter::invocation(const Report &Run) {
  auto Notification = [&](StringRef Level, const Place &Where, StringRef Text) {
    return Object{{"level", Level},
                  {"message", message(Text)},
                  {"locations", Array{location(Where)}}};
  };
  Array OnRun, OnConfig;
  for (const ParseError &Each : errorsOf(Run))
    OnRun.push_back(Notification("error", Each.Where, Each.Message));
  bool Succeeded = OnRun.empty();
  if (Run.ListsCoverage)
    for (const Remark &Each : remarksOn(Run.Understood)) {
      Object Next = Notification("note", Each.Where, Each.Text);
      Next["properties"] = Object{{"coverage", Each.Status}};
      OnRun.push_back(std::move(Next));
    }
  for (const Note &Each : Run.ConfigRemarks)
    OnConfig.push_back(Notification("warning", Each.Where, Each.Text));
  return Object{{"executionSuccessful", Succeeded},
                {"toolConfigurationNotifications", std::move(OnConfig)},
                {"toolExecutionNotifications", std::move(OnRun)}};
}

/// Writes one result at a time, since a `json::Value` is many times its text.
void SarifWriter::writeRun(const Report &Run, json::OStream &Out) {
  Object Driver{{"name", "xfer-tidy"},
                {"semanticVersion", build::Version},
                {"rules", Array(map_range(allChecks(), rule))}};
  std::string Root = "file://" + percentEncoded(Repository.rtrim('/')) + "/";
  Out.attribute("columnKind", "utf16CodeUnits");
  Out.attribute("invocations", Array{invocation(Run)});
  Out.attribute("originalUriBaseIds",
                Object{{RootName, Object{{"uri", Root}}}});
  Out.attributeArray("results", [&] {
    for (const Warning &Each : Run.Warnings)
      Out.value(result(Each));
  });
  Out.attribute("tool", Object{{"driver", std::move(Driver)}});
}

void printSarif(const Report &Run, StringRef Repository, SourceTexts &Texts,
                raw_ostream &Out) {
  json::OStream Log(Out, /*IndentSize=*/2);
  Log.object([&] {
    Log.attribute("$schema", Schema);
    Log.attributeArray("runs", [&] {
      Log.object([&] { SarifWriter(Repository, Texts).writeRun(Run, Log); });
    });
    Log.attribute("version", "2.1.0");
  });
  Out << '\n';
}

} // namespace xfer::driver
