// A call recurs in a loop unless its path confines it to one iteration.

#include "checks/analysis/cuda/Repetition.h"
#include "checks/analysis/engine/Widening.h"

using namespace llvm;

namespace xfer::analysis {

Repetition::Repetition(Machine &M)
    : M(M), Loops(M.Output), Candidates(M.Output), RecursiveCalls(M.Output) {}

const OpenLoop &Repetition::loopOf(const Recurrence &Repeat) const {
  assert(is_contained(Drafts, Repeat.In) && "the loop is not open");
  return M.OpenLoops[find(Drafts, Repeat.In) - Drafts.begin()];
}

void Repetition::findRecurrences(Recurrences &Into) {
  // A loop that starts workers does not repeat their work: they run together.
  std::optional<size_t> Outside;
  for (const Thread &Running : M.Threads)
    if (!Running.Number)
      Outside = Running.OuterLoops;
  for (size_t Index = Drafts.size(); Index-- > Outside.value_or(0);) {
    Value Counter = M.OpenLoops[Index].Counter;
    Recurrence &Repeat = Into.emplace_back(Recurrence{.In = Drafts[Index]});
    Repeat.Periodic = any_of(M.path().facts(), [&](const Conditions::Fact &F) {
      return cyclesWith(F.Shape, Counter);
    });
    if (int64_t Last = M.path().tightRange(Counter).High; Last < Range::Max)
      Repeat.AtMostHere = Last + 1;
  }
  bool OnOwnThread = Outside.has_value();
  if (!Into.empty() || !OnOwnThread)
    Candidates.add({&Into, M.path(), OnOwnThread});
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

/// Whether \p Path needs one value of a variable that the iterations change,
/// where the loop goes round with others too.
static bool isTakenInOneState(const Conditions &Path,
                              const event::EndIteration &E) {
  return E.Back && any_of(Path.facts(), [&](const Conditions::Fact &F) {
           const Atom *Variable = F.Shape->atom();
           return Variable && E.Guess.isWildcard(*Variable) &&
                  F.Bounds.single() && !E.Back->Path.range(F.Shape).single();
         });
}

bool runsEachTime(const Conditions &Path, const event::EndIteration &E) {
  return E.Back && all_of(Path.facts(), [&](const Conditions::Fact &F) {
           return !mayVary(F.Shape, E.Loop.Counter) || E.Back->Path.implies(F);
         });
}

void Repetition::on(const event::EndIteration &E) {
  Loop &Record = ending();
  Record.Iterations = {E.Exactly, E.AtMost};
  for (const Candidate &Each : Candidates.ofPass()) {
    auto Here = std::ranges::find(*Each.Loops, &Record, &Recurrence::In);
    if (Here == Each.Loops->end())
      continue;
    if (isTakenOnce(Each.Path, E)) {
      Each.Loops->erase(Here);
      continue;
    }
    Here->Periodic |= isTakenInOneState(Each.Path, E);
    Here->Rows = Here->Rows && runsEachTime(Each.Path, E);
  }
}

bool Repetition::recurses(const event::Cut &E) const {
  return E.Why == CutReason::Recursion && E.Callee == M.Start &&
         any_of(zip(E.Arguments, M.Arguments), [](auto Pair) {
           auto [New, Old] = Pair;
           return New != Old && mentions(New, [&](const Atom &Part) {
                    return Part.Alone == Old;
                  });
         });
}

void Repetition::on(const event::Cut &E) {
  if (const Site *Where = recurses(E) ? M.site(E.At) : nullptr)
    RecursiveCalls.add({Where, M.path()});
}

/// Whether \p Path tests a field that the start also sets, as code does that
/// runs on first use, or only when a buffer must grow.
bool Repetition::isDoneOnce(const Conditions &Path) const {
  return any_of(Path.facts(), [&](const Conditions::Fact &F) {
    return mentions(F.Shape, [&](const Atom &Part) {
      return Part.Is == Atom::Kind::Initial && M.H.isOverwritten(Part.Alone);
    });
  });
}

void Repetition::on(const event::Finish &E) {
  SmallVector<std::pair<const Loop *, const Conditions *>, 2> Outer;
  for (const RecursiveCall &Call : RecursiveCalls)
    Outer.emplace_back(
        &Loops.add({.Is = Loop::Kind::Recursion, .Where = Call.Where}),
        &Call.Path);
  static constexpr Loop Callers{.Is = Loop::Kind::Callers};
  for (const Candidate &Each : Candidates) {
    if (Each.OnOwnThread || isDoneOnce(Each.Path))
      continue;
    auto *Recursion = find_if(
        Outer, [&](auto Call) { return !Each.Path.contradicts(*Call.second); });
    if (Recursion != Outer.end())
      Each.Loops->push_back({Recursion->first});
    Each.Loops->push_back({&Callers});
  }
  E.Out.Found.Loops = Loops.take();
}

void Repetition::noteLaunch() {
  for (Loop *Record : Drafts)
    Record->Launches = true;
}

} // namespace xfer::analysis
