// Adds both traces up by function.

#include "runtime-verify/trace/Comparison.h"
#include "runtime-verify/trace/Hotspots.h"
#include <algorithm>

using namespace xfer;

double Change::seconds() const {
  return ownSecondsOf(After) - ownSecondsOf(Before);
}

Comparison xfer::compare(const Trace &Before, const Trace &After) {
  std::map<std::pair<std::string, CallKind>, Change> ByFunction;
  auto Add = [&](const Trace &Run, Totals Change::*Side) {
    Locator Places;
    Places.study(Run);
    for (const Site &S : Run.Sites) {
      Frame Where = Places.locate(S);
      Change New{Where.Function.empty() ? Where.Module : Where.Function,
                 S.Kind};
      ByFunction.try_emplace({New.Function, S.Kind}, New).first->second.*Side +=
          S.Sum;
    }
  };
  Add(Before, &Change::Before);
  Add(After, &Change::After);

  Comparison Result{Before.Seconds};
  for (const auto &[Key, Each] : ByFunction)
    if (ownSecondsOf(Each.Before) >= NotableShare * Before.Seconds ||
        ownSecondsOf(Each.After) >= NotableShare * After.Seconds)
      Result.Changes.push_back(Each);
  std::ranges::sort(Result.Changes, {}, &Change::seconds);
  return Result;
}
