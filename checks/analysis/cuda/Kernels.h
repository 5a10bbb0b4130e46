// What a kernel does through its parameters, with the device functions that it
// hands them to.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_KERNELS_H
#define XFER_CHECKS_ANALYSIS_CUDA_KERNELS_H

#include "checks/analysis/engine/Machine.h"

namespace xfer::analysis {

struct KernelEffects {
  /// None has a callee.
  std::vector<ir::ParameterUse> Accesses;
  /// It may wait for a flag in memory, and so for any other work.
  bool Spins = false;
};

class Kernels {
public:
  explicit Kernels(Machine &M) : M(M) {}

  const KernelEffects &effectsOf(EntityId Function);

private:
  Machine &M;
  std::map<EntityId, KernelEffects> Known;
};

} // namespace xfer::analysis

#endif // XFER_CHECKS_ANALYSIS_CUDA_KERNELS_H
