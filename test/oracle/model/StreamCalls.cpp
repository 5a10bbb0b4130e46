// The runtime's calls for streams, events, kernels and host functions.

#include "test/oracle/include/oracle-hooks.h"
#include "test/oracle/model/Captures.h"
#include "test/oracle/model/GivenStreams.h"
#include "test/oracle/model/Pipelines.h"

#include <utility>

using namespace oracle;

uint3 oracle::ThreadIndex, oracle::BlockIndex;
dim3 oracle::BlockSize, oracle::GridSize;

static cudaError_t createStream(cudaStream_t *Handle, unsigned Flags) {
  *Handle = &allStreams().emplace_back(Stream{Flags & cudaStreamNonBlocking
                                                  ? Stream::Kind::NonBlocking
                                                  : Stream::Kind::Blocking,
                                              thisThread().Device});
  return cudaSuccess;
}

static cudaError_t createEvent(cudaEvent_t *Handle, unsigned Flags) {
  *Handle = &allEvents().emplace_back(Event{thisThread().Device, Flags});
  return cudaSuccess;
}

/// A wait for the legacy stream takes in the blocking ones. A wait for any
/// other stream is for its own work only.
static Clock awaitedBy(const Stream &On) {
  return On.Sync == Stream::Kind::Legacy ? frontierOf(On) : On.Tail;
}

static void addOrdering(Stream &On, Site Where) {
  if (Where && std::ranges::find(On.Ordering, Where) == On.Ordering.end())
    On.Ordering.push_back(Where);
}

cudaError_t cudaStreamCreate(cudaStream_t *Handle) {
  return call(__func__, [&](const Call &) { return createStream(Handle, 0); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *Handle, unsigned Flags) {
  return call(__func__,
              [&](const Call &) { return createStream(Handle, Flags); });
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *Handle, unsigned Flags,
                                         int) {
  return call(__func__,
              [&](const Call &) { return createStream(Handle, Flags); });
}

cudaError_t cudaStreamDestroy(cudaStream_t Handle) {
  return call(__func__, Handle, [&](const Call &, Stream &On) {
    if (&On != Handle)
      return cudaErrorInvalidResourceHandle;
    On.Destroyed = true;
    return cudaSuccess;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t Handle) {
  return call(__func__, Handle, [&](const Call &Made, Stream &On) {
    if (cudaError_t Error = checkWait(Made, On))
      return Error;
    waitFor(awaitedBy(On));
    noteFullWait(On);
    return cudaSuccess;
  });
}

cudaError_t cudaStreamQuery(cudaStream_t Handle) {
  return call(__func__, Handle, [&](const Call &Made, Stream &On) {
    if (cudaError_t Error = checkWait(Made, On))
      return Error;
    return tryWaitFor(awaitedBy(On)) ? cudaSuccess : cudaErrorNotReady;
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t Handle, cudaEvent_t EventHandle,
                                unsigned) {
  return call(__func__, Handle, [&](const Call &Made, Stream &On) {
    Event *Awaited = resolve(EventHandle, Made.Where);
    if (!Awaited)
      return cudaErrorInvalidResourceHandle;
    if (cudaError_t Error = checkEnqueue(Made, On))
      return Error;
    addOrdering(On, Made.Where);
    addOrdering(On, Awaited->RecordedAt);
    if (Capture *In = Awaited->Captured.In; In && !In->Ended) {
      On.Captured.In = In;
      On.Captured.Last.insert(Awaited->Captured.Last.begin(),
                              Awaited->Captured.Last.end());
    } else if (On.Captured.In) {
      return Awaited->RecordedAt ? forbidOutsideEvent(Made, *On.Captured.In)
                                 : cudaSuccess;
    } else {
      On.Tail.join(Awaited->Recorded);
    }
    return cudaSuccess;
  });
}

cudaError_t cudaEventCreate(cudaEvent_t *Handle) {
  return call(__func__, [&](const Call &) { return createEvent(Handle, 0); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *Handle, unsigned Flags) {
  return call(__func__,
              [&](const Call &) { return createEvent(Handle, Flags); });
}

cudaError_t cudaEventDestroy(cudaEvent_t Handle) {
  return call(__func__, Handle, [&](const Call &, Event &Old) {
    Old.Destroyed = true;
    return cudaSuccess;
  });
}

cudaError_t cudaEventRecord(cudaEvent_t EventHandle, cudaStream_t Handle) {
  return call(__func__, Handle, [&](const Call &Made, Stream &On) {
    Event *Mark = resolve(EventHandle, Made.Where);
    if (!Mark || Mark->Device != On.Device)
      return cudaErrorInvalidResourceHandle;
    if (cudaError_t Error = checkEnqueue(Made, On))
      return Error;
    addOrdering(On, Made.Where);
    Mark->RecordedAt = Made.Where;
    Mark->Captured = On.Captured;
    if (!On.Captured.In) {
      enqueue(On, Made.Where, {[](const Agent &) {}});
      Mark->Recorded = On.Tail;
    }
    return cudaSuccess;
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t Handle) {
  return call(__func__, Handle, [&](const Call &Made, Event &Awaited) {
    if (cudaError_t Error = checkWait(Made, Awaited))
      return Error;
    waitFor(Awaited.Recorded);
    return cudaSuccess;
  });
}

cudaError_t cudaEventQuery(cudaEvent_t Handle) {
  return call(__func__, Handle, [&](const Call &Made, Event &Awaited) {
    if (cudaError_t Error = checkWait(Made, Awaited))
      return Error;
    return tryWaitFor(Awaited.Recorded) ? cudaSuccess : cudaErrorNotReady;
  });
}

static cudaError_t enqueueHostFunction(const Call &Made, Stream &On,
                                       const std::function<void()> &Body) {
  if (cudaError_t Error = checkEnqueue(Made, On))
    return Error;
  noteWork(On, Made.Where, WorkKind::HostFunction);
  enqueue(On, Made.Where,
          {[Body](const Agent &) { Body(); }, /*IsHostFunction=*/true});
  return cudaSuccess;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t Handle, cudaHostFn_t Function,
                               void *Data) {
  return call(__func__, Handle, [&](const Call &Made, Stream &On) {
    return enqueueHostFunction(Made, On, [=] { Function(Data); });
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t Handle,
                                  cudaStreamCallback_t Function, void *Data,
                                  unsigned) {
  return call(__func__, Handle, [&](const Call &Made, Stream &On) {
    return enqueueHostFunction(Made, On,
                               [=] { Function(Handle, cudaSuccess, Data); });
  });
}

/// Sets `Index` to each point of `Size` in turn.
template <typename BodyType>
static void forEachIndex(dim3 Size, uint3 &Index, const BodyType &Body) {
  for (Index.z = 0; Index.z < Size.z; ++Index.z)
    for (Index.y = 0; Index.y < Size.y; ++Index.y)
      for (Index.x = 0; Index.x < Size.x; ++Index.x)
        Body();
}

void oracle::launchKernel(const LaunchShape &Shape, void (*Run)(const void *),
                          const void *Arguments, size_t Bytes) {
  call("a launch", Shape.Stream, [&](const Call &Made, Stream &On) {
    unsigned Threads = Shape.Block.x * Shape.Block.y * Shape.Block.z;
    if (Threads == 0 || Threads > 1024 ||
        Shape.Grid.x * Shape.Grid.y * Shape.Grid.z == 0)
      return cudaErrorInvalidValue;
    if (On.Device != thisThread().Device)
      return cudaErrorInvalidResourceHandle;
    if (cudaError_t Error = checkEnqueue(Made, On))
      return Error;
    noteWork(On, Made.Where, WorkKind::Launch);
    const char *First = static_cast<const char *>(Arguments);
    auto Body = [=, Device = On.Device,
                 Kept = std::vector(First, First + Bytes)](const Agent &As) {
      // The kernel borrows whichever thread is waiting for it.
      Thread &Host = thisThread();
      auto Callers = std::exchange(Host.ReturnAddresses, {});
      int HostDevice = std::exchange(Host.Device, Device);
      Host.Kernel = &As;
      GridSize = Shape.Grid;
      BlockSize = Shape.Block;
      forEachIndex(GridSize, BlockIndex, [&] {
        forEachIndex(BlockSize, ThreadIndex, [&] { Run(Kept.data()); });
      });
      Host.Kernel = nullptr;
      Host.Device = HostDevice;
      Host.ReturnAddresses = std::move(Callers);
    };
    enqueue(On, Made.Where, {Body});
    return cudaSuccess;
  });
}
