// Narrows a run's findings to named files, changed lines, or those not in a
// baseline.

#include "driver/scope/Scope.h"
#include "driver/scope/Baseline.h"
#include "driver/scope/Changes.h"

using namespace llvm;

namespace xfer::driver {

/// Keeps the warnings whose place, or one of whose notes, satisfies \p Matters.
static void keepTouching(Report &Result,
                         function_ref<bool(const Place &)> Matters) {
  Result.Filtered += std::erase_if(Result.Warnings, [&](const Warning &Each) {
    return !Matters(Each.What.Where) &&
           none_of(Each.What.Notes,
                   [&](const Note &Detail) { return Matters(Detail.Where); });
  });
}

static Expected<Report> lintInWholeProgram(Session &Run,
                                           ArrayRef<std::string> Paths,
                                           const StringSet<> &Accepted) {
  Expected<Selection> Named = Run.project().select(Paths);
  if (!Named)
    return Named.takeError();
  Selection All = *Named;
  if (Error Failure = Run.project().addDatabases(All))
    return Failure;
  All.Excluded = Named->Excluded;
  // A finding in such a source may have a note in the header.
  for (auto &[File, Each] : All.Sources)
    Each.OnlyForHeader = false;

  Expected<Report> Result = Run.check(All, Run.load(All), Accepted);
  if (!Result)
    return Result;
  auto IsNamed = [&](const Place &Where) {
    auto Source = Named->Sources.find(Where.File);
    return Named->Headers.contains(Where.File) ||
           (Source != Named->Sources.end() && !Source->second.OnlyForHeader);
  };
  keepTouching(*Result, IsNamed);
  erase_if(Result->Understood.Calls,
           [&](const CoveredCall &Each) { return !IsNamed(Each.Where); });

  // Errors in files that were not named must not block a commit.
  auto IsOthers = [&](const auto &Each) {
    return !Named->Sources.contains(Each.File) &&
           !Named->Unusable.contains(Each.File);
  };
  Result->BrokenElsewhere = std::erase_if(Result->Failures, IsOthers) +
                            std::erase_if(Result->Broken, IsOthers);
  erase_if(Result->BadComments,
           [&](const ParseError &Each) { return !IsNamed(Each.Where); });
  return Result;
}

Expected<Report> lintInScope(Session &Run, ArrayRef<std::string> Paths,
                             const Scope &Limits) {
  // The baseline and the diff are read first, so that an error in them shows
  // before the long parse.
  StringSet<> Accepted;
  if (!Limits.Baseline.empty())
    if (Error Failure =
            readBaseline(*Run.fileSystem(), Limits.Baseline).moveInto(Accepted))
      return Failure;
  std::optional<Changes> Edits;
  if (!Limits.ChangedSince.empty())
    if (Error Failure =
            Changes::since(Limits.ChangedSince, Run.options().Project.Directory)
                .moveInto(Edits))
      return createStringError("--changed-since: " +
                               toString(std::move(Failure)));

  Expected<Report> Result = Limits.WholeProgram && !Paths.empty()
                                ? lintInWholeProgram(Run, Paths, Accepted)
                                : Run.lint(Paths, Accepted);
  if (!Result)
    return Result;
  if (Edits)
    keepTouching(*Result,
                 [&](const Place &Where) { return Edits->touch(Where); });
  assignRanks(*Result);
  return Result;
}

} // namespace xfer::driver
