// xfer-pin-for-one-copy: pinning that costs more than its one transfer saves.

#include "checks/Checks.h"
#include "llvm/ADT/DenseSet.h"

using namespace llvm;

namespace xfer {

using namespace analysis;

static bool isWasted(const Pinning &P, const Settings &Config) {
  if (!P.OnlyCopy || P.Shared ||
      (P.OnlyCopy->Async && !P.OnlyCopy->After.isAwaitedAtOnce()))
    return false;
  return !P.IsRegistration || P.Bytes.isAtMost(Config.MaxRegisterOnceBytes);
}

void checkPinForOneCopy(const Facts &Program, const Settings &Config,
                        Findings &Out) {
  // One place may serve a buffer that is reused, in another iteration.
  DenseSet<const Site *> Excused(from_range,
                                 costlyChurns(Program, Config).keys());
  for (const Pinning *P : Program.all(&Records::Pinnings))
    if (!isWasted(*P, Config)) {
      Excused.insert(P->At.Where);
      Out.approve(P->At);
    }

  for (const Pinning *P : Program.all(&Records::Pinnings))
    if (!Excused.contains(P->At.Where))
      Out.warn(P->At,
               "this pins a buffer" + ofSize(P->Bytes) +
                   " for one transfer that overlaps nothing, which costs "
                   "more than the faster transfer saves")
          .copy(*P->OnlyCopy)
          .size(P->Bytes)
          .note(P->OnlyCopy->At.Where, "its only transfer is here")
          .note(P->Release.Where, "it is released here")
          .advise("copy from ordinary memory with a blocking copy, or keep the "
                  "pinned buffer and reuse it");
}

} // namespace xfer
