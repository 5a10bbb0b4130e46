// xfer-small-copies-in-loop: a buffer that is copied piece by piece.

#include "checks/Checks.h"

using namespace llvm;

namespace xfer {

using namespace analysis;

/// The innermost loop whose copies could be merged.
static const Recurrence *mergeableLoop(const Copy &C, const Settings &Config) {
  for (const Recurrence &R : C.Loops) {
    if (R.In->Launches || R.In->ChangesDevice)
      return nullptr;
    if (R.Moves && !R.isFewerThan(Config.MinSmallCopies))
      return &R;
  }
  return nullptr;
}

/// A loop over chunks of `min(rest, chunk)` bytes is as short as its buffer.
static bool isFewChunks(const Copy &C, const Recurrence &In,
                        const Settings &Config) {
  return !C.Bytes.Exactly && In.Through &&
         *In.Through / *C.Bytes.AtMost < Config.MinSmallCopies;
}

void checkSmallCopiesInLoop(const Facts &Program, const Settings &Config,
                            Findings &Out) {
  for (const Copy *C : Program.all(&Records::Copies)) {
    const Recurrence *Pieces = mergeableLoop(*C, Config);
    if (!Pieces || C->Way == Direction::HostToHost || C->Captured)
      continue;
    if (!C->Bytes.isAtMost(Config.SmallCopyBytes) || C->Bytes.isAtMost(0) ||
        isFewChunks(*C, *Pieces, Config)) {
      Out.approve(C->At);
      continue;
    }
    Out.warn(C->At, Twine("each iteration copies ") +
                        (C->Bytes.Exactly ? "only " : "at most ") +
                        describeBytes(*C->Bytes.AtMost) +
                        ", so the fixed cost of a copy is paid for every piece")
        .standOn(statementBeside(C->At.Where, Pieces->In->Where))
        .copy(*C)
        .repeats(ArrayRef(Pieces, std::to_address(C->Loops.end())))
        .advise(
            Twine("copy the whole range in one call; for pieces that lie "
                  "apart, use cudaMemcpy2D or a gather kernel") +
            // A batch cannot be put on the legacy stream.
            (C->Legacy ? "" : ", or with pinned memory cudaMemcpyBatchAsync"));
  }
}

} // namespace xfer
