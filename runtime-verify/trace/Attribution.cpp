// Gives each finding the call stacks that pass through its own chains.

#include "runtime-verify/trace/Attribution.h"
#include "runtime-verify/trace/Chains.h"
#include <algorithm>

using namespace xfer;

static SiteList sitesOf(const Finding &F, Check Id, const Trace &Run,
                        ChainMatcher &Matcher) {
  auto Through = [&](const std::vector<Chain> &Ways) {
    SiteList Found;
    for (const Site &S : Run.Sites)
      if (isRelevant(Id, S) && std::ranges::any_of(Ways, [&](const Chain &Way) {
            return Matcher.cameThrough(S, Way);
          }))
        Found.push_back(&S);
    return Found;
  };
  std::vector<Chain> Ways = chainsOf(F);
  // The patterns of these two checks span several statements. Where a file
  // lists only calls, some of those may lie beside the finding's place.
  if (F.Chains.empty() && !Through(Ways).empty() &&
      (Id == Check::HostStagedCopy || Id == Check::PinForOneCopy))
    for (Chain &Way : Ways)
      if (Through({Way}).empty())
        Way.resize(1);
  return Through(Ways);
}

Attribution xfer::attribute(const FindingsFile &Input, const Trace &Run) {
  Attribution Result;
  uint64_t Calls = 0;
  for (const Site &S : Run.Sites) {
    Calls += S.Sum.Calls;
    if (std::ranges::none_of(S.Stack, isUserFrame))
      Result.CallsWithoutLines += S.Sum.Calls;
  }
  Result.LacksDebugInfo = Calls && Calls == Result.CallsWithoutLines;
  bool IsBlind = Result.LacksDebugInfo || (!Calls && !Run.Problems.empty());

  ChainMatcher Matcher(Input.Directory);
  std::set<const Site *> Flagged;
  for (const Finding &F : Input.Findings) {
    std::optional<Check> Id =
        concernsCorrectness(F.Check) ? std::nullopt : fromWord<Check>(F.Check);
    if (!Id || IsBlind) {
      Result.Observations.push_back(
          {TraceVerdict::NotJudged,
           Id ? "the trace has no source lines"
              : "a trace tells nothing about this check"});
      continue;
    }
    SiteList Sites = sitesOf(F, *Id, Run, Matcher);
    Flagged.insert(Sites.begin(), Sites.end());
    Result.Observations.push_back(observe(*Id, F.Given, Sites));
  }
  Result.Unflagged = findHotspots(Run, Flagged, Input.Directory);
  return Result;
}
