// xfer-register-untouched: cudaHostRegister on pages that do not exist yet.

#include "checks/Checks.h"

namespace xfer {

using namespace analysis;

void checkRegisterUntouched(const Facts &Program, const Settings &Config,
                            Findings &Out) {
  for (const Registration *R : Program.all(&Records::Registrations)) {
    if (!R->Untouched || R->Program->LocksAllPages ||
        R->Memory.Lives != Residence::Pageable ||
        R->Bytes.isBelow(Config.MinRegisterBytes)) {
      Out.approve(R->At);
      continue;
    }
    Warning &W =
        Out.warn(R->At,
                 "this registers a buffer" + ofSize(R->Bytes) +
                     " that was never written, so the call takes every page "
                     "fault itself, on one thread, and stalls the CUDA "
                     "calls of other threads meanwhile")
            .size(R->Bytes)
            .memory("pageable")
            .origin(R->Memory, "the buffer")
            .note(R->ParallelFill, "it is filled in parallel only afterwards")
            .repeats(R->Loops)
            .advise(llvm::Twine("touch the pages from several threads, ") +
                    (R->HasHugePages ? "" : "or use huge pages, ") +
                    "and register afterwards; a serial fill in front shortens "
                    "this call but not the total");
    if (R->ParallelFill)
      W.requestFix(FixRequest{
          .What = FixRequest::Kind::RegisterAfterFill,
          .Subject = R->At.Where->place(),
          .Anchor = statementBeside(R->ParallelFill, R->At.Where)->place()});
  }
}

} // namespace xfer
