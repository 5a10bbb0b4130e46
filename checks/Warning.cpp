// Gathers what a check says, and works out the impact from it.

#include "checks/Warning.h"
#include "checks/Wording.h"
#include "checks/analysis/ir/ApiTable.h"

using namespace llvm;

namespace xfer {

using analysis::Site;

constexpr uint64_t LargeBytes = 256 << 20;
/// For the rank: the size of a copy where that is not known, and what a copy
/// from pageable memory takes.
constexpr uint64_t UsualBytes = 1 << 20;
constexpr double SecondsPerCopy = 10e-6, SecondsPerByte = 1e-10;

Warning::Warning(Workload &Work, const analysis::Call &Flagged,
                 const Twine &Message)
    : Work(Work), Flagged(Flagged) {
  Result.Message = Message.str();
  Result.Parameters.Call = Flagged.Name;
  Result.Parameters.Api = ir::spelling(ir::familyOf(Flagged.Name));
}

Warning &Warning::note(const Site *Where, const Twine &Text) {
  if (Where) {
    Result.Notes.push_back({Where->place(), Text.str()});
    Evidence.push_back(Where);
  }
  return *this;
}

Warning &Warning::origin(const analysis::Buffer &Memory, const Twine &Role) {
  Origin = Memory.Origin;
  return note(Origin ? Origin : Flagged.Where,
              Role + " " + describeOrigin(Memory));
}

Warning &Warning::repeats(const Pace &How) {
  Recurs = How;
  if (!How.In)
    return *this;
  const analysis::Loop &In = *How.In->In;
  std::optional<uint64_t> Count = In.Iterations.Exactly;
  if (How.In->AtMostHere != Count)
    Count.reset();
  Result.Parameters.Iterations = Count;
  if (In.Is == analysis::Loop::Kind::Recursion)
    return note(In.Where, "this recursive call repeats it");
  return note(In.Where, Count
                            ? "this loop repeats it " + Twine(*Count) + " times"
                            : Twine("this loop repeats it"));
}

Warning &Warning::repeats(ArrayRef<analysis::Recurrence> Loops) {
  return Flagged.Where ? repeats(Work.paceOf(Flagged.Where, Loops)) : *this;
}

Warning &Warning::ownedBy(const Site *Where) {
  Owner = Where;
  return *this;
}

Warning &Warning::blameBuffer(const Twine &Message) {
  BufferMessage = Message.str();
  return *this;
}

Warning &Warning::shareCause(const Twine &Key) {
  SharedKey = Key.str();
  return *this;
}

Warning &Warning::shareCause(const Site *Where, StringRef Kind) {
  Place At = Where->place();
  return shareCause(Kind + " " + At.File + ":" + Twine(At.Line) + ":" +
                    Twine(At.Column));
}

Warning &Warning::standOn(const Site *Where) {
  Statement = Where;
  return *this;
}

Warning &Warning::advise(const Twine &Text) {
  Result.Advice = Text.str();
  return *this;
}

Warning &Warning::wrongResult(bool IsEstablished) {
  Result.IsWrongResult = IsEstablished;
  return *this;
}

Warning &Warning::lowIf(bool Condition, const Twine &Reason) {
  if (Condition && Excuse.empty())
    Excuse = Reason.str();
  return *this;
}

Warning &Warning::loses(double Seconds) {
  Result.SecondsEach = Seconds;
  return *this;
}

Warning &Warning::size(const analysis::Amount &Bytes) {
  Result.Parameters.Bytes = Bytes.Exactly;
  return *this;
}

Warning &Warning::memory(StringRef Kind) {
  Result.Parameters.Memory = Kind;
  return *this;
}

Warning &Warning::variant(StringRef Name) {
  Result.Parameters.Variant = Name;
  return *this;
}

Warning &Warning::pieces(std::optional<uint64_t> Count) {
  Result.Parameters.Iterations = Count;
  return *this;
}

Warning &Warning::devices(std::optional<int> Source,
                          std::optional<int> Destination) {
  Result.Parameters.SourceDevice = Source;
  Result.Parameters.DestinationDevice = Destination;
  return *this;
}

Warning &Warning::race(const analysis::Operation &First,
                       const analysis::Operation &Second) {
  Result.Parameters.Race = {spelling(First.Is).str(), spelling(Second.Is).str(),
                            spelling(First.On).str(),
                            spelling(Second.On).str()};
  return *this;
}

Warning &Warning::copy(const analysis::Copy &Record) {
  Result.Parameters.Way = Record.Way;
  return size(Record.Bytes).memory(memoryWord(Record.hostSide()));
}

Warning &Warning::requestFix(llvm::Expected<FixRequest> Change) {
  if (Change)
    Result.RequestedFix = std::move(*Change);
  else
    Result.WhyNoRequest = toString(Change.takeError());
  if (Result.RequestedFix && Result.RequestedFix->Source.empty() &&
      Flagged.Where)
    Result.RequestedFix->Source = Flagged.Where->unit().MainFile;
  return *this;
}

void Warning::settleImpact() {
  std::optional<uint64_t> Bytes = Result.Parameters.Bytes;
  Result.Times = Recurs.Times;
  if (Result.SecondsEach == 0)
    Result.SecondsEach =
        SecondsPerCopy + (SecondsPerByte * double(Bytes.value_or(UsualBytes)));
  Result.Weight = Impact::High;
  if (Result.IsWrongResult) {
    Result.Reason = "the result is wrong";
  } else if (Recurs.InWorkLoop && Excuse.empty()) {
    Result.Reason = Recurs.Reason;
  } else if (Bytes >= LargeBytes) {
    Result.Reason = "the size is " + describeBytes(LargeBytes) + " or more";
  } else {
    Result.Weight = Impact::Low;
    Result.Reason = Excuse.empty() ? Recurs.Reason : Excuse;
  }
}

} // namespace xfer
