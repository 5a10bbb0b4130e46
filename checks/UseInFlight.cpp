// xfer-use-in-flight: the host races with an async copy on pinned memory.

#include "checks/Checks.h"

using namespace llvm;

namespace xfer {

using namespace analysis;

static StringRef message(const Race &R) {
  switch (R.How) {
  case Race::Use::Read:
    return "the host reads this buffer while an async copy may still be "
           "filling "
           "it, so it can see stale data";
  case Race::Use::Write:
    return R.With->Way == Direction::HostToDevice
               ? "the host writes this buffer while an async copy may still be "
                 "reading it, so the device can get the wrong data"
               : "the host writes this buffer while an async copy may still be "
                 "filling it, so either can overwrite the other";
  case Race::Use::Unregister:
    return "the host unregisters this buffer while an async copy may still be "
           "using it";
  }
  llvm_unreachable("every use is handled");
}

void checkUseInFlight(const Facts &Program, const Settings &, Findings &Out) {
  for (const Race *R : Program.all(&Records::Races)) {
    Warning &W =
        Out.warn({R->Where}, message(*R))
            .standOn(statementBeside(R->Where, R->With->At.Where))
            .copy(*R->With)
            .note(R->With->At.Where,
                  "the copy starts here, and nothing waits for it")
            .wrongResult()
            .advise("wait first, with cudaStreamSynchronize on the "
                    "copy's stream or with an event recorded after it; "
                    "to keep the overlap, use a second buffer");
    if (R->With->hostSide().Origin)
      W.origin(R->With->hostSide(), "the buffer");
  }
}

} // namespace xfer
