// Finds the loops that deal work over several streams.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_PIPELINES_H
#define XFER_CHECKS_ANALYSIS_CUDA_PIPELINES_H

#include "checks/analysis/cuda/Lifetime.h"
#include "checks/analysis/cuda/Streams.h"

namespace xfer::analysis {

class Pipelines {
public:
  Pipelines(Machine &M, Origins &Known, Streams &Handles, Repetition &Loops,
            Lifetime &Lives)
      : M(M), H(M.H), Known(Known), Handles(Handles), Loops(Loops),
        Lives(Lives), OnNewStreams(M.Output), Dealers(M.Output) {}

  void on(const event::Transfer &E) { noteWork(E.Stream, E.At); }
  void on(const event::Launch &E) { noteWork(E.Stream, E.At); }
  void on(const event::EndIteration &E);

private:
  /// Work on a stream that an iteration of a loop has created.
  struct WorkOnNewStream {
    const Loop *In;
    const Site *Where;
    ObjectId Stream;
  };

  void noteWork(Value Stream, const ir::Instruction &I);
  void noteFanOut(const OpenLoop &Open, Loop &Record, Value Stream,
                  const ir::Instruction &I);

  Machine &M;
  Heap &H;
  Origins &Known;
  Streams &Handles;
  Repetition &Loops;
  Lifetime &Lives;

  Log<WorkOnNewStream> OnNewStreams;
  /// The loops that have ended, and dealt work over streams.
  Log<const Loop *> Dealers;
};

} // namespace xfer::analysis

#endif // XFER_CHECKS_ANALYSIS_CUDA_PIPELINES_H
