// A saving starts from the time that the program's own calls took. A pattern
// only says what the remedy would take in their place.

#include "runtime-verify/report/Savings.h"
#include "runtime-verify/report/Wording.h"

using namespace xfer;

double xfer::pinningSeconds(const Entry &E) {
  const std::vector<Point> &Points = E.Pinning.Measured.Points;
  return Points.empty()
             ? 0
             : Points.front().saving() * double(E.Traced->hostBytes()) /
                   double(Points.front().Bytes);
}

std::optional<double> xfer::projectSaving(const Entry &E) {
  const Benchmark &B = E.Timed;
  if (!B.Planned.Run || !B.Measured.Failure.empty())
    return std::nullopt;
  const Observation &Seen = *E.Traced;
  const Experiment &Run = *B.Planned.Run;
  auto Calls = double(Seen.Sum.Calls), Stacks = double(Seen.Sites.size());
  // The remedy is to make each call once, or for a copy not at all.
  if (Run.Id == Check::AllocInLoop || Run.Id == Check::RedundantCopy)
    return Seen.Seconds * (Calls > Stacks ? 1 - (Stacks / Calls) : 1);

  // What is gained beside other streams or threads depends on their work.
  if (!B.saving() || B.Planned.IsSweep || Run.Shape == Variant::OtherStreams ||
      Run.Shape == Variant::Threads)
    return std::nullopt;
  const Point &P = *B.headline();
  double Remedied = P.advised()->total().Median * Calls / double(P.Pieces);
  if (patternFor(Run.Id).pinsBuffer())
    return Seen.reusesBuffers()
               ? std::max(Seen.Seconds - Remedied - pinningSeconds(E), 0.0)
               : 0;
  if (Run.Id == Check::SmallCopiesInLoop)
    return std::max(Seen.Seconds - Remedied, 0.0);
  return std::min(*B.saving(), Seen.Seconds);
}

Agenda xfer::agendaOf(const Report &R) {
  std::vector<const Entry *> Candidates;
  for (const std::vector<Entry> *List : {&R.Entries, &R.Unflagged})
    for (const Entry &E : *List)
      if (E.secondsLost() >= NotableShare * R.Run->Recorded.Seconds)
        Candidates.push_back(&E);
  std::ranges::sort(Candidates, std::greater(), [](const Entry *E) {
    return std::pair(E->secondsLost(), placeOf(*E));
  });

  Agenda Result;
  std::set<const Site *> Counted;
  for (const Entry *E : Candidates) {
    const SiteList &Sites = E->Traced->Sites;
    if (std::ranges::any_of(Sites,
                            [&](auto *S) { return Counted.contains(S); }))
      continue;
    Counted.insert(Sites.begin(), Sites.end());
    Result.Items.push_back(E);
    Result.Seconds += *E->secondsLost();
    Result.FlaggedSeconds += E->IsFlagged ? *E->secondsLost() : 0;
  }
  return Result;
}

std::vector<Slice> xfer::slicesOf(const Report &R) {
  enum : uint8_t { Avoidable, Transfers, Allocation, Waiting, Rest };
  std::vector<Slice> Slices{{"could be saved"},
                            {"other transfers"},
                            {"other allocation"},
                            {"waiting for the GPU"},
                            {"host code and start-up"}};
  auto SliceOf = [&](const Site &S) -> double & {
    return Slices[S.Kind == CallKind::Copy   ? Transfers
                  : S.Kind == CallKind::Wait ? Waiting
                                             : Allocation]
        .Seconds;
  };
  for (const Site &S : R.Run->Recorded.Sites) {
    SliceOf(S) += 1e-9 * double(S.Sum.ownNanoseconds());
    Slices[Waiting].Seconds += 1e-9 * double(S.Sum.WaitNanoseconds);
  }
  for (const Entry *E : agendaOf(R).Items) {
    double &Whole = SliceOf(*E->Traced->Sites.front());
    Whole = std::max(Whole - *E->secondsLost(), 0.0);
    Slices[Avoidable].Seconds += *E->secondsLost();
  }
  double Left = R.Run->Recorded.Seconds;
  for (const Slice &Each : Slices)
    Left -= Each.Seconds;
  Slices[Rest].Seconds = std::max(Left, 0.0);
  return Slices;
}
