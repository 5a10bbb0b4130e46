// xfer-sync-in-pipeline: a wait that undoes the overlap of several streams.

#include "checks/Checks.h"

using namespace llvm;

namespace xfer {

using namespace analysis;

/// A loop that deals work over the streams of one device, and pays each time.
static const Recurrence *pipeline(const Recurrences &Loops) {
  auto Found = find_if(Loops, [](const Recurrence &R) {
    return R.In->FanOut && !R.In->ChangesDevice && !R.Periodic;
  });
  return Found == Loops.end() ? nullptr : &*Found;
}

static Warning &warn(Findings &Out, const Call &Stall, const Recurrence &In,
                     const Twine &What) {
  return Out
      .warn(Stall, What + " in each iteration of a loop that deals work over "
                          "several streams, so they do not overlap")
      .note(In.In->FanOut, "this work goes to another stream each time")
      .repeats(ArrayRef(In));
}

void checkSyncInPipeline(const Facts &Program, const Settings &,
                         Findings &Out) {
  for (const DeviceWait *W : Program.all(&Records::DeviceWaits)) {
    if (const Recurrence *In = pipeline(W->Loops))
      warn(Out, W->At, *In, "this waits for the whole device")
          .advise("wait once, after the loop, or wait for one stream or event");
    else if (W->Loops.empty() || !W->Loops.front().In->FanOut)
      Out.approve(W->At);
  }

  for (const Copy *C : Program.all(&Records::Copies)) {
    const Recurrence *In = pipeline(C->Loops);
    // A plain copy within the device holds up streams, but not the host.
    bool HoldsHost = !C->Async && C->crossesBus();
    if (!In || !C->Legacy || !In->In->FansOutToBlockingStreams) {
      Out.approve(C->At);
      continue;
    }
    warn(Out, C->At, *In,
         HoldsHost
             ? "this copy blocks the host"
             : "this copy on the legacy default stream holds up all others")
        .copy(*C)
        .advise("make it an async copy on the iteration's own stream, with any "
                "host side pinned");
  }
}

} // namespace xfer
