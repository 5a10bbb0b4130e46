// xfer-stream-race: two operations on one buffer that nothing orders.

#include "checks/Checks.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace xfer {

using namespace analysis;

static StringRef verb(const Operation &Op, bool Writes) {
  if (Op.Is == Operation::Kind::Release)
    return "frees";
  return Writes ? "writes" : "reads";
}

static StringRef describeStream(StreamKind Kind) {
  switch (Kind) {
  case StreamKind::Legacy:
    return "the legacy default stream";
  case StreamKind::NonBlocking:
    return "a non-blocking stream";
  case StreamKind::PerThread:
    return "the thread's default stream";
  default:
    return "another stream";
  }
}

static std::string message(const StreamRace &R) {
  bool IsFreed = R.First.Is == Operation::Kind::Release ||
                 R.Second.Is == Operation::Kind::Release;
  StringRef Outcome = IsFreed          ? "it can be used after it is freed"
                      : !R.FirstWrites ? "that can see the new data too early"
                      : R.SecondWrites ? "either can overwrite the other"
                                       : "it can see stale data";
  return formatv(
      "{0} {1} a buffer that {2} on {3} {4}, and nothing orders the "
      "two, so {5}",
      describeWork(R.Second, /*Definite=*/true), verb(R.Second, R.SecondWrites),
      describeWork(R.First, /*Definite=*/false), describeStream(R.First.On),
      verb(R.First, R.FirstWrites), Outcome);
}

static StringRef describeFailure(StreamRace::Failure Why) {
  switch (Why) {
  case StreamRace::Failure::NeverRecorded:
    return "this waits for an event that was never recorded, and so for "
           "nothing";
  case StreamRace::Failure::RecordedAgain:
    return "this waits for an event that was recorded again, elsewhere";
  case StreamRace::Failure::RecordedElsewhere:
    break;
  }
  return "this waits for an event that was not recorded after that work";
}

static StringRef advice(const StreamRace &R) {
  if (R.FailedWait && R.Why == StreamRace::Failure::NeverRecorded)
    return "call cudaEventRecord on the first operation's stream, after it";
  if (R.First.On == StreamKind::Legacy)
    return "put the first operation on the second's stream, or call "
           "cudaStreamSynchronize(0) after it";
  if (R.Second.On == StreamKind::Legacy)
    return "put the second operation on the first's stream, or call "
           "cudaStreamSynchronize on that stream before it";
  return "call cudaEventRecord after the first operation, and "
         "cudaStreamWaitEvent on the second's stream before that; or put both "
         "on one stream";
}

void checkStreamRace(const Facts &Program, const Settings &, Findings &Out) {
  for (const StreamRace *R : Program.all(&Records::StreamRaces)) {
    if (!R->First.At.Where || !R->Second.At.Where)
      continue;
    bool ReturnsEarly = R->First.Is == Operation::Kind::PageableUpload;
    Warning &W =
        Out.warn(R->Second.At, message(*R))
            .standOn(statementBeside(R->Second.At.Where, R->First.At.Where))
            .note(R->First.At.Where,
                  ReturnsEarly ? "this call can return before the device has "
                                 "the bytes"
                               : "the first operation is queued here")
            .note(R->FailedWait, describeFailure(R->Why))
            .size(R->Bytes)
            .memory(memoryWord(R->Memory))
            .race(R->First, R->Second)
            .wrongResult()
            .advise(advice(*R));
    if (R->Memory.Origin)
      W.origin(R->Memory, "the buffer");
  }
}

} // namespace xfer
