// A call recurs in a loop unless its path confines it to one iteration.

#include "checks/analysis/cuda/Repetition.h"

using namespace llvm;

namespace xfer::analysis {

const OpenLoop &Repetition::loopOf(const Recurrence &Repeat) const {
  assert(is_contained(Drafts, Repeat.In) && "the loop is not open");
  return M.OpenLoops[find(Drafts, Repeat.In) - Drafts.begin()];
}

void Repetition::findRecurrences(Recurrences &Into) {
  // A loop that starts workers does not repeat their work: they run together.
  size_t Outside = 0;
  for (const Thread &Running : M.Threads)
    if (!Running.Number)
      Outside = Running.OuterLoops;
  for (size_t Index = Drafts.size(); Index-- > Outside;) {
    Value Counter = M.OpenLoops[Index].Counter;
    Recurrence &Repeat = Into.emplace_back(Recurrence{.In = Drafts[Index]});
    Repeat.Periodic = any_of(M.path().facts(), [&](const Conditions::Fact &F) {
      return cyclesWith(F.Shape, Counter);
    });
    if (int64_t Last = M.path().tightRange(Counter).High; Last < Range::Max)
      Repeat.AtMostHere = Last + 1;
  }
  if (!Into.empty())
    Candidates.add({&Into, M.path()});
}

void Repetition::on(const event::BeginIteration &E) {
  Drafts.push_back(&Loops.add({.Where = E.Loop.Where,
                               .Depth = E.Loop.Depth,
                               .Geometric = E.Loop.Geometric}));
}

/// Whether \p Path is taken in one of the later iterations at most: in the
/// last, as no other can follow it, or in one that it picks, as with `i == n /
/// 2`.
static bool isTakenOnce(const Conditions &Path, const event::EndIteration &E) {
  if (E.Continues && Path.contradicts(*E.Continues))
    return true;
  return Path.fixes(E.Loop.Counter) && Path.tightRange(E.Loop.Counter).High > 1;
}

void Repetition::on(const event::EndIteration &E) {
  Loop &Record = ending();
  Record.Iterations = {E.Exactly, E.AtMost};
  for (const Candidate &Each : Candidates.ofPass())
    if (isTakenOnce(Each.Path, E))
      llvm::erase_if(*Each.Loops,
                     [&](const Recurrence &R) { return R.In == &Record; });
}

void Repetition::noteLaunch() {
  for (Loop *Record : Drafts)
    Record->Launches = true;
}

} // namespace xfer::analysis
