// The runtime's calls for captures and graphs.

#include "test/oracle/model/Captures.h"
#include "test/oracle/model/Pipelines.h"

/// What a `cudaGraphExec_t` points to.
struct CUgraphExec_st {
  CUgraph_st Graph;
  /// The end of the last launch, which the next one follows on any stream.
  oracle::Clock Tail;
};

namespace oracle {

static std::deque<Capture> Captures;
static std::deque<CUgraphExec_st> Executables;

void addNode(Stream &On, Site Where, Work Job) {
  std::vector<CUgraph_st::Node> &Nodes = On.Captured.In->Graph.Nodes;
  Nodes.push_back({std::move(Job), Where, On.Captured.Last});
  On.Captured.Last = {Nodes.size() - 1};
}

static cudaError_t
forbid(const Call &Made, Capture &By,
       cudaError_t Error = cudaErrorStreamCaptureUnsupported) {
  By.Lost |= ThisRun.Strict;
  return misuse({"xfer-forbidden-call",
                 std::string(Made.Name) + " during a capture",
                 {Made.Where, By.Began}},
                Error);
}

cudaError_t checkUnsafeCall(const Call &Made) {
  for (Capture &Each : Captures)
    if (!Each.Ended && Each.Mode != cudaStreamCaptureModeRelaxed &&
        (Each.Mode == cudaStreamCaptureModeGlobal ||
         Each.Owner == &thisThread()))
      return forbid(Made, Each);
  return cudaSuccess;
}

/// The legacy stream would have to follow a blocking stream into its capture.
static cudaError_t checkLegacyUse(const Call &Made, const Stream &On) {
  if (On.Sync == Stream::Kind::Legacy)
    for (const Stream &Other : allStreams())
      if (Other.Captured.In && synchronizes(On, Other))
        return forbid(Made, *Other.Captured.In, cudaErrorStreamCaptureImplicit);
  return cudaSuccess;
}

cudaError_t checkWait(const Call &Made, const Stream &For) {
  if (For.Captured.In)
    return forbid(Made, *For.Captured.In);
  if (cudaError_t Error = checkLegacyUse(Made, For))
    return Error;
  return checkUnsafeCall(Made);
}

cudaError_t checkWait(const Call &Made, const Event &For) {
  if (For.Captured.In && !For.Captured.In->Ended)
    return forbid(Made, *For.Captured.In, cudaErrorCapturedEvent);
  return checkUnsafeCall(Made);
}

cudaError_t checkDeviceWait(const Call &Made, int Device) {
  for (const Stream &Each : allStreams())
    if (Each.Captured.In && Each.Device == Device)
      return forbid(Made, *Each.Captured.In);
  return cudaSuccess;
}

cudaError_t forbidOutsideEvent(const Call &Made, Capture &By) {
  return forbid(Made, By, cudaErrorStreamCaptureIsolation);
}

cudaError_t checkEnqueue(const Call &Made, const Stream &On) {
  if (On.Captured.In && On.Captured.In->Lost)
    return cudaErrorStreamCaptureInvalidated;
  return checkLegacyUse(Made, On);
}

/// Whether every node leads to the stream on which the capture began.
static bool isJoined(const Capture &Open) {
  std::set<size_t> Seen = Open.Origin->Captured.Last;
  for (size_t Index = Open.Graph.Nodes.size(); Index-- > 0;) {
    if (!Seen.contains(Index))
      return false;
    const std::set<size_t> &After = Open.Graph.Nodes[Index].After;
    Seen.insert(After.begin(), After.end());
  }
  return true;
}

static void launchGraph(CUgraphExec_st &Executable, Stream &On, Site Where) {
  On.Tail.join(Executable.Tail);
  enqueue(On, Where, {[](const Agent &) {}});
  std::vector<Clock> Ends;
  Clock Start = On.Tail;
  for (const CUgraph_st::Node &Each : Executable.Graph.Nodes) {
    Clock Known = Start;
    for (size_t Earlier : Each.After)
      Known.join(Ends[Earlier]);
    // Two executables of one graph may run at once, so the actor is fresh.
    Actor Who = newActor();
    Known.advance(Who);
    On.Tail.join(Known);
    submit({Who, Ends.emplace_back(Known), Each.Where, {Where}}, Each.Job);
  }
  Executable.Tail = On.Tail;
}

} // namespace oracle

using namespace oracle;

cudaError_t cudaStreamBeginCapture(cudaStream_t Handle,
                                   cudaStreamCaptureMode Mode) {
  return call(__func__, Handle, [&](const Call &Made, Stream &On) {
    if (On.Sync == Stream::Kind::Legacy)
      return cudaErrorStreamCaptureUnsupported;
    if (On.Captured.In)
      return cudaErrorIllegalState;
    On.Captured = {
        &Captures.emplace_back(Capture{Mode, &thisThread(), &On, Made.Where})};
    return cudaSuccess;
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t Handle, cudaGraph_t *Graph) {
  return call(__func__, Handle, [&](const Call &, Stream &On) {
    Capture *Open = On.Captured.In;
    *Graph = nullptr;
    if (!Open)
      return cudaErrorIllegalState;
    if (Open->Origin != &On)
      return cudaErrorStreamCaptureUnmatched;
    bool Joined = isJoined(*Open);
    Open->Ended = true;
    for (Stream &Each : allStreams())
      if (Each.Captured.In == Open)
        Each.Captured = {};
    if (Open->Lost)
      return cudaErrorStreamCaptureInvalidated;
    if (!Joined)
      return cudaErrorStreamCaptureUnjoined;
    *Graph = &Open->Graph;
    return cudaSuccess;
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t Handle,
                                  cudaStreamCaptureStatus *Status) {
  return call(__func__, Handle, [&](const Call &, Stream &On) {
    *Status = !On.Captured.In        ? cudaStreamCaptureStatusNone
              : On.Captured.In->Lost ? cudaStreamCaptureStatusInvalidated
                                     : cudaStreamCaptureStatusActive;
    return cudaSuccess;
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *Executable, cudaGraph_t Graph,
                                 unsigned long long) {
  return call(__func__, [&](const Call &) {
    if (!Graph)
      return cudaErrorInvalidValue;
    *Executable = &Executables.emplace_back(CUgraphExec_st{*Graph});
    return cudaSuccess;
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t Executable, cudaStream_t Handle) {
  return call(__func__, Handle, [&](const Call &Made, Stream &On) {
    if (!Executable)
      return cudaErrorInvalidValue;
    if (On.Captured.In)
      return forbid(Made, *On.Captured.In);
    if (cudaError_t Error = checkEnqueue(Made, On))
      return Error;
    noteWork(On, Made.Where, WorkKind::Launch);
    launchGraph(*Executable, On, Made.Where);
    return cudaSuccess;
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t Graph) {
  return call(__func__, [&](const Call &) {
    return Graph ? cudaSuccess : cudaErrorInvalidValue;
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t Executable) {
  return call(__func__, [&](const Call &) {
    return Executable ? cudaSuccess : cudaErrorInvalidValue;
  });
}
