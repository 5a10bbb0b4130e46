// Writes a report for the review pages of GitHub and GitLab.

#include "driver/report/Forges.h"
#include "driver/config/CheckFilter.h"
#include "driver/config/Config.h"
#include "driver/io/Digest.h"
#include "driver/report/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace xfer::driver {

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
  for (const Warning &Each : Run.Warnings) {
    const Finding &What = Each.What;
    std::string Text = printable(What.Message) + '\n';
    for (const Note &Detail : What.Notes) {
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
  for (const auto &[Where, Text] : Run.ConfigRemarks)
    Annotate("notice", Where, "xfer-tidy", printable(Text));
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
