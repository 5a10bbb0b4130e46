// Goes in rounds until no fix is left, which is why a second `--fix` finds
// nothing to do. Each round takes fixes that do not overlap, and keeps those
// after which the code parses and has just their warnings fewer.

#include "driver/fix/DryRun.h"
#include "driver/fix/Fixes.h"
#include "driver/io/UnsavedFiles.h"

using namespace llvm;

namespace xfer::driver {
namespace {

/// A fix, and the warnings that it should remove.
struct Candidate {
  const Fix *TheFix;
  std::vector<const Warning *> Warnings;
};

class DryRunner {
public:
  DryRunner(const Session &Run, const DryRunOptions &Opts)
      : Opts(Opts), Setup(Run.options()), Disk(Run.fileSystem()) {
    Setup.Lines = {};
    Setup.Loading.OnProgress = nullptr;
  }

  Expected<DryRun> run(Report Pending) &&;

private:
  using Position = std::tuple<std::string, unsigned, std::string>;

  std::vector<Candidate> choose(const Report &Pending);
  bool isCurrent(const Fix &TheFix);
  Error admit(ArrayRef<Candidate> Batch);
  StringRef reasonToReject(const Report &Trial,
                           ArrayRef<Candidate> Applied) const;
  FileSystemRef viewWith(ArrayRef<Candidate> Applied) const;
  void commit();

  Position positionOf(const Warning &Each) const;
  void record(const Warning &Each, FixResult::Kind Is, StringRef Text);

  const DryRunOptions &Opts;
  SessionOptions Setup;
  FileSystemRef Disk;
  DryRun Result;
  /// The original number of each line of a file, up to its last change.
  std::map<std::string, std::vector<unsigned>> OriginalLines;
  /// The latest outcome for each warning that is not fixed.
  std::map<Position, FixResult> Unfixed;
  std::set<Position> Withdrawn;
  /// The first refusal for each warning. A later one would name lines that have
  /// moved.
  std::map<Position, std::string> Refusals;

  /// The round so far, and the findings before and after it.
  std::vector<Candidate> Admitted;
  Report Before, After;
};

} // namespace

/// Insertions at one offset have no order, so they overlap too.
static bool overlap(const Fix &One, const Fix &Other) {
  return any_of(One.Edits, [&](const Edit &Left) {
    return any_of(Other.Edits, [&](const Edit &Right) {
      return Left.Where.File == Right.Where.File &&
             (Left.Offset == Right.Offset ||
              (Left.Offset < Right.Offset + Right.Length &&
               Right.Offset < Left.Offset + Left.Length));
    });
  });
}

/// From the end of each file to its start, so that offsets stay valid.
static std::vector<Edit> editsOf(ArrayRef<Candidate> Fixes) {
  std::vector<Edit> Edits;
  for (const Candidate &Each : Fixes)
    append_range(Edits, Each.TheFix->Edits);
  std::ranges::sort(Edits, std::greater(), &Edit::Offset);
  return Edits;
}

DryRunner::Position DryRunner::positionOf(const Warning &Each) const {
  const Place &Where = Each.What.Where;
  unsigned Line = Where.Line;
  if (auto Known = OriginalLines.find(Where.File);
      Known != OriginalLines.end()) {
    ArrayRef<unsigned> Lines = Known->second;
    Line = Line < Lines.size() ? Lines[Line]
                               : Lines.back() + 1 + (Line - Lines.size());
  }
  return {Where.File, Line, Each.What.Check};
}

void DryRunner::record(const Warning &Each, FixResult::Kind Is,
                       StringRef Text) {
  Position Where = positionOf(Each);
  FixResult Next{Is, std::get<0>(Where), std::get<1>(Where), Text.str()};
  if (Is == FixResult::Kind::Applied) {
    Unfixed.erase(Where);
    Next.EditedFile = Each.TheFix->Edits.front().Where.File;
    Result.Results.push_back(std::move(Next));
  } else {
    Unfixed.insert_or_assign(Where, std::move(Next));
  }
}

bool DryRunner::isCurrent(const Fix &TheFix) {
  return all_of(TheFix.Edits, [&](const Edit &Each) {
    auto [Known, IsNew] = Result.Files.try_emplace(Each.Where.File);
    ChangedFile &File = Known->second;
    if (IsNew)
      File.After = File.Before =
          expectedToOptional(readText(*Disk, Each.Where.File)).value_or("");
    return digest(File.After) == Each.Basis;
  });
}

std::vector<Candidate> DryRunner::choose(const Report &Pending) {
  std::vector<Candidate> Chosen;
  for (const Warning &Each : Pending.Warnings) {
    if (!Each.What.RequestedFix || Withdrawn.contains(positionOf(Each)))
      continue;
    auto Skip = [&](StringRef Why) {
      record(Each, FixResult::Kind::Skipped, Why);
    };
    auto Overlapping = find_if(Chosen, [&](const Candidate &Other) {
      return Each.TheFix && overlap(*Other.TheFix, *Each.TheFix);
    });
    if (!Each.TheFix)
      Skip(Refusals.try_emplace(positionOf(Each), Each.WhyNoFix).first->second);
    else if (!Each.TheFix->IsSafe && !Opts.Unsafe)
      record(Each, FixResult::Kind::Unsafe, Each.TheFix->Title);
    else if (!isCurrent(*Each.TheFix))
      Skip("the file has changed since it was read");
    else if (Overlapping == Chosen.end())
      Chosen.push_back({&*Each.TheFix, {&Each}});
    else if (Overlapping->TheFix->Edits == Each.TheFix->Edits)
      Overlapping->Warnings.push_back(&Each);
    else
      Skip("its fix overlaps another; run again once that is applied");
  }
  return Chosen;
}

FileSystemRef DryRunner::viewWith(ArrayRef<Candidate> Applied) const {
  std::map<std::string, ChangedFile> Files = Result.Files;
  for (const Edit &Each : editsOf(Applied))
    Files[Each.Where.File].After.replace(Each.Offset, Each.Length, Each.Text);
  auto View = makeIntrusiveRefCnt<UnsavedFiles>(Disk);
  for (const auto &[Path, File] : Files)
    if (File.After != File.Before)
      View->add(Path, File.After);
  return View;
}

StringRef DryRunner::reasonToReject(const Report &Trial,
                                    ArrayRef<Candidate> Applied) const {
  auto Errors = [](const Report &Run) {
    return Run.Broken.size() + Run.Failures.size() + Run.BadComments.size();
  };
  if (Errors(Trial) > Errors(Before))
    return "the fixed code would have errors";
  std::map<std::pair<StringRef, StringRef>, int> Allowed;
  auto Count = [&](const Warning &Each) -> int & {
    return Allowed[{Each.What.Check, Each.What.Where.File}];
  };
  for (const Warning &Each : Before.Warnings)
    ++Count(Each);
  for (const Candidate &Next : Applied)
    for (const Warning *Each : Next.Warnings)
      --Count(*Each);
  for (const Warning &Each : Trial.Warnings)
    if (--Count(Each) < 0)
      return "the fixed code would still get a warning";
  return "";
}

/// Bisects a batch that fails, to find the fixes that cause the failure.
Error DryRunner::admit(ArrayRef<Candidate> Batch) {
  std::vector<Candidate> Together = Admitted;
  append_range(Together, Batch);
  Session Stage(Setup, viewWith(Together));
  Expected<Report> Trial = Opts.Lint(Stage);
  if (!Trial)
    return Trial.takeError();
  StringRef Rejection = reasonToReject(*Trial, Together);
  if (Rejection.empty()) {
    Admitted = std::move(Together);
    After = std::move(*Trial);
  } else if (Batch.size() == 1) {
    for (const Warning *Each : Batch[0].Warnings) {
      record(*Each, FixResult::Kind::Skipped, Rejection);
      Withdrawn.insert(positionOf(*Each));
    }
  } else {
    if (Error Failure = admit(Batch.take_front(Batch.size() / 2)))
      return Failure;
    return admit(Batch.drop_front(Batch.size() / 2));
  }
  return Error::success();
}

void DryRunner::commit() {
  for (const Candidate &Next : Admitted) {
    if (OriginalLines.empty())
      Result.FirstRound.push_back(*Next.TheFix);
    for (const Warning *Each : Next.Warnings)
      record(*Each, FixResult::Kind::Applied, Next.TheFix->Title);
  }
  for (const Edit &Each : editsOf(Admitted)) {
    const Place &Where = Each.Where;
    Result.Files[Where.File].After.replace(Each.Offset, Each.Length, Each.Text);
    std::vector<unsigned> &Lines = OriginalLines[Where.File];
    while (Lines.size() <= Where.EndLine)
      Lines.push_back(Lines.empty() ? 0 : Lines.back() + 1);
    auto Rest =
        Lines.erase(Lines.begin() + Where.Line, Lines.begin() + Where.EndLine);
    Lines.insert(Rest, StringRef(Each.Text).count('\n'), unsigned(*Rest));
  }
  Admitted.clear();
  Before = After;
}

Expected<DryRun> DryRunner::run(Report Pending) && {
  std::vector<Candidate> Batch = choose(Pending);
  if (Session Stage(Setup, Disk); !Batch.empty())
    if (Error Failure = Opts.Lint(Stage).moveInto(Before))
      return Failure;
  // Once lines have moved, a filter no longer tells which findings are meant.
  bool Repeats =
      Opts.SeveralRounds && Before.Warnings.size() == Pending.Warnings.size();
  while (!Batch.empty()) {
    if (Error Failure = admit(Batch))
      return Failure;
    if (!Admitted.empty()) {
      commit();
      if (!Repeats)
        break;
      // Forget the outcomes of this round: their warnings may be gone.
      std::erase_if(Unfixed, [&](const auto &Each) {
        return !Withdrawn.contains(Each.first);
      });
      Pending = After;
      findFixes(Pending, Session(Setup, viewWith({})));
    }
    Batch = choose(Pending);
  }

  append_range(Result.Results, make_second_range(Unfixed));
  sort(Result.Results, [](const auto &Left, const auto &Right) {
    return std::tie(Left.File, Left.Line, Left.Text) <
           std::tie(Right.File, Right.Line, Right.Text);
  });
  std::erase_if(Result.Files, [](const auto &Each) {
    return Each.second.Before == Each.second.After;
  });
  return std::move(Result);
}

Expected<DryRun> dryRun(const Report &Found, const Session &Run,
                        const DryRunOptions &Opts) {
  return DryRunner(Run, Opts).run(Found);
}

} // namespace xfer::driver
