// xfer-pageable-in-loop: blocking copies that keep using one pageable buffer.

#include "checks/Checks.h"

using namespace llvm;

namespace xfer {

using namespace analysis;

/// The loops that copy the same host bytes again. One that moves through the
/// buffer copies each page once, which does not repay locking it.
static ArrayRef<Recurrence> reusingLoops(const Copy &C) {
  return ArrayRef(C.Loops)
      .drop_while(std::mem_fn(&Recurrence::HostMoves))
      .take_until([&](const Recurrence &R) {
        return C.hostSide().Origin && isAllocatedIn(C.hostSide(), *R.In);
      });
}

static bool isCandidate(const Copy &C, const Settings &Config) {
  return !C.Async && C.crossesBus() && C.At.Where && !C.IsSampled &&
         C.hostSide().Lives == Residence::Pageable &&
         !C.Bytes.isBelow(Config.MinPageableBytes) &&
         (C.Bytes.Exactly || !copiesPointers(*C.At.Where));
}

void checkPageableInLoop(const Facts &Program, const Settings &Config,
                         Findings &Out) {
  CopiesBySite Redundant = redundantCopies(Program);
  for (const Copy *C : Program.all(&Records::Copies)) {
    Pace How;
    if (isCandidate(*C, Config) && !Redundant.contains(C->At.Where))
      if (ArrayRef<Recurrence> Loops = reusingLoops(*C); !Loops.empty())
        How = Out.workload().paceOf(C->At.Where, Loops);
    // A loop that feeds a kernel from a file gains too, though by less.
    if (!How.In || !How.In->In->Launches || How.In->Periodic ||
        !(How.InWorkLoop || (C->Bytes.Exactly && How.In->isSubstantial()))) {
      Out.approve(C->At);
      continue;
    }
    Out.warn(C->At, "each iteration makes this copy" + ofSize(C->Bytes) +
                        (C->Way == Direction::HostToDevice ? " from" : " to") +
                        " the same pageable buffer, at a fraction of the speed "
                        "of pinned memory")
        .copy(*C)
        .origin(C->hostSide(), "the host buffer")
        .repeats(How)
        .lowIf(!C->Bytes.Exactly, "its size is not known, and may be small")
        .blameBuffer("this buffer is pageable, so the copies that a loop "
                     "repeats run at a fraction of the speed of pinned memory")
        .advise("pin the buffer once, " + howToPin(C->hostSide()) +
                "; the copies can stay as they are");
  }
}

} // namespace xfer
