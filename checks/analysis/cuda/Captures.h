// Stream captures and host functions, and the calls that they forbid.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_CAPTURES_H
#define XFER_CHECKS_ANALYSIS_CUDA_CAPTURES_H

#include "checks/analysis/cuda/Guards.h"
#include "checks/analysis/cuda/Lattices.h"
#include "checks/analysis/cuda/Streams.h"

namespace xfer::analysis {

/// The call that begins a capture or queues a host function.
struct Confinement {
  Call At;
  bool IsHostFunction, IsRelaxed;
  /// What the path knew there, and how many threads had been started.
  Conditions Path;
  size_t Threads;
};

struct OpenConfinement {
  const Confinement *Record;
  Value Holds;
  /// The stream that captures, then the streams and events that may have
  /// joined.
  llvm::SmallVector<Value, 2> Members;
  /// The code has asked whether it is being captured.
  bool Asked = false;
  /// Unknown code may have ended it.
  bool MayBeOver = false;

  void absorb(const OpenConfinement &Other);
};

/// A copy in a graph, which uses its host side at each launch.
struct CapturedCopy {
  const Copy *Record;
  /// When that memory is gone.
  Value Holds;
  ObjectId Host;

  void absorb(const CapturedCopy &) {}
};

struct CaptureState {
  std::vector<OpenConfinement> Open;
  std::vector<CapturedCopy> Copies;
  /// An earlier iteration may have begun a capture that `Open` lacks.
  bool MayHaveOther = false;

  void join(const CaptureState &Other, Joiner &Both);
  bool widen(const CaptureState &Back, Widening &Guess);
  void print(Printer &Out) const;
};

class Captures : Property<CaptureState> {
public:
  Captures(Machine &M, Guards &Calls, Streams &Handles);

  /// Whether work on \p Stream may go into a graph, in place of running.
  bool mayCapture(Value Stream);

  void begin(const ir::Instruction &I, Value Stream, Value Mode);
  void end(Value Stream);
  /// Gives the cudaStreamCaptureStatus of \p Stream.
  Value ask(Value Stream);
  void enterHostFunction(const ir::Instruction &I);
  void leaveHostFunction();

  void on(const event::Allocate &E);
  void on(const event::Release &E);
  void on(const event::Expire &E) { expire(*M.Now, E.Object); }
  void on(const event::Forget &E);
  void on(const event::Transfer &E);
  void on(const event::Launch &E);
  void on(const event::Wait &E);
  void on(const event::Order &E);
  void on(const event::UnknownCall &E);
  void on(const event::Finish &E);

private:
  struct Candidate {
    ForbiddenCall Record;
    /// If set, it counts only if the start goes on to end this capture.
    const Confinement *IfEnded;
  };

  /// \p Breaks says whether the call is forbidden during a capture.
  void check(const ir::Instruction &I, ForbiddenCall::Kind Is,
             llvm::function_ref<bool(const OpenConfinement &)> Breaks);
  void checkWork(const ir::Instruction &I, Value Stream);
  void expire(State &In, ObjectId Id);

  Guards &Calls;
  Streams &Handles;

  Log<Confinement> Begun;
  Log<const Confinement *> Ended;
  Log<Candidate> Candidates;
  Log<Race> Dangling;
};

} // namespace xfer::analysis

#endif // XFER_CHECKS_ANALYSIS_CUDA_CAPTURES_H
