// xfer-needless-wait: a wait for the whole device, where less or none would do.

#include "checks/Checks.h"
#include "checks/Roles.h"

using namespace llvm;

namespace xfer {

using namespace analysis;

static bool isForChecking(const DeviceWait &W) {
  for (const Site *At = W.At.Where; At; At = At->Caller)
    if (checksOrTimes(*At->Owner))
      return true;
  return false;
}

static void warnOfOwnStream(const DeviceWait &W, Findings &Out) {
  const Excess &Why = *W.Needless;
  bool IsGiven = Why.Getter.empty();
  Warning &Made = Out.warn(
      W.At, "this waits for the whole device, though all the work of " +
                quoted(Why.Parameter->function()) + " went to " +
                (IsGiven ? "the stream that it is given" : "one stream"));
  Made.variant("other-streams")
      .standOn(statementBeside(W.At.Where, Why.Parameter))
      .note(Why.Parameter,
            IsGiven ? "the stream is given here"
                    : "work on this tensor is ordered by " + quoted(Why.Getter))
      .repeats(W.Loops)
      .advise("wait for that stream alone, with cudaStreamSynchronize, "
              "unless a caller relies on this to wait for others");
  if (IsGiven)
    Made.requestFix(FixRequest{.What = FixRequest::Kind::WaitForStream,
                               .Subject = W.At.Where->place()});
}

static void warn(const DeviceWait &W, Findings &Out) {
  const Excess &Why = *W.Needless;
  switch (Why.Is) {
  case Excess::Kind::GivenStream:
    warnOfOwnStream(W, Out);
    return;
  case Excess::Kind::OtherThreads:
    Out.warn(W.At, "this waits for the whole device, and so for the streams of "
                   "all the other threads")
        .variant("other-streams")
        .note(Why.Work, "this thread's work goes to a stream of its own")
        .repeats(W.Loops)
        .advise("wait for that stream alone, with cudaStreamSynchronize");
    return;
  case Excess::Kind::InOrder:
    if (Pace How = Out.workload().paceOf(W.At.Where, W.Loops);
        How.InWorkLoop && How.In)
      Out.warn(W.At, "each iteration waits for the device, though one stream "
                     "keeps its work in order and the host takes no part")
          .variant("in-order")
          .repeats(How)
          .lowIf(true, "each wait costs only microseconds")
          .shareCause(How.In->In->Where, "waits")
          .advise("wait once, after the loop");
    return;
  }
}

void checkNeedlessWait(const Facts &Program, const Settings &, Findings &Out) {
  // In its first iteration, a loop has not yet done what excuses the wait.
  DenseSet<const Site *> Needed;
  for (const DeviceWait *W : Program.all(&Records::DeviceWaits))
    if (!W->Loops.empty() && (!W->Needless || W->Loops.front().In->FanOut))
      Needed.insert(W->At.Where);

  for (const DeviceWait *W : Program.all(&Records::DeviceWaits)) {
    if (W->Needless && W->At.Where && !Needed.contains(W->At.Where) &&
        !isForChecking(*W))
      warn(*W, Out);
    else
      Out.approve(W->At);
  }
}

} // namespace xfer
