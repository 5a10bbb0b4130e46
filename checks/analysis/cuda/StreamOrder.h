// Happens-before: the work that is in flight, the memory that it touches, and
// the streams and events that come after it.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_STREAMORDER_H
#define XFER_CHECKS_ANALYSIS_CUDA_STREAMORDER_H

#include "checks/analysis/cuda/Buffers.h"
#include "checks/analysis/cuda/Captures.h"
#include "checks/analysis/cuda/CopyWindows.h"
#include "checks/analysis/cuda/Overlaps.h"

namespace xfer::analysis {

/// A wait of a stream for an event that does not follow some work.
struct FailedWait {
  Value Stream;
  const Site *Where;
  StreamRace::Failure Why;
};

/// Work that was put on a stream.
struct Queued {
  const Operation *Record;
  /// When it is still in flight.
  Value Holds;
  /// Its stream, then the streams and events that may be ordered after it.
  llvm::SmallVector<Value, 2> Followers;
  llvm::SmallVector<Footprint, 2> Touches;
  /// Set for an async copy across the bus.
  Copy *Transfer = nullptr;
  /// Null if the device of its stream is not known.
  Value Device = nullptr;
  /// When it was queued, by Algebra::now.
  uint32_t Time = 0;
  /// The events that followed it until they were recorded again.
  llvm::SmallVector<Value, 0> Overwritten;
  llvm::SmallVector<FailedWait, 0> FailedWaits;
  /// On some path something may have waited for it.
  bool Awaited = false;
  /// A graph follows it, and may record any event.
  bool PrecedesGraph = false;
  /// A race with it is on record, and one is enough for one missing wait.
  bool Raced = false;

  void absorb(const Queued &Other);
};

struct StreamState {
  std::vector<Queued> Work;

  void join(const StreamState &Other, Joiner &Both);
  bool widen(const StreamState &Back, Widening &Guess);
  void print(Printer &Out) const;
};

class StreamOrder : Property<StreamState> {
public:
  /// With \p LegacyMayRace false, nothing in the program can race with device
  /// memory on the legacy stream.
  StreamOrder(Machine &M, Origins &Known, Streams &Handles, Devices &Gpus,
              Captures &Graphs, Buffers &Described, bool LegacyMayRace);

  /// Whether work may be using this host memory, or with none any.
  bool isInUse(std::optional<ObjectId> Id) const;
  /// Whether work that was queued since \p Entry is still in flight at \p Back.
  bool carriesWork(const State &Entry, const State &Back) const;

  void on(const event::Transfer &E);
  void on(const event::Launch &E);
  void on(const event::Wait &E);
  void on(const event::Order &E);
  void on(const event::Release &E);
  void on(const event::Unregister &E);
  void on(const event::Access &E);
  void on(const event::UnknownCall &E);
  void on(const event::Signal &) { giveUp(); }
  void on(const event::EndThread &E);
  void on(const event::LeaveLoop &E);
  void on(const event::Finish &E);

private:
  bool mayBePending(const Queued &W) const {
    return !M.path().isFalse(W.Holds);
  }
  /// The work that may be in flight, to be changed.
  llvm::SmallVector<Queued *> pending();
  bool mayFollow(const Queued &W, Value Handle);
  bool isNeverRecorded(Value Event);

  void enqueue(Value Stream, const ir::Instruction &I, bool IsWork);
  /// Holds new work against what is in flight.
  Queued begin(const ir::Instruction &I, Operation::Kind Is, Value Stream,
               llvm::ArrayRef<Footprint> Touches);
  void keep(Queued New);
  void await(const event::Wait &E,
             llvm::function_ref<bool(const Queued &)> Covers);
  void awaitStream(const ir::Instruction &I, Value Stream);
  void awaitAll(const ir::Instruction &I);
  void giveUp();

  void findStreamRaces(const Queued &New);
  void findHostRaces(const Target &T, Race::Use How, const ir::Instruction &At);

  Origins &Known;
  Streams &Handles;
  Devices &Gpus;
  Captures &Graphs;
  Buffers &Described;
  bool LegacyMayRace;
  Overlaps Ranges;
  llvm::DenseSet<ObjectId> EverRecorded;
  /// Code that is not followed, or a pointer of unknown target, may have
  /// recorded any event.
  bool AnyMayBeRecorded = false;

  CopyWindows Windows;
  Log<Operation> Operations;
  Log<Race> Races;
  Log<StreamRace> StreamRaces;
};

} // namespace xfer::analysis

#endif // XFER_CHECKS_ANALYSIS_CUDA_STREAMORDER_H
