// Derives verdicts, savings and the ranking.

#include "runtime-verify/report/Report.h"
#include "runtime-verify/report/Savings.h"
#include <tuple>

using namespace xfer;

Verdict xfer::verdictAt(const Point &P) {
  std::optional<Outcome> Result = P.outcome();
  if (!Result)
    return Verdict::NotMeasured;
  return Result == Outcome::Faster ? Verdict::Confirmed
         : Result == Outcome::Same ? Verdict::NoDifference
                                   : Verdict::RemedySlower;
}

Verdict Benchmark::verdict() const {
  if (!Planned.WhyUnmeasurable.empty() || !Measured.Failure.empty())
    return Verdict::NotMeasured;
  if (!Planned.Run)
    return Verdict::NothingToTime;
  if (!Measured.Tallies.empty())
    return std::ranges::any_of(Measured.Tallies,
                               [](const Tally &T) { return T.Flagged.total(); })
               ? Verdict::Confirmed
               : Verdict::NotSeen;
  for (Verdict Telling :
       {Verdict::Confirmed, Verdict::RemedySlower, Verdict::NoDifference})
    for (const Point &P : Measured.Points)
      if (verdictAt(P) == Telling)
        return Telling;
  return Verdict::NotMeasured;
}

std::string Benchmark::reason() const {
  if (verdict() == Verdict::NotSeen)
    return "it can still happen, since nothing orders the pair";
  if (verdict() != Verdict::NotMeasured)
    return "";
  if (!Planned.WhyUnmeasurable.empty())
    return Planned.WhyUnmeasurable;
  if (!Measured.Failure.empty())
    return Measured.Failure;
  for (const Point &P : Measured.Points)
    if (!P.Skipped.empty())
      return P.Skipped.front();
  return "this machine offers no remedy";
}

const Point *Benchmark::headline() const {
  Verdict Overall = verdict();
  std::vector<const Point *> Agreeing;
  for (const Point &P : Measured.Points)
    if (Overall != Verdict::NotMeasured && verdictAt(P) == Overall)
      Agreeing.push_back(&P);
  return Agreeing.empty() ? nullptr : Agreeing[(Agreeing.size() - 1) / 2];
}

std::optional<double> Benchmark::saving() const {
  const Point *P = headline();
  if (!P || verdict() != Verdict::Confirmed)
    return std::nullopt;
  double Samples =
      double(Planned.Iterations.value_or(P->Pieces)) / double(P->Pieces);
  return std::max(P->saving(), 0.0) * Samples;
}

bool Entry::isConfirmed() const {
  return Traced ? Traced->Status == TraceVerdict::Confirmed
                : Timed.verdict() == Verdict::Confirmed;
}

std::optional<double> Entry::secondsLost() const {
  return Traced ? projectSaving(*this) : Timed.saving();
}

void Report::rank() {
  auto Key = [](const Entry &E) {
    int Group = E.Traced ? int(E.Traced->Status) : int(E.Timed.verdict());
    return std::tuple(Group, E.Timed.Measured.Tallies.empty(),
                      -E.secondsLost().value_or(0),
                      E.Traced ? -E.Traced->Seconds : 0, E.Subject.Where.File,
                      E.Subject.Where.Line, E.Subject.Check);
  };
  std::ranges::sort(Entries, {}, Key);
}

bool Report::isNotable(const Entry &E) const {
  return !E.Traced || E.Traced->Status == TraceVerdict::NotJudged ||
         E.Traced->Seconds >= NotableShare * Run->Recorded.Seconds;
}

const Entry *Report::measuredLike(const Entry &E) const {
  auto First = std::ranges::find_if(Entries, [&](const Entry &Other) {
    return &Other == &E || Other.Timed.Planned.Run == E.Timed.Planned.Run;
  });
  return E.Timed.Planned.Run && First != Entries.end() && &*First != &E
             ? &*First
             : nullptr;
}

int Report::exitStatus() const {
  if (!Problems.empty())
    return 2;
  return std::ranges::any_of(Entries, &Entry::isConfirmed) ? 1 : 0;
}
