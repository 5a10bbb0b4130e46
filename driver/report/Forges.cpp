// Writes a report for the review pages of GitHub and GitLab.

#include "driver/report/Forges.h"
#include "driver/config/CheckFilter.h"
#include "driver/config/Config.h"
#include "driver/io/Digest.h"
#include "driver/io/Writing.h"
#include "driver/report/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace xfer::driver {

/// GitHub drops a larger summary altogether.
constexpr uint64_t MaxSummaryBytes = 1 << 20;

static std::string pathIn(StringRef Repository, const Place &Where) {
  StringRef Path = shortPath(Repository, Where.File);
  return json::isUTF8(Path) ? Path.str() : json::fixUTF8(Path);
}

/// The runner decodes these characters and no others.
static std::string escaped(StringRef Text, bool InProperty) {
  StringRef Special = InProperty ? "%\r\n:," : "%\r\n";
  std::string Result;
  for (char C : Text)
    Result +=
        Special.contains(C) ? "%" + toHex(StringRef(&C, 1)) : std::string(1, C);
  return Result;
}

void printGitHub(const Report &Run, StringRef Repository, raw_ostream &Out) {
  auto Annotate = [&](StringRef Level, const Place &Where, StringRef Title,
                      StringRef Text) {
    Out << "::" << Level
        << " file=" << escaped(pathIn(Repository, Where), /*InProperty=*/true);
    if (Where.isValid())
      Out << ",line=" << Where.Line << ",endLine=" << Where.EndLine;
    // An annotation of several lines may have no columns.
    if (Where.isValid() && Where.Line == Where.EndLine)
      Out << ",col=" << Where.Column << ",endColumn=" << Where.EndColumn;
    Out << ",title=" << Title << "::" << escaped(Text, /*InProperty=*/false)
        << '\n';
  };
  // GitHub shows only the first ten of each level.
  for (const Warning *Each : byRank(Run)) {
    const Finding &What = Each->What;
    std::string Text = printable(What.Message) + '\n';
    for (const Note &Detail : abridgedNotes(What)) {
      if (Detail.Where.isValid())
        Text += printable(shortPath(Repository, Detail.Where.File)) + ":" +
                utostr(Detail.Where.Line) + ": ";
      Text += printable(Detail.Text) + '\n';
    }
    Annotate("warning", What.Where, What.Check,
             Text + printable(adviceNote(What)));
  }
  for (const ParseError &Each : errorsOf(Run))
    Annotate("error", Each.Where, "xfer-tidy", printable(Each.Message));
  for (const Note &Each : Run.ConfigRemarks)
    Annotate("notice", Each.Where, "xfer-tidy", printable(Each.Text));
}

/// \p Text as Markdown that shows it as it is.
static std::string markdownText(StringRef Text) {
  std::string Result;
  for (char C : printable(Text)) {
    if (StringRef("\\`*_~[]<>&$@#").contains(C))
      Result += '\\';
    Result += C;
  }
  return Result;
}

/// Nothing can be escaped in a code span, so its fence must differ from the
/// text.
static std::string markdownCode(StringRef Text) {
  std::string Shown = printable(Text), Fence = "`";
  while (StringRef(Shown).contains(Fence))
    Fence += '`';
  std::string Gap = Fence.size() > 1 ? " " : "";
  return Fence + Gap + Shown + Gap + Fence;
}

static std::string stepSummary(const Report &Run, StringRef Repository,
                               uint64_t Room) {
  std::vector<std::string> Items;
  auto Add = [&](const Place &Where, const Twine &Text) {
    std::string Name = shortPath(Repository, Where.File).str();
    if (Where.isValid())
      Name += ":" + utostr(Where.Line);
    Items.push_back(("- " + markdownCode(Name) + ": " + Text + "\n").str());
  };
  for (const ParseError &Each : errorsOf(Run))
    Add(Each.Where, "**error:** " + markdownText(Each.Message));
  for (const Note &Each : Run.ConfigRemarks)
    Add(Each.Where, markdownText(Each.Text));
  for (const Warning *Each : byRank(Run)) {
    const Finding &What = Each->What;
    Add(What.Where, markdownText(What.Message + " (" + adviceNote(What) + ")") +
                        " " + markdownCode(What.Check));
  }

  std::string Result = "\n### ";
  raw_string_ostream Out(Result);
  printSummary(Run, Out);
  Out << '\n';
  constexpr size_t LastLineBytes = 80;
  for (auto [Index, Item] : enumerate(Items)) {
    if (Result.size() + Item.size() + LastLineBytes > Room) {
      Out << "\n"
          << Items.size() - Index
          << " more do not fit here; the log has all.\n";
      break;
    }
    Out << Item;
  }
  return Result.size() <= Room ? Result : "";
}

Error writeStepSummary(const Report &Run, StringRef Repository) {
  std::string Path = sys::Process::GetEnv("GITHUB_STEP_SUMMARY").value_or("");
  if (Path.empty())
    return Error::success();
  uint64_t Used = 0;
  std::ignore = sys::fs::file_size(Path, Used);
  if (Error Failure = appendToFile(
          Path, stepSummary(Run, Repository,
                            MaxSummaryBytes - std::min(Used, MaxSummaryBytes))))
    return createStringError("cannot write the summary of the step to '" +
                             Path + "': " + toString(std::move(Failure)));
  return Error::success();
}

static StringRef severityOf(const Finding &What) {
  if (cantFail(findCheck(What.Check)).Correctness)
    return "critical";
  return What.Weight == Impact::High ? "major" : "minor";
}

void printGitLab(const Report &Run, StringRef Repository, raw_ostream &Out) {
  json::OStream Issues(Out, /*IndentSize=*/2);
  Issues.arrayBegin();
  auto Add = [&](const Place &Where, StringRef Check, StringRef Severity,
                 StringRef Text, const std::string &Fingerprint) {
    json::Object Lines{{"begin", std::max(Where.Line, 1U)},
                       {"end", std::max(Where.EndLine, 1U)}};
    Issues.value(json::Object{
        {"check_name", Check},
        {"description", printable(Text)},
        {"severity", Severity},
        {"fingerprint", Fingerprint},
        {"location", json::Object{{"path", pathIn(Repository, Where)},
                                  {"lines", std::move(Lines)}}}});
  };
  for (const Warning &Each : Run.Warnings) {
    const Finding &What = Each.What;
    Add(What.Where, What.Check, severityOf(What),
        What.Message + " (" + adviceNote(What) + ")", Each.Fingerprint);
  }
  for (const ParseError &Each : errorsOf(Run))
    Add(Each.Where, "xfer-tidy", "blocker", Each.Message,
        digest(pathIn(Repository, Each.Where) + '\n' + Each.Message));
  Issues.arrayEnd();
  Out << '\n';
}

} // namespace xfer::driver
