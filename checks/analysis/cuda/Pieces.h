// How the bytes of a copy lie to those of the copy before it: in the last
// iteration of a loop, or in the last statement.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_PIECES_H
#define XFER_CHECKS_ANALYSIS_CUDA_PIECES_H

#include "checks/analysis/cuda/Devices.h"
#include "checks/analysis/cuda/Repetition.h"

namespace xfer::analysis {

class Pieces {
public:
  Pieces(Machine &M, Origins &Known, Repetition &Loops, Devices &Gpus)
      : M(M), A(M.A), H(M.H), Known(Known), Loops(Loops), Gpus(Gpus),
        Scalars(M.Output) {}

  /// Fills in the copy's loops, and its place in a run of scalars.
  void describe(const event::Transfer &E);
  void on(const event::Launch &) { endRun(); }
  void on(const event::UnknownCall &E);

private:
  struct Scalar {
    /// Null ends a run.
    const Copy *Record = nullptr;
    /// On the device.
    Value Begin = nullptr, End = nullptr;
    std::optional<Conditions> Path;
  };

  bool movesWith(const Pointee &Side, const OpenLoop &Open);
  Value strideOf(Value Pointer, Value Counter);
  bool isRow(const event::Transfer &E, Value Counter);
  void extendRun(const event::Transfer &E);
  void endRun();

  Machine &M;
  Algebra &A;
  Heap &H;
  Origins &Known;
  Repetition &Loops;
  Devices &Gpus;
  Log<Scalar> Scalars;
};

} // namespace xfer::analysis

#endif // XFER_CHECKS_ANALYSIS_CUDA_PIECES_H
