// Which calls the interpreter follows. That is decided for each callee, from
// its size and from how often it would be run, so it does not depend on what
// ran before the call.

#ifndef XFER_CHECKS_ANALYSIS_LINK_PLAN_H
#define XFER_CHECKS_ANALYSIS_LINK_PLAN_H

#include "checks/analysis/link/Summaries.h"

namespace xfer::analysis {

/// How often each function is called, if each caller is run once.
std::vector<double> countRuns(const Program &Code, const CallGraph &Calls);

class Plan {
public:
  enum class Follow : uint8_t {
    /// Its summary stands in for it.
    Never,
    /// Host code that matters only if it is given a buffer that is watched.
    IfWatched,
    WithinBudget,
    /// It is so small that it is followed even when the budget is spent.
    Always,
  };

  Plan() = default;
  /// \p Effort multiplies all limits.
  Plan(const Program &Code, const CallGraph &Calls, const Summaries &Does,
       llvm::ArrayRef<double> Runs, unsigned Effort);

  Follow operator[](EntityId Function) const { return Choices[Function]; }

private:
  std::vector<Follow> Choices;
};

} // namespace xfer::analysis

#endif
