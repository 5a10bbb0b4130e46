// xfer-small-copies-in-loop: a buffer that is copied piece by piece.

#include "checks/Checks.h"

using namespace llvm;

namespace xfer {

using namespace analysis;

/// From this width on, one 2D copy was no faster than a loop.
constexpr uint64_t WideRowBytes = 1 << 20;
constexpr unsigned FewestScalars = 4;

static Expected<FixRequest> mergingRows(const Copy &C, const Recurrence &In) {
  if (!In.Rows || !C.At.Where)
    return createStringError("the pieces are not rows at a fixed stride");
  return FixRequest{.What = FixRequest::Kind::CopyRowsAtOnce,
                    .Subject = C.At.Where->place(),
                    .Anchor = In.In->Where->place()};
}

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

static void warnOfPieces(const Copy &C, const Recurrence &In, Findings &Out) {
  Out.warn(C.At, Twine("each iteration copies ") +
                     (C.Bytes.Exactly ? "only " : "at most ") +
                     describeBytes(*C.Bytes.AtMost) +
                     ", so the fixed cost of a copy is paid for every piece")
      .standOn(statementBeside(C.At.Where, In.In->Where))
      .copy(C)
      .repeats(ArrayRef(&In, std::to_address(C.Loops.end())))
      .advise(Twine("copy the whole range in one call; for pieces that lie "
                    "apart, use cudaMemcpy2D or a gather kernel") +
              // A batch cannot be put on the legacy stream.
              (C.Legacy ? "" : ", or with pinned memory cudaMemcpyBatchAsync"))
      .requestFix(mergingRows(C, In));
}

/// The loop over the rows is no work loop: it takes milliseconds at most.
static void warnOfRows(const Copy &C, const Recurrence &In, Findings &Out) {
  Out.warn(C.At, "each iteration copies one row" + ofSize(C.Bytes) +
                     ", at a fixed stride on both sides, so the fixed cost of "
                     "a copy is paid for every row")
      .standOn(statementBeside(C.At.Where, In.In->Where))
      .copy(C)
      .variant("rows")
      .note(In.In->Where, "this loop goes over the rows")
      .repeats(ArrayRef(&In + 1, std::to_address(C.Loops.end())))
      .pieces(In.In->Iterations.Exactly)
      .advise(Twine("copy all rows with one ") +
              (C.Async ? "cudaMemcpy2DAsync" : "cudaMemcpy2D") +
              (C.Bytes.isBelow(WideRowBytes)
                   ? ""
                   : ", unless each is of " + describeBytes(WideRowBytes) +
                         " or more"))
      .requestFix(mergingRows(C, In));
}

static void checkLoops(const Facts &Program, const Settings &Config,
                       Findings &Out) {
  for (const Copy *C : Program.all(&Records::Copies)) {
    const Recurrence *Pieces = mergeableLoop(*C, Config);
    if (!Pieces || C->Way == Direction::HostToHost || C->Captured)
      continue;
    if (C->Bytes.isAtMost(Config.SmallCopyBytes) && !C->Bytes.isAtMost(0) &&
        !isFewChunks(*C, *Pieces, Config))
      warnOfPieces(*C, *Pieces, Out);
    else if (Pieces->Rows && C->At.Where && !C->Bytes.isAtMost(0) &&
             C->Bytes.Exactly < WideRowBytes && !C->NamesDevices)
      warnOfRows(*C, *Pieces, Out);
    else
      Out.approve(C->At);
  }
}

static void checkScalars(const Facts &Program, Findings &Out) {
  DenseMap<const Site *, unsigned> Lengths;
  for (const Copy *C : Program.all(&Records::Copies))
    if (C->Run.First)
      Lengths[C->Run.First] = std::max(Lengths[C->Run.First], C->Run.Length);

  for (const Copy *C : Program.all(&Records::Copies)) {
    const Site *First = C->Run.First ? C->Run.First : C->At.Where;
    unsigned Length = Lengths.lookup(First);
    if (Length < FewestScalars || C->Captured)
      continue;
    if (Pace How = Out.workload().paceOf(C->At.Where, C->Loops); How.InWorkLoop)
      Out.warn(C->At, Twine(Length) + " scalars that adjoin on the device are "
                                      "copied one by one, and each pays the "
                                      "fixed cost of a copy")
          .copy(*C)
          .repeats(How)
          .pieces(Length)
          .shareCause(First, "scalars")
          .advise("copy them in one call, to or from an array or a struct");
  }
}

void checkSmallCopiesInLoop(const Facts &Program, const Settings &Config,
                            Findings &Out) {
  checkLoops(Program, Config, Out);
  checkScalars(Program, Out);
}

} // namespace xfer
