// The CUDA operations, as `Model` tells them to the properties. The engine's
// own events are in engine/Domain.h.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_EVENTS_H
#define XFER_CHECKS_ANALYSIS_CUDA_EVENTS_H

#include "checks/analysis/cuda/Outcome.h"

namespace xfer::analysis {

/// Some bytes that work on a stream uses.
struct Footprint {
  Target At;
  /// Null if it is not known how far they reach.
  Value Size;
  /// One of ir::Reads, Writes and Atomic, and any of Shifted and Maybe.
  uint16_t Flags;
  /// They are pinned or managed, or the host side of a copy.
  bool HostMayTouch = false;
  bool IsRelease = false;
};

namespace event {

/// Memory, a stream or an event is made.
struct Allocate {
  const ir::Instruction &At;
  ObjectId Object;
  Value Size;
  Allocator Memory;
  Value Device;
};

/// A container's buffer is about to get a new size.
struct Resize {
  const ir::Instruction &At;
  const Target &Data;
  Value Size;
};

struct Release {
  const ir::Instruction &At;
  const Pointee &Freed;
  const analysis::Release &Record;
  /// Null unless it is stream-ordered.
  Value Stream;

  bool waitsForDevice() const {
    return isFromDriver(At.Memory) && !isPooled(Record.Memory.Memory);
  }
};

/// The life of a buffer ends, be it by a release of which nothing else is told.
struct Expire {
  const ir::Instruction &At;
  ObjectId Object;
};

struct Mark {
  const ir::Instruction &At;
  Value Operand;
};

/// With no memory, the addresses are unmapped.
struct Map {
  const ir::Instruction &At;
  Pointee Address, Memory;
};

struct Unregister {
  const ir::Instruction &At;
  Value Pointer;
  const Pointee &Host;
};

struct Transfer {
  struct Side {
    Value Pointer;
    Pointee At;
  };

  const ir::Instruction &At;
  Copy &Record;
  Side To, From;
  /// Null if the copy is strided.
  Value Size;
  Value Stream;
  /// It reads its source when its turn comes, as only a batch may not.
  bool ReadsInOrder = true;
  /// No position in a descriptor moves it away from its pointers.
  bool BeginsAtPointers = true;

  bool isDownload() const { return Record.Way == Direction::DeviceToHost; }
  bool isUpload() const { return Record.Way == Direction::HostToDevice; }
  const Pointee &host() const { return isDownload() ? To.At : From.At; }
};

struct Launch {
  struct Reach {
    ObjectId Object;
    bool IsOnlyRead;
  };
  const ir::Instruction &At;
  Value Stream;
  /// What its arguments lead to, other than device memory.
  llvm::SmallVector<Target> HostMemory;
  /// All that they lead to.
  llvm::SmallVector<Reach> Reaches;
  /// What it is known to use.
  llvm::SmallVector<Footprint> Touches;
  /// It may wait for a flag in memory, and so for any other work.
  bool MayAwaitOthers = false;
  /// The call may return only once the work is done.
  bool MayBlock = false;
};

/// The host waits for a stream or an event, or with no handle for the device.
struct Wait {
  const ir::Instruction &At;
  Value Handle;
  /// A query has waited unless this holds.
  Value Unless = nullptr;
};

/// A stream or an event comes after the work that another has so far.
struct Order {
  const ir::Instruction &At;
  /// Null stands for all streams.
  Value Follower, Leader;
};

/// The start has ended. Each property adds what it has found to \p Out.
struct Finish {
  Outcome &Out;
};

} // namespace event
} // namespace xfer::analysis

#endif
