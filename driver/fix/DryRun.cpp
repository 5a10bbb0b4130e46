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

/// The text that the chosen fixes of a round replace.
class Claims {
public:
  void add(const Fix &TheFix, size_t Owner) {
    for (const Edit &Each : TheFix.Edits)
      ByEnd[{Each.Where.File, endOf(Each)}] = {Each.Offset, Owner};
  }

  /// The owner of some text that \p TheFix edits too.
  std::optional<size_t> rivalOf(const Fix &TheFix) const {
    for (const Edit &Each : TheFix.Edits)
      if (auto Next = ByEnd.upper_bound({Each.Where.File, Each.Offset});
          Next != ByEnd.end() && Next->first.first == Each.Where.File &&
          Next->second.Begin < endOf(Each))
        return Next->second.Owner;
    return std::nullopt;
  }

private:
  struct Claim {
    unsigned Begin;
    size_t Owner;
  };

  /// Insertions at one offset have no order, so each claims the byte there.
  static unsigned endOf(const Edit &Each) {
    return Each.Offset + std::max(Each.Length, 1U);
  }

  std::map<std::pair<StringRef, unsigned>, Claim> ByEnd;
};

class DryRunner {
public:
  DryRunner(const Session &Run, const DryRunOptions &Opts)
      : Opts(Opts), Setup(Run.options()), Disk(Run.fileSystem()) {
    Setup.Lines = {};
    Setup.WantsRemarks = false;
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
  /// Of the text of each file in this round.
  StringMap<std::string> Digests;
  /// The latest outcome for each warning that is not fixed.
  std::map<Position, FixResult> Unfixed;
  std::set<Position> Withdrawn;
  /// The first refusal for each warning. A later one would name lines that have
  /// moved.
  std::map<Position, std::string> Refusals;

  /// The round so far, and the findings before and after it.
  std::vector<Candidate> Admitted;
  Report Before, After;
  /// The session that made `After`.
  std::unique_ptr<Session> Latest;
};

} // namespace

/// By file, and ordered by offset.
static std::map<StringRef, std::vector<const Edit *>>
editsOf(ArrayRef<Candidate> Fixes) {
  std::map<StringRef, std::vector<const Edit *>> ByFile;
  for (const Candidate &Next : Fixes)
    for (const Edit &Each : Next.TheFix->Edits)
      ByFile[Each.Where.File].push_back(&Each);
  for (auto &[File, Edits] : ByFile)
    std::ranges::sort(Edits, {}, &Edit::Offset);
  return ByFile;
}

static std::string edited(StringRef Text, ArrayRef<const Edit *> Edits) {
  std::string Result;
  size_t Done = 0;
  for (const Edit *Each : Edits) {
    Result += Text.slice(Done, Each->Offset);
    Result += Each->Text;
    Done = Each->Offset + Each->Length;
  }
  return Result += Text.substr(Done);
}

/// The original number of \p Line. \p Known has those up to the last change.
static unsigned originalLine(ArrayRef<unsigned> Known, unsigned Line) {
  if (Line < Known.size())
    return Known[Line];
  return Known.empty() ? Line : Known.back() + 1 + (Line - Known.size());
}

/// What \p Known becomes after \p Edits. New lines get the number of the line
/// in which their edit ends.
static std::vector<unsigned> renumbered(ArrayRef<unsigned> Known,
                                        ArrayRef<const Edit *> Edits) {
  std::vector<unsigned> Result;
  unsigned Next = 0;
  for (const Edit *Each : Edits) {
    for (; Next < Each->Where.Line; ++Next)
      Result.push_back(originalLine(Known, Next));
    Next = Each->Where.EndLine;
    Result.insert(Result.end(), StringRef(Each->Text).count('\n'),
                  originalLine(Known, Next));
  }
  do
    Result.push_back(originalLine(Known, Next));
  while (++Next < Known.size());
  return Result;
}

DryRunner::Position DryRunner::positionOf(const Warning &Each) const {
  const Place &Where = Each.What.Where;
  unsigned Line = Where.Line;
  if (auto Known = OriginalLines.find(Where.File); Known != OriginalLines.end())
    Line = originalLine(Known->second, Line);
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
      File.After = File.Before = textOrEmpty(*Disk, Each.Where.File);
    std::string &Digest = Digests[Each.Where.File];
    if (Digest.empty())
      Digest = digest(File.After);
    return Digest == Each.Basis;
  });
}

std::vector<Candidate> DryRunner::choose(const Report &Pending) {
  std::vector<Candidate> Chosen;
  Claims Claimed;
  for (const Warning &Each : Pending.Warnings) {
    if (Withdrawn.contains(positionOf(Each)))
      continue;
    auto Skip = [&](StringRef Why) {
      record(Each, FixResult::Kind::Skipped, Why);
    };
    if (!Each.TheFix) {
      Skip(Refusals.try_emplace(positionOf(Each), Each.WhyNoFix).first->second);
    } else if (!Each.TheFix->IsSafe && !Opts.Unsafe) {
      record(Each, FixResult::Kind::Unsafe, Each.TheFix->Title);
    } else if (!isCurrent(*Each.TheFix)) {
      Skip("the file has changed since it was read");
    } else if (std::optional<size_t> Rival = Claimed.rivalOf(*Each.TheFix);
               !Rival) {
      Claimed.add(*Each.TheFix, Chosen.size());
      Chosen.push_back({&*Each.TheFix, {&Each}});
    } else if (Chosen[*Rival].TheFix->Edits == Each.TheFix->Edits) {
      Chosen[*Rival].Warnings.push_back(&Each);
    } else {
      Skip("its fix overlaps another; run again once that is applied");
    }
  }
  return Chosen;
}

FileSystemRef DryRunner::viewWith(ArrayRef<Candidate> Applied) const {
  auto Edits = editsOf(Applied);
  auto View = makeIntrusiveRefCnt<UnsavedFiles>(Disk);
  for (const auto &[Path, File] : Result.Files)
    if (std::string Text = edited(File.After, Edits[Path]); Text != File.Before)
      View->add(Path, Text);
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
  auto Stage = std::make_unique<Session>(Setup, viewWith(Together));
  Expected<Report> Trial = Opts.Lint(*Stage);
  if (!Trial)
    return Trial.takeError();
  StringRef Rejection = reasonToReject(*Trial, Together);
  if (Rejection.empty()) {
    Admitted = std::move(Together);
    After = std::move(*Trial);
    Latest = std::move(Stage);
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
  for (const auto &[File, Edits] : editsOf(Admitted)) {
    std::string &Text = Result.Files[File.str()].After;
    Text = edited(Text, Edits);
    std::vector<unsigned> &Lines = OriginalLines[File.str()];
    Lines = renumbered(Lines, Edits);
  }
  Digests.clear();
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
      findFixes(Pending, *Latest);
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
