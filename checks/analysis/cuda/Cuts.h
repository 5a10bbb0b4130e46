// Records the calls that are not followed, with what a start at the callee
// needs to know: the buffers that it is given, and the loops around the call.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_CUTS_H
#define XFER_CHECKS_ANALYSIS_CUDA_CUTS_H

#include "checks/analysis/cuda/Buffers.h"

namespace xfer::analysis {

class Cuts {
public:
  Cuts(Machine &M, Origins &Known, Repetition &Loops, Buffers &Described)
      : M(M), Known(Known), Loops(Loops), Described(Described),
        Records(M.Output) {}

  void on(const event::Cut &E);
  void on(const event::Finish &E) { E.Out.Cuts = Records.take(); }

private:
  Context contextOf(const event::Cut &E, const Summary &Callee);
  std::optional<Provenance> bufferAt(Value Pointer, Use Uses);

  Machine &M;
  Origins &Known;
  Repetition &Loops;
  Buffers &Described;
  Log<Cut> Records;
};

} // namespace xfer::analysis

#endif
