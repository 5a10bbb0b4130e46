// Follows each path from an async copy to its wait. With pageable memory the
// call itself keeps much in order that with pinned memory it does not.

#ifndef XFER_DRIVER_FIX_PROOF_INFLIGHT_H
#define XFER_DRIVER_FIX_PROOF_INFLIGHT_H

#include "driver/fix/proof/WholeProgram.h"

namespace xfer::proof {

/// All the memory that one place allocates.
struct HostBuffer {
  llvm::SmallVector<ObjectId, 1> Objects;
  /// The function that no pointer to it outlives, or 0.
  EntityId Within = 0;
  /// The steps that touch it, and the calls that lead to one.
  StepSet Uses;
};

/// Proves that the program does the same if \p Copy, to or from \p Buffer,
/// returns before it is done.
llvm::Error proveAwaited(const WholeProgram &P, const HostBuffer &Buffer,
                         StepId Copy);

} // namespace xfer::proof

#endif
