// What is known of a stream or an event from its handle alone.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_STREAMS_H
#define XFER_CHECKS_ANALYSIS_CUDA_STREAMS_H

#include "checks/analysis/cuda/Origins.h"

namespace xfer::analysis {

class Streams {
public:
  Streams(Machine &M, Origins &Known) : M(M), A(M.A), Known(Known) {}

  /// \p Handle in the form that is compared, in which the legacy stream is 0.
  Value stream(Value Handle) const;
  /// Whether it is what a call gets that names no stream.
  bool isDefault(Value Stream) const { return Stream == stream(A.Zero); }

  bool mayBeSame(Value X, Value Y) {
    return Known.relate(X, Y, Origins::Doubt::MeansUnclear) !=
           Relation::Different;
  }
  bool mayBeAny(llvm::ArrayRef<Value> Handles, Value Wanted) {
    return llvm::any_of(Handles,
                        [&](Value Each) { return mayBeSame(Each, Wanted); });
  }
  /// Whether the code computes the two differently, though a caller could make
  /// them one.
  bool lookDifferent(Value X, Value Y) {
    return Known.relate(X, Y, Origins::Doubt::MeansDifferent) ==
           Relation::Different;
  }

  /// Whether it waits for the legacy default stream, and that for it.
  std::optional<bool> isBlocking(Value Stream);
  StreamKind kindOf(Value Stream);
  /// Whether the code at hand is one of several threads that share \p Device,
  /// which is null if none was selected, and each has its own \p Stream.
  bool isThreadsOwn(Value Stream, Value Device) const;

private:
  Machine &M;
  Algebra &A;
  Origins &Known;
};

} // namespace xfer::analysis

#endif // XFER_CHECKS_ANALYSIS_CUDA_STREAMS_H
