// Finds the opaque test that guards a call, if there is one.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_GUARDS_H
#define XFER_CHECKS_ANALYSIS_CUDA_GUARDS_H

#include "checks/analysis/cuda/Events.h"
#include "checks/analysis/engine/Machine.h"

namespace xfer::analysis {

class Guards {
public:
  explicit Guards(Machine &M) : M(M) {}

  /// The call \p I on the current path.
  Call call(const ir::Instruction &I) const {
    return {M.site(I), M.name(I), guard()};
  }

  std::optional<OpaqueGuard> guard() const;
  /// Whether a test that \p Earlier had not made is opaque, as that for a first
  /// use is.
  bool isGuardedSince(const Conditions &Earlier) const;

  void on(const event::Allocate &E);
  void on(const event::Transfer &) { LastWork = M.A.now(); }
  void on(const event::Launch &) { LastWork = M.A.now(); }

private:
  Machine &M;
  /// When the last allocation, copy or launch was, by Algebra::now. What was
  /// computed before it was not computed for the call at hand.
  uint32_t LastWork = 0;
};

} // namespace xfer::analysis

#endif
