// Work on the legacy stream drops a given stream, unless the function has
// waited for that stream before, and waits for the work before it goes on.

#include "test/oracle/model/GivenStreams.h"
#include "test/oracle/include/oracle-hooks.h"
#include "test/oracle/model/Faults.h"

#include <map>

namespace oracle {

namespace {
struct FencedWork {
  Site Where;
  Epoch When;
};

struct Given {
  /// Null where the function was given the default stream.
  const Stream *Named;
  bool Awaited = false;
  std::vector<FencedWork> Fenced;
};
} // namespace

/// For each thread, the stream parameters of the functions that it is in.
static std::map<const Thread *, std::vector<Given>> Parameters;

static void reportDropped(Site Where) {
  report({"xfer-stream-dropped", "work on the legacy stream", {Where}});
}

static void closeFence(Given &Parameter) {
  for (const FencedWork &Each : Parameter.Fenced)
    if (!thisThread().Known.covers(Each.When))
      reportDropped(Each.Where);
  Parameter.Fenced.clear();
}

void checkGivenStreams(const Stream &On, Site Where) {
  for (Given &Parameter : Parameters[&thisThread()]) {
    if (Parameter.Named == &On) {
      Parameter.Awaited = false;
      closeFence(Parameter);
    } else if (Parameter.Named && On.Sync == Stream::Kind::Legacy) {
      if (Parameter.Awaited)
        Parameter.Fenced.push_back(
            {Where, {On.Who, On.Tail.at(On.Who).Tick + 1}});
      else
        reportDropped(Where);
    }
  }
}

void noteFullWait(const Stream &For) {
  for (Given &Parameter : Parameters[&thisThread()])
    Parameter.Awaited |= Parameter.Named == &For;
}

GivenStream::GivenStream(cudaStream_t Handle) {
  // The handle is only passed along here, so it need not be a valid one.
  const Stream *Named =
      Handle == cudaStreamPerThread ? resolve(Handle, nullptr) : Handle;
  Parameters[&thisThread()].push_back(
      {Handle == cudaStreamLegacy ? nullptr : Named});
}

GivenStream::~GivenStream() {
  std::vector<Given> &Mine = Parameters[&thisThread()];
  closeFence(Mine.back());
  Mine.pop_back();
}

} // namespace oracle
