// Translates a report to the language server protocol, for one document.

#include "driver/lsp/Translator.h"
#include "driver/report/Text.h"
#include "driver/report/Utf16.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/LSP/Protocol.h"

using namespace llvm;
using json::Array;
using json::Object;
using Severity = lsp::DiagnosticSeverity;

namespace xfer::driver {

static Object plainDiagnostic(json::Value Range, Severity Level,
                              StringRef Message) {
  return Object{{"range", std::move(Range)},
                {"severity", static_cast<int>(Level)},
                {"source", "xfer-tidy"},
                {"message", printable(Message)}};
}

/// The check's page in the manual that was installed with this program.
static std::optional<std::string> pageOf(StringRef Check) {
  Check.consume_front("xfer-");
  SmallString<256> Path(
      sys::path::parent_path(sys::fs::getMainExecutable(nullptr, nullptr)));
  sys::path::append(Path, XFER_MANUAL_FROM_BIN, "checks", Check + ".md");
  if (SmallString<256> Real; !sys::fs::real_path(Path, Real))
    return std::string(Real);
  return std::nullopt;
}

Object Translator::failure(const Twine &Why) {
  return plainDiagnostic(lsp::Range(), Severity::Error, Why.str());
}

std::string Translator::uri(StringRef Path) const {
  if (auto Open = Uris.find(Path); Open != Uris.end())
    return Open->second;
  return expectedToOptional(lsp::URIForFile::fromFile(Path))
      .value_or(lsp::URIForFile())
      .uri()
      .str();
}

json::Value Translator::range(const Place &Where) {
  if (!Where.isValid())
    return lsp::Range();
  Place Units = inUtf16(Where, Texts);
  return lsp::Range(lsp::Position(Units.Line - 1, Units.Column - 1),
                    lsp::Position(Units.EndLine - 1, Units.EndColumn - 1));
}

std::vector<Place> Translator::anchors(const Warning &Each) const {
  std::vector<Place> Found;
  auto Add = [&](const Place &Where) {
    if (Where.File == File && !is_contained(Found, Where))
      Found.push_back(Where);
  };
  Add(Each.What.Where);
  for (const BaselineEntry &Entry : Each.Entries)
    Add(Entry.At.Where);
  for (const Note &Detail : Each.What.Notes)
    if (Found.empty())
      Add(Detail.Where);
  return Found;
}

/// Only the first anchor gets a warning. A hint marks the code as well, but
/// editors do not count it as a problem.
Object Translator::diagnostic(const Warning &Each, const Place &At) {
  const Finding &What = Each.What;
  Array Related;
  auto Relate = [&](const Place &Where, StringRef Text) {
    Related.push_back(Object{
        {"location", Object{{"uri", uri(Where.File)}, {"range", range(Where)}}},
        {"message", printable(Text)}});
  };
  std::string Origin;
  if (What.Where != At) {
    Origin = What.Where.File == File
                 ? "in line " + std::to_string(What.Where.Line) + ": "
                 : "in " + sys::path::filename(What.Where.File).str() + ": ";
    Relate(What.Where, "the warning stands here");
  }
  for (const Note &Detail : What.Notes)
    Relate(Detail.Where.isValid() ? Detail.Where : What.Where, Detail.Text);

  Object Result = plainDiagnostic(
      range(At),
      At == anchors(Each).front() ? Severity::Warning : Severity::Hint,
      Origin + What.Message + " (" + adviceNote(What) + ")");
  Result["code"] = What.Check;
  Result["relatedInformation"] = std::move(Related);
  if (std::optional<std::string> Page = pageOf(What.Check))
    Result["codeDescription"] = Object{{"href", uri(*Page)}};
  return Result;
}

Array Translator::diagnostics(const Report &Run) {
  Array Result;
  for (const Warning &Each : Run.Warnings)
    for (const Place &At : anchors(Each))
      Result.push_back(diagnostic(Each, At));
  // clangd shows the errors in the code, so each file gets only one diagnostic.
  for (const ParseError &Each : errorsOf(Run))
    Result.push_back(plainDiagnostic(
        range(Each.Where.File == File ? Each.Where : Place()),
        Run.Failures.empty() ? Severity::Information : Severity::Error,
        Each.Message));
  return Result;
}

/// Puts a comment above the line, or, where that would break a macro or part
/// another comment from its line, in front of the finding.
Fix Translator::suppression(StringRef Check, const Place &At) {
  ArrayRef<StringRef> Lines = Texts.lines(File);
  unsigned Line = At.Line;
  StringRef Code = Texts.line(At).value_or("");
  StringRef Above = Line > 1 && Line <= Lines.size() ? Lines[Line - 2] : "";
  auto Insert = [&](unsigned Column, const Twine &Text) {
    return Fix{.Title = "suppress " + Check.str() + " here",
               .Edits = {{.Where = {File, Line, Column, Line, Column},
                          .Text = Text.str()}}};
  };
  if (Above.ends_with("\\") || Above.contains("NOLINT"))
    return Insert(At.Column, "/* NOLINT(" + Check + ") */ ");
  return Insert(1, Code.take_front(Code.find_first_not_of(" \t")) +
                       "// NOLINTNEXTLINE(" + Check + ")\n");
}

Object Translator::quickFix(const Warning &Each, const Place &At,
                            const Fix &TheFix) {
  Object Changes;
  for (const Edit &Change : TheFix.Edits)
    Changes.try_emplace(uri(Change.Where.File), Array())
        .first->second.getAsArray()
        ->push_back(
            Object{{"range", range(Change.Where)}, {"newText", Change.Text}});
  return Object{{"title", printable(TheFix.Title)},
                {"kind", "quickfix"},
                {"isPreferred", TheFix.IsSafe},
                {"diagnostics", Array{diagnostic(Each, At)}},
                {"edit", Object{{"changes", std::move(Changes)}}}};
}

Array Translator::codeActions(const Report &Run) {
  Array Result;
  for (const Warning &Each : Run.Warnings) {
    bool HasFix =
        Each.TheFix && all_of(Each.TheFix->Edits, [](const Edit &Change) {
          return json::isUTF8(Change.Text);
        });
    for (const Place &At : anchors(Each)) {
      if (HasFix)
        Result.push_back(quickFix(Each, At, *Each.TheFix));
      if (any_of(Each.Entries, [&](const BaselineEntry &Entry) {
            return Entry.At.Where == At;
          }))
        Result.push_back(quickFix(Each, At, suppression(Each.What.Check, At)));
    }
  }
  return Result;
}

} // namespace xfer::driver
