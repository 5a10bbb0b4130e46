// Streams, events, and the async copies that are in flight on them.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_STREAMORDER_H
#define XFER_CHECKS_ANALYSIS_CUDA_STREAMORDER_H

#include "checks/analysis/cuda/Lifetime.h"

namespace xfer::analysis {

/// An async copy to or from the host.
struct PendingCopy {
  Copy *Record;
  /// When it is still in flight.
  Value Holds;
  /// The first, if the pointer has several. With no base if it has none.
  Target Host;
  /// Null if the copy is strided.
  Value Size;
  bool IsDownload, IsPinned;
  /// Its stream, then the streams and events that were ordered after it.
  llvm::SmallVector<Value, 2> Followers;
  /// On some path something may have waited for it.
  bool Awaited = false;
  /// A race with it is on record, and one is enough for one missing wait.
  bool Raced = false;

  void absorb(const PendingCopy &Other);
};

struct StreamState {
  std::vector<PendingCopy> Copies;
  bool Capturing = false;

  void join(const StreamState &Other, Joiner &Both);
  bool widen(const StreamState &Back, Widening &Guess);
  void print(Printer &Out) const;
};

class StreamOrder : Property<StreamState> {
public:
  StreamOrder(Machine &M, Origins &Known, Repetition &Loops, Lifetime &Lives);

  /// \p Handle in the form that is compared, in which the legacy stream is 0.
  Value stream(Value Handle) const;
  bool isCapturing() const { return state().Capturing; }

  /// Whether a copy may be using this object, or with none any.
  bool isInUse(std::optional<ObjectId> Id) const;

  void on(const event::Transfer &E);
  void on(const event::Launch &E) { enqueue(E.Stream, E.At, /*IsWork=*/true); }
  void on(const event::Wait &E);
  void on(const event::Order &E);
  void on(const event::Capture &E) { editState().Capturing = E.Begins; }
  void on(const event::Release &E);
  void on(const event::Unregister &E);
  void on(const event::Access &E);
  void on(const event::UnknownCall &E);
  void on(const event::Signal &) { giveUp(); }
  void on(const event::EndThread &E);
  void on(const event::EndIteration &E);
  void on(const event::LeaveLoop &E);
  void on(const event::Finish &E);

private:
  /// Something that happens while a copy is in flight.
  struct Overlap {
    enum class Kind : uint8_t {
      Wait,
      HostRead,
      HostWrite,
      HostWork,
      WorkOnSameStream,
      WorkOnOtherStream,
    };

    Copy *With;
    Kind Is;
    const Site *Where = nullptr;
  };
  /// Work on a stream that an iteration of a loop has created.
  struct WorkOnNewStream {
    const Loop *In;
    const Site *Where;
    ObjectId Stream;
  };

  bool mayBePending(const PendingCopy &C) const {
    return !M.path().isFalse(C.Holds);
  }
  /// The copies that may be in flight, to be changed.
  llvm::SmallVector<PendingCopy *> pending();
  bool mayFollow(const PendingCopy &C, Value Handle);
  std::optional<bool> isBlocking(Value Stream);
  void enqueue(Value Stream, const ir::Instruction &I, bool IsWork);
  void noteFanOut(const OpenLoop &Open, Loop &Record, Value Stream,
                  const ir::Instruction &I);
  void await(const event::Wait &E, bool PinnedOnly);
  void giveUp();
  bool covers(const PendingCopy &C, const Target &T, Race::Use How);
  void findRaces(const Target &T, Race::Use How, const ir::Instruction &At);

  Origins &Known;
  Repetition &Loops;
  Lifetime &Lives;

  Log<Overlap> Overlaps;
  Log<WorkOnNewStream> OnNewStreams;
  Log<Race> Races;
};

} // namespace xfer::analysis

#endif
