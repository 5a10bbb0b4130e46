// xfer-use-in-flight: the host races with work on a stream.

#include "checks/Checks.h"

using namespace llvm;

namespace xfer {

using namespace analysis;

static std::string message(const Race &R) {
  StringRef User = R.Memory.isOnHost() || R.Memory.Lives == Residence::Managed
                       ? "the host"
                       : "this call";
  std::string Work =
      R.Transfer ? "an async copy" : describeWork(R.With, /*Definite=*/false);
  std::string While = " this buffer while " + Work + " may still be ";
  StringRef Writing = R.Transfer ? "filling" : "writing";
  switch (R.How) {
  case Race::Use::Read:
    return (User + " reads" + While + Writing + " it, so it can see stale data")
        .str();
  case Race::Use::Write:
    return (User + " writes" + While +
            (R.WithWrites ? Writing + " it, so either can overwrite the other"
                          : "reading it, so the device can get the wrong data"))
        .str();
  case Race::Use::Unregister:
    return "the host unregisters" + While + "using it";
  case Race::Use::Replay:
    break;
  }
  return "this copy is captured into a graph, but its host buffer is gone "
         "before the graph is launched";
}

static Warning &warnOfReplay(const Race &R, Findings &Out) {
  return Out.warn(R.With.At, message(R))
      .note(R.Where, "the graph is launched here, and only then does it copy")
      .advise("keep the buffer alive, and pinned, for as long as the graph");
}

static Warning &warnOfUse(const Race &R, Findings &Out) {
  StringRef Work = R.Transfer ? "copy" : "work";
  return Out.warn({R.Where}, message(R))
      .standOn(statementBeside(R.Where, R.With.At.Where))
      .note(R.With.At.Where,
            "the " + Work + " starts here, and nothing waits for it")
      .advise("wait first, with cudaStreamSynchronize on the " + Work +
              "'s stream or with an event recorded after it; to keep the "
              "overlap, use a second buffer");
}

void checkUseInFlight(const Facts &Program, const Settings &, Findings &Out) {
  for (const Race *R : Program.all(&Records::Races)) {
    if (!R->Where || !R->With.At.Where)
      continue;
    Warning &W = R->How == Race::Use::Replay ? warnOfReplay(*R, Out)
                                             : warnOfUse(*R, Out);
    W.memory(memoryWord(R->Memory))
        .wrongResult(R->How != Race::Use::Unregister)
        .lowIf(R->How == Race::Use::Unregister,
               "unregistering was seen to wait, though CUDA does not say so");
    if (R->Transfer)
      W.copy(*R->Transfer);
    if (R->Memory.Origin)
      W.origin(R->Memory, "the buffer");
  }
}

} // namespace xfer
