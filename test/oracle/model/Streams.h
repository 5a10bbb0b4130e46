// Streams and events, and the order that they give to work.

#ifndef XFER_TEST_ORACLE_MODEL_STREAMS_H
#define XFER_TEST_ORACLE_MODEL_STREAMS_H

#include "test/oracle/model/Queue.h"

#include <deque>
#include <set>

namespace oracle {
struct Capture;

/// A stream's or an event's place in a capture.
struct CapturePoint {
  Capture *In = nullptr;
  /// The nodes that the next one would follow.
  std::set<size_t> Last;
};
} // namespace oracle

/// What a `cudaStream_t` points to.
struct CUstream_st {
  enum class Kind { Legacy, Blocking, NonBlocking };
  Kind Sync;
  int Device;
  /// The owner of a per-thread stream, which is a blocking one.
  const oracle::Thread *Owner = nullptr;
  bool Destroyed = false;
  oracle::Actor Who = oracle::newActor();
  /// All that the next operation follows.
  oracle::Clock Tail;
  /// The event calls that this stream's order rests on.
  std::vector<oracle::Site> Ordering;
  oracle::CapturePoint Captured;
};

/// What a `cudaEvent_t` points to.
struct CUevent_st {
  int Device;
  unsigned Flags;
  bool Destroyed = false;
  oracle::Clock Recorded;
  oracle::Site RecordedAt = nullptr;
  oracle::CapturePoint Captured;
};

namespace oracle {

using Stream = CUstream_st;
using Event = CUevent_st;

std::deque<Stream> &allStreams();
std::deque<Event> &allEvents();

/// Null, after logging it, for a handle that names nothing.
Stream *resolve(cudaStream_t Handle, Site Where);
Event *resolve(cudaEvent_t Handle, Site Where);
Stream &legacyStream(int Device);

/// Whether work on one waits for earlier work on the other, with no event.
bool synchronizes(const Stream &A, const Stream &B);

/// All that new work on the stream would follow.
Clock frontierOf(const Stream &On);
Clock frontierOfDevice(int Device);

/// Adds work to the stream, or to its capture.
void enqueue(Stream &On, Site Where, Work Job);

} // namespace oracle

#endif
