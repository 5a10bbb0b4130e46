// Holds the records against the instructions of all functions, place by place.

#include "checks/Coverage.h"
#include "checks/Wording.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"
#include <map>

using namespace llvm;

namespace xfer {

using namespace analysis;
using Status = CoveredCall::Status;

size_t Coverage::transfers() const {
  return std::ranges::count(Calls, CoveredCall::Kind::Transfer,
                            &CoveredCall::Is);
}

size_t Coverage::judgedTransfers() const {
  return count_if(Calls, [](const CoveredCall &Each) {
    return Each.Is == CoveredCall::Kind::Transfer &&
           Each.Seen <= Status::PartlyJudged;
  });
}

static std::optional<CoveredCall::Kind> kindOf(const ir::Instruction &I) {
  if (I.Code == ir::Op::Copy)
    return CoveredCall::Kind::Transfer;
  if (I.Code == ir::Op::Wait)
    return CoveredCall::Kind::Wait;
  if (I.Code == ir::Op::Allocate && residenceOf(I.Memory) > Residence::Pageable)
    return CoveredCall::Kind::Allocation;
  return std::nullopt;
}

/// The side that must be known for the copy to be judged, and is not.
static const Buffer *unknownSide(const Copy &C) {
  if (!C.Way)
    return C.From.Lives == Residence::Unknown ? &C.From : &C.To;
  return C.crossesBus() && C.hostMemory() == Residence::Unknown ? &C.hostSide()
                                                                : nullptr;
}

static std::string explain(const Ignorance &Unknown) {
  switch (Unknown.Why) {
  case Ignorance::Kind::Lost:
    return "comes through code that the analysis does not follow";
  case Ignorance::Kind::Parameter:
    return "comes from the callers of " + quoted(Unknown.Name) +
           ", which are not in the run or do not agree";
  case Ignorance::Kind::Field:
    return "is held in " + quoted(Unknown.Name) +
           ", and the stores to that are not seen or do not agree";
  case Ignorance::Kind::UnseenFunction:
    return "comes from " + quoted(Unknown.Name) +
           ", which has no body in the run";
  case Ignorance::Kind::Varies:
    return "is of different kinds on different paths";
  case Ignorance::Kind::MayBeRegistered:
    return "may be registered";
  case Ignorance::Kind::Inspected:
    return "is asked about at run time";
  }
  llvm_unreachable("every reason is handled");
}

static std::string describe(const Copy &C) {
  if (!C.crossesBus())
    return (C.Way == Direction::HostToHost ? "a copy on the host"
                                           : "a copy between device buffers") +
           ofSize(C.Bytes);
  return (C.Way == Direction::HostToDevice ? "an upload" : "a download") +
         ofSize(C.Bytes) + ", with " +
         memoryWord(
             {.Lives = C.hostMemory(), .Registered = C.hostSide().Registered})
             .str() +
         " host memory";
}

namespace {

/// What all the records of one place say.
struct Tally {
  CoveredCall Call;
  std::string Known, Unknown;
};

} // namespace

static void count(Tally &Place, const Copy &C) {
  const Buffer *Side = unknownSide(C);
  if (!Side) {
    if (Place.Known.empty())
      Place.Known = describe(C);
    return;
  }
  bool WrapperHelps = Side->Unknown.Why == Ignorance::Kind::UnseenFunction;
  if (!Place.Unknown.empty() && !(WrapperHelps && Place.Call.Wrapper.empty()))
    return;
  Place.Unknown = (C.Way           ? "the host buffer "
                   : Side == &C.To ? "the destination "
                                   : "the source ") +
                  explain(Side->Unknown);
  if (WrapperHelps)
    Place.Call.Wrapper = Side->Unknown.Name;
}

static CoveredCall conclude(Tally Place) {
  CoveredCall &Call = Place.Call;
  if (Place.Unknown.empty()) {
    Call.Seen = Place.Known.empty() ? Status::Unreached : Status::Judged;
    Call.Detail = Place.Known.empty()
                      ? "no path comes here: a caller rules it out, or it runs "
                        "only after a call has failed"
                      : Place.Known;
  } else if (Place.Known.empty()) {
    Call.Seen = Status::Unknown;
    Call.Detail = Place.Unknown;
  } else {
    Call.Seen = Status::PartlyJudged;
    Call.Detail = Place.Known + "; for other callers " + Place.Unknown;
  }
  return std::move(Call);
}

Coverage coverageOf(const Facts &Program) {
  // Template instances, and a header in several files, have one place.
  std::map<std::pair<Place, CoveredCall::Kind>, Tally> Places;
  DenseMap<std::tuple<const ir::Module *, ir::SpanId, uint8_t>, Tally *> BySpan;
  DenseSet<const ir::Function *> Listed;
  for (const auto &Code : Program.Programs)
    for (const Entity &Each : Code->Entities) {
      if (!Each.Body || !Each.isUsers() || !Listed.insert(Each.Body).second)
        continue;
      const ir::Module &Unit = *Each.Home->Code;
      forEachInstruction(*Each.Body, [&](const ir::Instruction &I) {
        std::optional<CoveredCall::Kind> Is = kindOf(I);
        ir::SpanId Span = I.InMacro ? I.InMacro : I.Where;
        if (!Is || !Span)
          return;
        Place Where = Unit.place(Span);
        Tally New{{Where, *Is, {}, Each.name().str(), Unit.Strings[I.Name]}};
        BySpan[{&Unit, Span, to_underlying(*Is)}] =
            &Places.try_emplace({Where, *Is}, std::move(New)).first->second;
      });
    }

  auto TallyOf = [&](const Call &Made, CoveredCall::Kind Is) {
    return Made.Where ? BySpan.lookup({&Made.Where->unit(), Made.Where->Span,
                                       to_underlying(Is)})
                      : nullptr;
  };
  for (const Copy *C : Program.all(&Records::Copies))
    if (Tally *Place = TallyOf(C->At, CoveredCall::Kind::Transfer))
      count(*Place, *C);
  for (const Call *Made : Program.all(&Records::Reached)) {
    if (Tally *Place = TallyOf(*Made, CoveredCall::Kind::Allocation))
      Place->Known = "its lifetime is followed";
    if (Tally *Place = TallyOf(*Made, CoveredCall::Kind::Wait))
      Place->Known = "the work that it waits for is followed";
  }

  Coverage Result;
  for (auto &[Key, Place] : Places)
    Result.Calls.push_back(conclude(std::move(Place)));
  std::map<Place, StringRef> Cuts;
  for (const Call &Each : Program.Cuts)
    Cuts.emplace(Each.Where->place(), Each.Name);
  for (const auto &[Where, Callee] : Cuts)
    Result.Cuts.push_back({Where, Callee.str()});
  return Result;
}

} // namespace xfer
