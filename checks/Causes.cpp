// Each occurrence names the changes that would end it. The choice among those
// is a greedy set cover.

#include "checks/Causes.h"
#include "checks/Wording.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include <map>
#include <queue>
#include <set>

using namespace llvm;

namespace xfer {

bool outranks(const Finding &Left, const Finding &Right) {
  auto Stakes = [](const Finding &What) {
    return std::tuple(What.Weight, What.IsWrongResult,
                      What.Times * What.SecondsEach);
  };
  return Stakes(Left) > Stakes(Right);
}

void withdrawHomes(Occurrence &Each,
                   function_ref<bool(const Place &)> IsHidden) {
  for (Cause &Change : Each.Causes)
    if (Change.Home.Where.isValid() && IsHidden(Change.Home.Where))
      Change.Home = {};
}

void isolate(Occurrence &Each) {
  const Place &Where = Each.Alone.Where;
  Each.Causes = {
      {.Key = formatv("{0}:{1}:{2}", Where.File, Where.Line, Where.Column)}};
}

/// Puts \p Result where the change is made, with a note where it stood.
static void moveTo(const Cause &Shared, const Occurrence &Told,
                   Finding &Result) {
  if (!Shared.Home.Where.isValid() || Shared.Home.Where == Result.Where)
    return;
  erase_if(Result.Notes,
           [&](const Note &Each) { return Each.Where == Shared.Home.Where; });
  Result.Notes.insert(
      Result.Notes.begin(),
      {Result.Where, Shared.Message.empty()
                         ? Told.Action
                         : std::exchange(Result.Message, Shared.Message)});
  Result.Where = Shared.Home.Where;
  Result.Function = Shared.Home.Function;
}

/// The places that pay come first, since only a few of these notes are shown.
static void noteFurtherPlaces(ArrayRef<const Occurrence *> Members,
                              const Occurrence &Told, Finding &Result) {
  std::set<Place> Noted{Result.Where};
  for (const Note &Each : Result.Notes)
    Noted.insert(Each.Where);
  auto Add = [&](const Place &Where, const Twine &Text) {
    if (Noted.insert(Where).second)
      Result.Notes.push_back({Where, Text.str(), /*IsFurther=*/true});
  };
  for (const Occurrence *Each : Members)
    if (const Place &Own = Each->Causes.front().Home.Where; Own.isValid())
      Add(Own, "the same goes for this");
  for (const Occurrence *Each : Members) {
    Add(Each->Alone.Where, "this pays for it too");
    Add(Each->Payer, "it also happens by way of this call");
  }
  for (const Occurrence *Each : Members)
    Add(Each->Chain.front().Where,
        Each->Alone.Parameters.Call.empty()
            ? "it also happens here"
            : "it also leads to " + quoted(Each->Alone.Parameters.Call) +
                  " here");
  for (const Occurrence *Each : Members)
    if (Each != &Told)
      for (const Note &Proof : Each->Evidence)
        Add(Proof.Where, Proof.Text);
}

/// With no \p Key, the members have a cause each.
static Finding merge(StringRef Key, ArrayRef<const Occurrence *> Members) {
  const Occurrence &Told = **min_element(
      Members, [](auto *A, auto *B) { return isCostlier(A->Alone, B->Alone); });
  Finding Result = Told.Alone;
  moveTo(Key.empty() ? Told.Causes.front()
                     : *std::ranges::find(Told.Causes, Key, &Cause::Key),
         Told, Result);
  noteFurtherPlaces(Members, Told, Result);

  std::map<Place, double> TimesByPayer;
  std::set<std::vector<Place>> Chains;
  for (const Occurrence *Each : Members) {
    if (Each->Alone.Weight == Result.Weight)
      TimesByPayer[Each->Payer] =
          std::max(TimesByPayer[Each->Payer], Each->Alone.Times);
    auto Places = map_range(Each->Chain, std::mem_fn(&Link::Where));
    std::vector<Place> Chain(Places.begin(), Places.end());
    if (!is_contained(Result.Calls, Chain.front()))
      Result.Calls.push_back(Chain.front());
    if (Chains.insert(Chain).second)
      Result.Chains.push_back(std::move(Chain));
    if (!Result.RequestedFix)
      Result.RequestedFix = Each->Alone.RequestedFix;
  }
  Result.Times = sum_of(make_second_range(TimesByPayer));
  return Result;
}

namespace {

struct Candidate {
  const Cause *Change = nullptr;
  /// Its position in the lists of the occurrences, which prefer the first.
  size_t Preference = 0;
  std::vector<const Occurrence *> Members;
};

} // namespace

/// Siblings of one impact make one warning, unless each has its fix.
static std::vector<Group> joinSiblings(std::vector<Group> Groups) {
  std::vector<Group> Joined;
  std::map<std::tuple<StringRef, StringRef, Impact>,
           std::vector<const Occurrence *>>
      Families;
  for (Group &Each : Groups)
    if (const Occurrence &First = *Each.Members.front();
        First.Causes.front().Siblings.empty() || Each.What.RequestedFix)
      Joined.push_back(std::move(Each));
    else
      append_range(Families[{First.Alone.Check, First.Causes.front().Siblings,
                             Each.What.Weight}],
                   Each.Members);
  for (const auto &Members : make_second_range(Families))
    Joined.push_back({merge("", Members), Members});
  return Joined;
}

std::vector<Group> groupByCause(ArrayRef<const Occurrence *> Found) {
  using Key = std::pair<StringRef, StringRef>;
  MapVector<Key, Candidate> Candidates;
  for (const Occurrence *Each : Found)
    for (auto [Index, Change] : enumerate(Each->Causes))
      Candidates
          .try_emplace({Each->Alone.Check, Change.Key},
                       Candidate{&Change, Index})
          .first->second.Members.push_back(Each);

  auto IsWorse = [](const Candidate *A, const Candidate *B) {
    return std::tuple(A->Members.size(), B->Preference, B) <
           std::tuple(B->Members.size(), A->Preference, A);
  };
  std::priority_queue<Candidate *, std::vector<Candidate *>, decltype(IsWorse)>
      Queue;
  for (Candidate &Each : make_second_range(Candidates))
    Queue.push(&Each);

  std::vector<Group> Groups;
  std::set<const Occurrence *> Covered;
  while (!Queue.empty()) {
    Candidate &Best = *Queue.top();
    Queue.pop();
    if (std::erase_if(Best.Members,
                      [&](auto *Each) { return Covered.contains(Each); })) {
      Queue.push(&Best);
    } else if (!Best.Members.empty()) {
      Covered.insert(Best.Members.begin(), Best.Members.end());
      Groups.push_back({merge(Best.Change->Key, Best.Members), Best.Members});
    }
  }
  assert(Covered.size() == Found.size() && "an occurrence has no cause");
  Groups = joinSiblings(std::move(Groups));
  std::ranges::sort(Groups, {}, [](const Group &Each) {
    return std::tie(Each.What.Where, Each.What.Check, Each.What.Chains);
  });
  return Groups;
}

} // namespace xfer
