// Judges the calls by the routes that their transfers took.

#include "runtime-verify/trace/Observation.h"
#include <algorithm>

using namespace xfer;

double xfer::secondsOf(const Totals &Sum) {
  return 1e-9 * double(std::max(Sum.CallNanoseconds + Sum.ReleaseNanoseconds,
                                Sum.transfers().DeviceNanoseconds));
}

double xfer::ownSecondsOf(const Totals &Sum) {
  return 1e-9 * double(std::max(Sum.ownNanoseconds(),
                                Sum.transfers().DeviceNanoseconds));
}

static Totals sum(const SiteList &Sites) {
  Totals Sum{};
  for (const Site *S : Sites)
    Sum += S->Sum;
  return Sum;
}

bool xfer::isRelevant(Check Id, const Site &S) {
  switch (Id) {
  case Check::RegisterUntouched:
    return S.Kind == CallKind::Register;
  case Check::AllocInLoop:
    return S.Kind == CallKind::Allocate || S.Kind == CallKind::Register;
  case Check::PinForOneCopy:
    return S.Allocates == Memory::Pinned || S.Allocates == Memory::Registered;
  case Check::SyncInPipeline:
    return S.Kind == CallKind::Copy || S.Kind == CallKind::Wait;
  case Check::NeedlessWait:
    return S.Kind == CallKind::Wait;
  default:
    return S.Kind == CallKind::Copy;
  }
}

static uint64_t count(const Totals &Sum, Route First, Route Second) {
  return Sum.on(First).Count + Sum.on(Second).Count;
}
static uint64_t pageable(const Totals &Sum) {
  return count(Sum, Route::FromPageable, Route::ToPageable);
}
static uint64_t pinned(const Totals &Sum) {
  return count(Sum, Route::FromPinned, Route::ToPinned);
}
static uint64_t uploads(const Totals &Sum) {
  return count(Sum, Route::FromPageable, Route::FromPinned);
}
static uint64_t downloads(const Totals &Sum) {
  return count(Sum, Route::ToPageable, Route::ToPinned);
}

namespace {
struct Refutation {
  TraceVerdict Status;
  const char *Reason;
};
} // namespace

/// Why the calls of a site contradict the finding, if they do.
static std::optional<Refutation> refute(Check Id, const Totals &Sum) {
  bool Moved = Sum.transfers().Count > 0;
  if (patternFor(Id).pinsBuffer() && Moved && !pageable(Sum))
    return Refutation{TraceVerdict::Refuted,
                      pinned(Sum) ? "the memory was pinned"
                                  : "no side was pageable host memory"};
  if (Id == Check::RegisterUntouched && Sum.TouchedCalls == Sum.Calls)
    return Refutation{TraceVerdict::Refuted, "the pages had been touched"};
  if (Id == Check::MissingPeerAccess && Moved && !uploads(Sum) &&
      !downloads(Sum))
    return Sum.on(Route::Peer).Count
               ? Refutation{TraceVerdict::Refuted, "peer access was on"}
               : Refutation{TraceVerdict::NotReached,
                            "both sides were on one GPU"};
  return std::nullopt;
}

static Parameters observedParameters(Parameters Given, Check Id,
                                     const SiteList &Sites) {
  const Site &Costliest = **std::ranges::max_element(
      Sites, {}, [](const Site *S) { return secondsOf(S->Sum); });
  Totals Sum = sum(Sites);
  Given.Call = Costliest.Call;
  Given.Interface = Given.Call.starts_with("cuda") ? Api::Runtime : Api::Driver;
  Given.Iterations = Sum.Calls;
  uint64_t Bytes = bytesOf(Sum);

  if (Costliest.Kind == CallKind::Allocate ||
      Costliest.Kind == CallKind::Register)
    Given.Kind = Costliest.Allocates;
  if (uploads(Sum) || downloads(Sum)) {
    Given.Way = uploads(Sum) >= downloads(Sum) ? Direction::ToDevice
                                               : Direction::ToHost;
    Given.Kind =
        pageable(Sum) >= pinned(Sum) ? Memory::Pageable : Memory::Pinned;
    // Bytes that are staged cross twice, but the pattern is one round trip.
    if (patternFor(Id).isBetweenGpus() && uploads(Sum)) {
      Bytes =
          Sum.on(Route::FromPageable).Bytes + Sum.on(Route::FromPinned).Bytes;
      if (Id == Check::HostStagedCopy)
        Given.Iterations = uploads(Sum);
    }
  } else if (Sum.on(Route::WithinGpu).Count) {
    Given.Way = Direction::DeviceToDevice;
  }
  if (Bytes)
    Given.Bytes = std::max<uint64_t>(Bytes / *Given.Iterations, 1);
  return Given;
}

uint64_t Observation::hostBytes() const {
  uint64_t Bytes = 0;
  for (const Site *S : Sites) {
    uint64_t Distinct =
        uploads(S->Sum) ? S->Sum.DistinctFromBytes : S->Sum.DistinctToBytes;
    // Where the buffers are not known, each call stack is taken to have one.
    Bytes += Distinct ? Distinct : bytesOf(S->Sum) / S->Sum.Calls;
  }
  return Bytes;
}

static Observation judge(Check Id, const Parameters &Given,
                         const SiteList &Sites) {
  SiteList Guilty = Sites;
  std::erase_if(Guilty, [Id](const Site *S) { return refute(Id, S->Sum); });
  if (Guilty.empty()) {
    Totals Sum = sum(Sites);
    Refutation Why = *refute(Id, Sum);
    return {Why.Status, Why.Reason, Sum, {}, Sites};
  }

  Totals Sum = sum(Guilty);
  bool NeedsLoop = Id == Check::AllocInLoop || Id == Check::SmallCopiesInLoop ||
                   Id == Check::PageableInLoop;
  if (NeedsLoop && Sum.Calls == Guilty.size())
    return {
        TraceVerdict::NotReached, "the loop did not repeat", Sum, {}, Guilty};
  if (Guilty.front()->Kind == CallKind::Copy && !Sum.transfers().Count)
    return {TraceVerdict::NotJudged,
            "it was called, but no transfer was seen: a graph capture, an "
            "empty copy, or a crash",
            Sum,
            {},
            Guilty};
  return {TraceVerdict::Confirmed, "", Sum,
          observedParameters(Given, Id, Guilty), Guilty};
}

Observation xfer::observe(Check Id, const Parameters &Given,
                          const SiteList &Sites) {
  if (Sites.empty())
    return {};
  Observation Result = judge(Id, Given, Sites);
  bool IsOfWaits = Id == Check::NeedlessWait || Id == Check::SyncInPipeline;
  Result.Seconds = IsOfWaits ? secondsOf(Result.Sum) : ownSecondsOf(Result.Sum);
  return Result;
}
