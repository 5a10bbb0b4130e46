// Which steps may run after which, within a function and across calls.

#ifndef XFER_DRIVER_FIX_PROOF_FLOW_H
#define XFER_DRIVER_FIX_PROOF_FLOW_H

#include "driver/fix/proof/PointsTo.h"
#include "llvm/ADT/DenseSet.h"

namespace xfer::proof {

class Flow {
public:
  Flow(const Steps &Code, const PointsTo &Memory);

  llvm::ArrayRef<StepId> callsOf(EntityId Function) const {
    return Callers[Function];
  }
  /// The steps of its function that may come right after \p Step.
  llvm::SmallVector<StepId, 3> successors(StepId Step) const;
  /// The handlers of its function that may catch what \p Step throws.
  llvm::ArrayRef<StepId> handlersOf(StepId Step) const;

  /// \p Targets, and the calls that may lead to one. The calls of \p Within are
  /// left out.
  StepSet leadingTo(llvm::ArrayRef<StepId> Targets, EntityId Within = 0) const;
  /// The steps that may run later than one of \p Sources, until \p Within
  /// returns.
  llvm::DenseSet<StepId> after(llvm::ArrayRef<StepId> Sources,
                               EntityId Within = 0) const;

  /// The one of \p Leading, a result of `leadingTo`, that a lone thread, a host
  /// function or a callback runs: it keeps no order with the rest. Or NoStep.
  StepId findAside(const StepSet &Leading, EntityId Within = 0) const;
  /// Whether \p Begin starts a team, which its starter waits for.
  bool startsTeam(StepId Begin) const {
    return Code[Begin].Code == Op::BeginThread && Code.operand(Begin, 0);
  }
  bool runsOnce(StepId Step) const;

private:
  const Steps &Code;
  const PointsTo &Memory;
  std::vector<llvm::SmallVector<StepId, 1>> Callers;
  StepSet Handlers;
};

} // namespace xfer::proof

#endif
