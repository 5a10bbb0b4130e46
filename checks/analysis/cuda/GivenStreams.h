// Finds work on the default stream inside a function that was given another.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_GIVENSTREAMS_H
#define XFER_CHECKS_ANALYSIS_CUDA_GIVENSTREAMS_H

#include "checks/analysis/cuda/Guards.h"
#include "checks/analysis/cuda/Streams.h"

namespace xfer::analysis {

class GivenStreams {
public:
  GivenStreams(Machine &M, Origins &Known, Guards &Calls, Streams &Handles)
      : M(M), Known(Known), Calls(Calls), Handles(Handles),
        Candidates(M.Output), Awaited(M.Output) {}

  /// What gives a function its stream.
  struct Source {
    const Site *Parameter = nullptr;
    /// The call that gives the stream, if the parameter is a tensor.
    std::string_view Getter;
  };

  /// That of the innermost function around \p I that has one, or else empty.
  Source sourceAround(const ir::Instruction &I);

  void on(const event::Mark &E);
  void on(const event::Transfer &E);
  void on(const event::Launch &E);
  void on(const event::Wait &E) { noteWait(E.At, E.Handle); }
  void on(const event::Release &E);
  void on(const event::UnknownCall &E);
  void on(const event::Finish &E);

private:
  /// One call of a function that is given a stream.
  struct Activation {
    Value Stream;
    const Site *Parameter;
    std::string_view Getter;
    /// The first object that it made, which tells it from other calls.
    ObjectId Id;
    std::optional<Conditions> AtEntry;
    /// The threads that were running. The work of a later one is not its own.
    size_t Threads;
    /// It has waited for its stream, and has put nothing there since.
    bool IsDrained = false;
  };
  struct Candidate {
    DroppedStream Record;
    ObjectId In;
    bool WaitsBefore;
  };

  /// Those around \p I, innermost first, each with its statement.
  llvm::SmallVector<std::pair<Activation *, const Site *>, 2>
  around(const ir::Instruction &I);
  void noteWork(const ir::Instruction &I, Value Stream, const Pointee &Written);
  void noteWait(const ir::Instruction &I, Value Handle);

  Machine &M;
  Origins &Known;
  Guards &Calls;
  Streams &Handles;
  /// By the call and the function.
  llvm::DenseMap<std::pair<const Site *, const Entity *>, Activation> Latest;

  Log<Candidate> Candidates;
  /// An activation waited for the default stream after so many candidates.
  Log<std::pair<ObjectId, size_t>> Awaited;
};

} // namespace xfer::analysis

#endif // XFER_CHECKS_ANALYSIS_CUDA_GIVENSTREAMS_H
