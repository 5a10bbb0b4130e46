// Stream capture: the graphs that it builds, and the calls that it forbids.

#ifndef XFER_TEST_ORACLE_MODEL_CAPTURES_H
#define XFER_TEST_ORACLE_MODEL_CAPTURES_H

#include "test/oracle/model/Call.h"
#include "test/oracle/model/Streams.h"

/// What a `cudaGraph_t` points to.
struct CUgraph_st {
  struct Node {
    oracle::Work Job;
    oracle::Site Where;
    std::set<size_t> After;
  };
  std::vector<Node> Nodes;
};

namespace oracle {

struct Capture {
  cudaStreamCaptureMode Mode;
  const Thread *Owner;
  Stream *Origin;
  Site Began;
  bool Lost = false;
  bool Ended = false;
  CUgraph_st Graph;
};

void addNode(Stream &On, Site Where, Work Job);

// Each of these returns an error if a capture forbids the call. In a strict run
// that capture is lost.

/// A call that allocates, releases or waits, which relaxed mode allows.
cudaError_t checkUnsafeCall(const Call &Made);
/// A wait for a stream, an event or a device, or a query.
cudaError_t checkWait(const Call &Made, const Stream &For);
cudaError_t checkWait(const Call &Made, const Event &For);
cudaError_t checkDeviceWait(const Call &Made, int Device);
/// A wait of a capturing stream for work outside its capture.
cudaError_t forbidOutsideEvent(const Call &Made, Capture &By);
/// A call that puts work on the stream.
cudaError_t checkEnqueue(const Call &Made, const Stream &On);

} // namespace oracle

#endif
