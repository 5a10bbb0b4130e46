// A search for ways goes up from a start until it meets a loop that matters.

#include "checks/analysis/starts/Ways.h"

using namespace llvm;

namespace xfer::analysis {

/// The loops that are told for one start.
constexpr size_t MostWays = 32;

Ways::Ways(const LinkedProgram &Code, const Exploration &Explored,
           Runner &Starter, Facts &Out)
    : Starter(Starter), Out(Out), Store(*Out.Stores.back()) {
  for (const Start &Caller : Explored.starts())
    for (const Cut &Call : Caller.Known.Cuts) {
      const Start *Callee = Explored.startFor(Call);
      if (!Callee || Call.Loops.empty())
        continue;
      Callers[Callee].emplace_back(&Caller, &Call);
      if (Call.Where && Call.Loops.back().isOfCallers())
        Out.Approaches.emplace_back(&Code.Entities[Callee->Function],
                                    Call.Where);
    }
}

/// \p Where, which lies under the call \p From, as it is under \p To.
const Site *Ways::move(const Site *Where, const Site *From, const Site *To) {
  if (Where == From || !Where || From == To)
    return Where == From ? To : Where;
  Site Moved = *Where;
  Moved.Caller = move(Where->Caller, From, To);
  return Store.Sites.intern(Moved);
}

ArrayRef<Ways::Way> Ways::to(const Start &Which) {
  auto [Entry, IsNew] = Known.try_emplace(&Which);
  if (!IsNew)
    return Entry->second;
  std::vector<Way> Found;
  auto Add = [&](Way New) {
    // The calls that one statement of one loop leads to are one way.
    auto StatementOf = [](const Way &W) {
      const Site *At = statementBeside(W.Root, W.Loops.front().In->Where);
      return std::pair(At->Owner, At->Span);
    };
    auto IsSame = [&](const Way &Old) {
      return StatementOf(Old) == StatementOf(New);
    };
    if (Found.size() < MostWays && none_of(Found, IsSame))
      Found.push_back(std::move(New));
  };
  auto Calls = Callers.lookup(&Which);
  for (auto [Caller, Call] : Calls)
    if (Recurrences Own(
            Call->Loops.begin(),
            find_if(Call->Loops, std::mem_fn(&Recurrence::isOfCallers)));
        any_of(Own, std::mem_fn(&Recurrence::isSubstantial)))
      Add({Call->Where, std::move(Own), Call->SameObject});

  // A loop's first iteration has a record of its own, with none of its loops.
  DenseSet<const Site *> InLoops(
      from_range, map_range(Found, [](const Way &W) { return W.Root; }));
  for (auto [Caller, Call] : Calls)
    if (Call->Loops.front().isOfCallers() && !InLoops.contains(Call->Where))
      for (const Way &Outer : to(*Caller))
        Add({move(Call->Where, nullptr, Outer.Root), Outer.Loops,
             Outer.SameObject && Call->SameObject});
  return Entry->second = std::move(Found);
}

void Ways::addCallers(const Call &At, Recurrences &Loops, const Way *Best) {
  if (Loops.empty() || !Loops.back().isOfCallers())
    return;
  Loops.pop_back();
  Out.OnEachCall.push_back(At.Where);
  if (Best)
    append_range(Loops, Best->Loops);
}

/// What each call allocates and frees is churn of each loop that makes the
/// call. A loop of the start's own may run once, so the callers pay too.
void Ways::addCallers(Records &Found, const Site *Root, ArrayRef<Way> All) {
  std::deque<Churn> &Churns = Found.Churns;
  std::deque<Churn> Own = std::exchange(Churns, {});
  DenseSet<const Site *> Repeated, Seen;
  for (const Churn &Each : Own)
    if (!Each.Repeats.isOfCallers()) {
      Churns.push_back(Each);
      if (Each.Repeats.isSubstantial())
        Repeated.insert(Each.At.Where);
    }
  for (Churn &Each : Own) {
    if (!Each.Repeats.isOfCallers() || !Seen.insert(Each.At.Where).second)
      continue;
    if (All.empty() && !Repeated.contains(Each.At.Where))
      Found.ChurnsOfCalls.push_back(Each);
    for (const Way &By : All)
      for (const Recurrence &Repeat : By.Loops) {
        if (Each.Lingers && !By.SameObject)
          continue;
        Churn &New = Churns.emplace_back(Each);
        New.Repeats = Repeat;
        for (Call *Part : {&New.At, &New.Release})
          Part->Where = move(Part->Where, Root, By.Root);
      }
  }
}

Records Ways::recordsOf(const Start &Which) {
  ArrayRef<Way> All = to(Which);
  // The likeliest to be work.
  auto Merit = [](const Way &By) {
    const Loop &Innermost = *By.Loops.front().In;
    return std::tuple(!Innermost.Builds, Innermost.Launches, By.Loops.size());
  };
  const Way *Best =
      All.empty() ? nullptr : &*std::ranges::max_element(All, {}, Merit);
  const Site *Root = Best                      ? Best->Root
                     : Which.Arguments.empty() ? nullptr
                                               : Which.From->Where;
  size_t FirstCopy = Store.Copies.size();
  Records Found = Starter.recordsOf(Which, Root);
  for (Copy &Each :
       concat<Copy>(Found.Copies, drop_begin(Store.Copies, FirstCopy)))
    addCallers(Each.At, Each.Loops, Best);
  for (Registration &Each : Found.Registrations)
    addCallers(Each.At, Each.Loops, Best);
  for (DeviceWait &Each : Found.DeviceWaits)
    addCallers(Each.At, Each.Loops, Best);
  addCallers(Found, Root, All);
  return Found;
}

} // namespace xfer::analysis
