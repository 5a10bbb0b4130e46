// xfer-forbidden-call: a call where CUDA does not allow it.

#include "checks/Checks.h"

using namespace llvm;

namespace xfer {

using namespace analysis;

static StringRef action(ForbiddenCall::Kind Is) {
  constexpr StringLiteral Actions[] = {"allocates", "releases memory",
                                       "uses the legacy default stream",
                                       "waits"};
  return Actions[to_underlying(Is)];
}

static StringRef remedy(ForbiddenCall::Kind Is) {
  switch (Is) {
  case ForbiddenCall::Kind::Allocation:
    return "allocate before the capture, or with cudaMallocAsync on its stream";
  case ForbiddenCall::Kind::Release:
    return "release after the capture, or with cudaFreeAsync on its stream";
  case ForbiddenCall::Kind::Work:
    return "put the work on the stream that is captured";
  case ForbiddenCall::Kind::Wait:
    break;
  }
  return "wait after the graph is launched, or skip the wait where "
         "cudaStreamIsCapturing says so";
}

void checkForbiddenCall(const Facts &Program, const Settings &, Findings &Out) {
  for (const ForbiddenCall *F : Program.all(&Records::ForbiddenCalls)) {
    std::string Name = F->At.Name.empty() ? "this launch" : quoted(F->At.Name);
    if (F->InHostFunction)
      Out.warn(F->At, Name + " is called in a host function, where CUDA allows "
                             "none of its calls, so it can fail or hang")
          .note(F->Since.Where, "the host function is queued here")
          .wrongResult()
          .advise("leave the call to one of the program's own threads, once an "
                  "event says that the work is done");
    else
      Out.warn(F->At, Name + " " + action(F->Is) +
                          " during a stream capture, so it fails and the "
                          "capture is lost")
          .note(F->Since.Where, "the capture begins here")
          .wrongResult()
          .advise(remedy(F->Is));
  }
}

} // namespace xfer
