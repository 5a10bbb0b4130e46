// Whether two uses of memory are sure to share a byte.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_OVERLAPS_H
#define XFER_CHECKS_ANALYSIS_CUDA_OVERLAPS_H

#include "checks/analysis/cuda/Events.h"
#include "checks/analysis/engine/Machine.h"

namespace xfer::analysis {

class Overlaps {
public:
  explicit Overlaps(Machine &M) : M(M), A(M.A), H(M.H) {}

  /// Whether one of the two writes what the other uses.
  bool conflict(const Footprint &Earlier, const Footprint &Later);
  /// The range of \p Condition where both pointers have these targets, or
  /// nothing if they are not known to have them together.
  std::optional<Range> rangeWhereBoth(Value Condition, const Target &X,
                                      const Target &Y);

private:
  bool isWhole(const Footprint &Use);
  bool contains(const Footprint &Use, Value Offset);
  bool isSameInstance(const Target &Earlier, const Target &Later);

  Machine &M;
  Algebra &A;
  Heap &H;
};

} // namespace xfer::analysis

#endif // XFER_CHECKS_ANALYSIS_CUDA_OVERLAPS_H
