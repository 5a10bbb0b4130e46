// Links modules into programs, interprets them, and records what holds at each
// transfer.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_ANALYSIS_H
#define XFER_CHECKS_ANALYSIS_CUDA_ANALYSIS_H

#include "checks/analysis/cuda/Facts.h"
#include "llvm/ADT/ArrayRef.h"

namespace xfer::analysis {

/// The result does not depend on the order of \p Modules, and refers to them:
/// they must outlive it.
Facts analyse(llvm::ArrayRef<const ir::Module *> Modules,
              const Probe *Watch = nullptr);

} // namespace xfer::analysis

#endif
