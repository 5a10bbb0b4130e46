// Makes CUDA's dialect plain C++. It is included in front of every program.

#ifndef XFER_TEST_ORACLE_INCLUDE_ORACLE_DIALECT_H
#define XFER_TEST_ORACLE_INCLUDE_ORACLE_DIALECT_H

#include "oracle-hooks.h"

#include <cuda_runtime.h>

#define threadIdx ::oracle::ThreadIndex
#define blockIdx ::oracle::BlockIndex
#define blockDim ::oracle::BlockSize
#define gridDim ::oracle::GridSize

inline int atomicAdd(int *Address, int Value) {
  return __atomic_fetch_add(Address, Value, __ATOMIC_RELAXED);
}

/// Leaps ahead at each reading, so a kernel that waits for it ends at once.
inline long long clock64() {
  static long long Now;
  return Now += 1LL << 40;
}

namespace oracle {

/// `kernel<<<shape>>>(arguments)` is rewritten to
/// `Launch([](auto... A) { kernel(A...); }, {shape})(arguments)`.
template <typename KernelType> struct Launch {
  KernelType Kernel;
  LaunchShape Shape;

  Launch(KernelType Kernel, LaunchShape Shape) : Kernel(Kernel), Shape(Shape) {}

  template <typename... Types> void operator()(Types... Arguments) const {
    auto Bound = [Run = Kernel, Arguments...] { Run(Arguments...); };
    using BoundType = decltype(Bound);
    launchKernel(
        Shape,
        [](const void *Kept) { (*static_cast<const BoundType *>(Kept))(); },
        &Bound, sizeof(Bound));
  }
};

} // namespace oracle

#endif
