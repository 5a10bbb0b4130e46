// The summary of each function, found bottom-up and without regard to order or
// conditions.

#ifndef XFER_CHECKS_ANALYSIS_LINK_SUMMARIES_H
#define XFER_CHECKS_ANALYSIS_LINK_SUMMARIES_H

#include "checks/analysis/link/CallGraph.h"
#include "checks/analysis/link/Summary.h"

namespace xfer::analysis {

class Summaries {
public:
  Summaries(const Program &Code, const CallGraph &Calls);

  const Summary &operator[](EntityId Function) const { return All[Function]; }
  Summary of(const IndirectCall &Call) const;

  /// That of a call which may pass any of its arguments on to \p Function.
  Summary ofCallback(EntityId Function) const;

private:
  std::vector<Summary> All;
};

/// What a callee with no body, which may do \p Uses to an argument's object or
/// to those beyond it, can do through the argument \p As.
Use limitedBy(const ir::Operand &As, Depth How, Use Uses);

} // namespace xfer::analysis

#endif
