// Resolves handles, and works out what each operation follows.

#include "test/oracle/model/Streams.h"
#include "test/oracle/model/Captures.h"
#include "test/oracle/model/Faults.h"

namespace oracle {

static std::deque<Stream> Streams;
static std::deque<Event> Events;

std::deque<Stream> &allStreams() { return Streams; }
std::deque<Event> &allEvents() { return Events; }

static Stream &implicitStream(Stream::Kind Sync, int Device,
                              const Thread *Owner) {
  for (Stream &Each : Streams)
    if (Each.Sync == Sync && Each.Device == Device && Each.Owner == Owner &&
        !Each.Destroyed)
      return Each;
  return Streams.emplace_back(Stream{Sync, Device, Owner});
}

Stream &legacyStream(int Device) {
  return implicitStream(Stream::Kind::Legacy, Device, nullptr);
}

template <typename T>
static T *findLive(std::deque<T> &All, const T *Handle, Site Where) {
  for (T &Each : All)
    if (&Each == Handle && !Each.Destroyed)
      return &Each;
  reportInvalid("a stream or an event that does not exist", Where);
  return nullptr;
}

Stream *resolve(cudaStream_t Handle, Site Where) {
  Thread &Self = thisThread();
  if (!Handle || Handle == cudaStreamLegacy)
    return &legacyStream(Self.Device);
  if (Handle == cudaStreamPerThread)
    return &implicitStream(Stream::Kind::Blocking, Self.Device, &Self);
  return findLive(Streams, Handle, Where);
}

Event *resolve(cudaEvent_t Handle, Site Where) {
  return findLive(Events, Handle, Where);
}

bool synchronizes(const Stream &A, const Stream &B) {
  using enum Stream::Kind;
  return &A == &B ||
         (A.Device == B.Device && ((A.Sync == Legacy && B.Sync == Blocking) ||
                                   (A.Sync == Blocking && B.Sync == Legacy)));
}

Clock frontierOf(const Stream &On) {
  Clock Frontier;
  for (const Stream &Other : Streams)
    if (synchronizes(On, Other))
      Frontier.join(Other.Tail);
  return Frontier;
}

Clock frontierOfDevice(int Device) {
  Clock Frontier;
  for (const Stream &Each : Streams)
    if (Each.Device == Device)
      Frontier.join(Each.Tail);
  return Frontier;
}

void enqueue(Stream &On, Site Where, Work Job) {
  if (On.Captured.In)
    return addNode(On, Where, std::move(Job));
  On.Tail = frontierOf(On);
  On.Tail.join(thisThread().publish());
  On.Tail.advance(On.Who);
  submit({On.Who, On.Tail, Where, On.Ordering}, std::move(Job));
}

} // namespace oracle
