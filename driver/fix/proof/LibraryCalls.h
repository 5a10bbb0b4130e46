// What a proof may take for granted of a function that has no body in the run.

#ifndef XFER_DRIVER_FIX_PROOF_LIBRARYCALLS_H
#define XFER_DRIVER_FIX_PROOF_LIBRARYCALLS_H

#include "checks/analysis/link/Program.h"

namespace xfer::proof {

/// From the most harmless on.
enum class Callee : uint8_t {
  /// It has a body, or the step is no call.
  Seen,
  /// A function of C, C++ or MPI that is done with its arguments on return.
  Standard,
  /// The same, of CUDA or of one of its libraries.
  Cuda,
  /// Any other library's. It may keep what it is given, and call back.
  Foreign,
  /// The user's code outside the run, which may do anything.
  Unseen,
};

Callee classify(const analysis::Entity &Function, const ir::Instruction &Call);

} // namespace xfer::proof

#endif
