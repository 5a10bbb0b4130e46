// xfer-stream-dropped: a function leaves the stream that it is given.

#include "checks/Checks.h"

using namespace llvm;

namespace xfer {

using namespace analysis;

void checkStreamDropped(const Facts &Program, const Settings &, Findings &Out) {
  DenseSet<const Site *> Racing;
  for (const StreamRace *R : Program.all(&Records::StreamRaces))
    Racing.insert_range(ArrayRef{R->First.At.Where, R->Second.At.Where});

  for (const DroppedStream *D : Program.all(&Records::DroppedStreams)) {
    if (Racing.contains(D->At.Where))
      continue;
    bool IsBlocking =
        D->Given == StreamKind::Blocking ||
        (D->Given == StreamKind::Unknown &&
         Out.workload().shapes().hasOnlyBlockingStreams(*D->Statement->Owner));
    Out.warn(D->At, quoted(D->Statement->function()) +
                        " is given a stream, but this puts " +
                        (D->At.Name.empty() ? "a kernel" : quoted(D->At.Name)) +
                        " on the default stream, so it can race with a "
                        "non-blocking stream, and holds up all blocking ones")
        .standOn(D->Statement)
        .note(D->Parameter, "the stream is given here")
        .wrongResult(!IsBlocking)
        .lowIf(IsBlocking, "the stream that is given waits for the default one")
        .advise("pass the stream on, to the call's async form if it has one")
        .requestFix(FixRequest{.What = FixRequest::Kind::PassStream,
                               .Subject = D->Statement->place()});
  }
}

} // namespace xfer
