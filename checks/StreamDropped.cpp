// xfer-stream-dropped: a function leaves the stream that it is given.

#include "checks/Checks.h"

using namespace llvm;

namespace xfer {

using namespace analysis;

static std::string workOf(const DroppedStream &D) {
  return D.At.Name.empty() ? "a kernel" : quoted(D.At.Name);
}

static void warnOfAmbientStream(const DroppedStream &D, Findings &Out) {
  Out.warn(D.At, quoted(D.Statement->function()) +
                     " is given tensors, but this puts " + workOf(D) +
                     " on the default stream, so it races with their other "
                     "uses whenever the current stream is another")
      .standOn(D.Statement)
      .note(D.Parameter, "work on this tensor is ordered by the current stream")
      .wrongResult(true)
      .advise("use " + quoted(D.Getter) + " as the stream");
}

void checkStreamDropped(const Facts &Program, const Settings &, Findings &Out) {
  DenseSet<const Site *> Racing;
  for (const StreamRace *R : Program.all(&Records::StreamRaces))
    Racing.insert_range(ArrayRef{R->First.At.Where, R->Second.At.Where});

  for (const DroppedStream *D : Program.all(&Records::DroppedStreams)) {
    if (Racing.contains(D->At.Where))
      continue;
    if (!D->Getter.empty()) {
      warnOfAmbientStream(*D, Out);
      continue;
    }
    bool IsBlocking =
        D->Given == StreamKind::Blocking ||
        (D->Given == StreamKind::Unknown &&
         Out.workload().shapes().hasOnlyBlockingStreams(*D->Statement->Owner));
    Out.warn(D->At, quoted(D->Statement->function()) +
                        " is given a stream, but this puts " + workOf(*D) +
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
