// What the starts of the interpreter over one program share.

#ifndef XFER_CHECKS_ANALYSIS_ENGINE_EXPLORATION_H
#define XFER_CHECKS_ANALYSIS_ENGINE_EXPLORATION_H

#include "checks/analysis/link/Program.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/raw_ostream.h"

namespace xfer::analysis {

struct Statistics {
  uint64_t Programs = 0, Starts = 0, Steps = 0;
  /// Calls that were treated as unknown code, by the reason.
  uint64_t RecursionCuts = 0, BudgetCuts = 0;
};

/// Asks for the state each time that a path comes to a line.
struct Probe {
  /// As in a Place.
  std::string File;
  unsigned Line;
  llvm::raw_ostream &Out;
};

struct Exploration {
  Statistics &Stats;
  llvm::DenseSet<EntityId> Entered;
  /// The functions that a call was not followed into, for lack of budget, and
  /// the threads that did not end.
  llvm::SetVector<EntityId> Skipped;
  /// Irrelevant code that has once run out of its allowance, and functions that
  /// have run long past their deadline.
  llvm::DenseSet<EntityId> Costly;
};

} // namespace xfer::analysis

#endif
