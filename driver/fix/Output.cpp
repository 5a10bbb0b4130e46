// Writes the fixes that passed the dry run to the sources, a diff or an export
// file, and reports each outcome.

#include "driver/fix/Output.h"
#include "driver/fix/Diff.h"
#include "driver/io/Writing.h"
#include "driver/report/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/VirtualFileSystem.h"
#include "llvm/Support/YAMLParser.h"

using namespace llvm;

namespace xfer::driver {

Error FixOptions::validate(bool PrintsReport) const {
  if (ShowDiff + (ExportFile == "-") + PrintsReport > 1)
    return createStringError(
        "only one of --diff, --export-fixes=- and --format can "
        "have standard output");
  if (Unsafe && !wantsFixes())
    return createStringError(
        "--unsafe-fixes needs --fix, --diff or --export-fixes");
  if (languageOf(ExportFile) || isHeader(ExportFile))
    return createStringError("--export-fixes takes the name of its output, and "
                             "would overwrite the source '" +
                             ExportFile + "'");
  return Error::success();
}

Expected<bool> replaceFile(StringRef Path, const ChangedFile &Change) {
  Expected<Draft> Fixed =
      Draft::write(Path, [&](raw_ostream &Out) { Out << Change.After; });
  if (!Fixed)
    return Fixed.takeError();
  if (expectedToOptional(readText(*vfs::getRealFileSystem(), Path)) !=
      Change.Before)
    return false;
  if (Error Failure = Fixed->commit())
    return Failure;
  return true;
}

static std::string scalar(StringRef Text) {
  return '"' + yaml::escape(Text, /*EscapePrintable=*/false) + '"';
}

static size_t offsetOf(const Place &Where, SourceTexts &Texts) {
  std::optional<StringRef> Line = Texts.line(Where);
  return Line ? Line->begin() - Texts.lines(Where.File)[0].begin() +
                    Where.Column - 1
              : 0;
}

/// In the format of clang-tidy. A fix that several warnings share is listed
/// under the first.
static void printReplacements(const Report &Found, ArrayRef<Fix> Fixes,
                              SourceTexts &Texts, raw_ostream &Out) {
  std::set<std::vector<Edit>> Unlisted;
  for (const Fix &Each : Fixes)
    Unlisted.insert(Each.Edits);
  Out << "---\nMainSourceFile: "
      << scalar(Found.Commands.size() == 1 ? Found.Commands.begin()->first : "")
      << "\nDiagnostics:" << (Found.Warnings.empty() ? " []\n" : "\n");
  for (const Warning &Each : Found.Warnings) {
    ArrayRef<Edit> Edits;
    if (Each.TheFix && Unlisted.erase(Each.TheFix->Edits) != 0)
      Edits = Each.TheFix->Edits;
    const Finding &What = Each.What;
    Out << "  - DiagnosticName: " << What.Check
        << "\n    Level: Warning\n    BuildDirectory: "
        << scalar(Found.Directory)
        << "\n    DiagnosticMessage:\n      Message: " << scalar(What.Message)
        << "\n      FilePath: " << scalar(What.Where.File)
        << "\n      FileOffset: " << offsetOf(What.Where, Texts)
        << "\n      Replacements:" << (Edits.empty() ? " []\n" : "\n");
    for (const Edit &Next : Edits)
      Out << "        - FilePath: " << scalar(Next.Where.File)
          << "\n          Offset: " << Next.Offset
          << "\n          Length: " << Next.Length
          << "\n          ReplacementText: " << scalar(Next.Text) << '\n';
  }
  Out << "...\n";
}

/// Goes on to the other files if one cannot be written.
static bool writeFiles(DryRun &Plan) {
  bool AllWritable = true;
  for (const auto &[Path, Change] : Plan.Files) {
    Expected<bool> Written = replaceFile(Path, Change);
    if (Written && *Written)
      continue;
    AllWritable &= static_cast<bool>(Written);
    std::string Why =
        Written ? "the file has changed since it was read"
                : "cannot write the file: " + toString(Written.takeError());
    for (FixResult &Each : Plan.Results)
      if (Each.Is == FixResult::Kind::Applied && Each.EditedFile == Path)
        Each = {FixResult::Kind::Skipped, Each.File, Each.Line, Why};
  }
  return AllWritable;
}

static void printResults(const Report &Found, const DryRun &Plan,
                         StringRef Done, bool Quiet) {
  size_t Count = 0;
  for (const FixResult &Each : Plan.Results) {
    bool IsApplied = Each.Is == FixResult::Kind::Applied;
    Count += IsApplied;
    if (IsApplied && Quiet)
      continue;
    StringRef Verb = IsApplied ? Done
                     : Each.Is == FixResult::Kind::Unsafe
                         ? "needs --unsafe-fixes"
                         : "not fixed";
    printRemark(shortPath(Found.Directory, Each.File) + ":" + Twine(Each.Line) +
                    ": " + Verb + ": " + Each.Text,
                errs());
  }
  if (!Quiet && !Found.Warnings.empty())
    errs() << "xfer-tidy: " << Done << ' ' << Count << " of "
           << Found.Warnings.size()
           << (Found.Warnings.size() == 1 ? " warning\n" : " warnings\n");
}

Error outputFixes(const Report &Found, Session &Run, const FixOptions &Opts,
                  bool Quiet, function_ref<Expected<Report>(Session &)> Lint) {
  Expected<DryRun> Plan = dryRun(Found, Run,
                                 {.Unsafe = Opts.Unsafe,
                                  .SeveralRounds = Opts.Apply || Opts.ShowDiff,
                                  .Lint = Lint});
  if (!Plan)
    return Plan.takeError();
  if (!Opts.ExportFile.empty())
    if (Error Failure = writeFile(Opts.ExportFile, [&](raw_ostream &Out) {
          printReplacements(Found, Plan->FirstRound, Run.texts(), Out);
        }))
      return createStringError("cannot export the fixes to '" +
                               Opts.ExportFile +
                               "': " + toString(std::move(Failure)));

  bool Writes = Opts.Apply && !Opts.ShowDiff;
  if (Opts.ShowDiff)
    for (const auto &[Path, Change] : Plan->Files)
      printDiff(shortPath(Found.Directory, Path), Change.Before, Change.After,
                outs());
  bool Failed = Writes && !writeFiles(*Plan);
  outs().flush();
  printResults(Found, *Plan, Writes ? "fixed" : "would fix", Quiet);
  return Failed ? createStringError("not every file could be written")
                : Error::success();
}

} // namespace xfer::driver
