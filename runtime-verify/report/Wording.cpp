// Puts results into tables and sentences.

#include "runtime-verify/report/Wording.h"
#include "runtime-verify/io/Text.h"

using namespace xfer;

static std::string orUnknown(const std::string &Text) {
  return Text.empty() ? "unknown" : Text;
}

static std::string describeLink(const Machine &M) {
  if (!M.LinkWidth)
    return "unknown";
  std::string Text = "generation " + std::to_string(M.LinkGeneration) + ", x" +
                     std::to_string(M.LinkWidth);
  if (M.LinkWidth < M.CardWidth)
    Text += "; NARROWER than the card's x" + std::to_string(M.CardWidth) +
            ", which alone makes large copies up to " +
            std::to_string(M.CardWidth / M.LinkWidth) + " times slower";
  if (M.LinkGeneration < M.CardGeneration)
    Text +=
        "; the card supports generation " + std::to_string(M.CardGeneration);
  return Text;
}

Table xfer::machineTable(const Machine &M) {
  Table T{"ll"};
  for (size_t I = 0; I < M.Gpus.size(); ++I)
    T.Rows.push_back({"GPU " + std::to_string(I), M.Gpus[I]});
  T.Rows.push_back(
      {"driver", orUnknown(M.Driver) + ", CUDA " + orUnknown(M.Cuda)});
  T.Rows.push_back({"PCIe", describeLink(M)});
  T.Rows.push_back({"huge pages", orUnknown(M.HugePages)});
  T.Rows.push_back(
      {"coherent pageable access", M.CoherentPageable ? "yes" : "no"});
  return T;
}

std::string xfer::placeOf(const Entry &E) {
  const Place &Where = E.Subject.Where;
  return Where.File.empty() ? "(pattern)"
         : Where.Line       ? Where.str()
                            : Where.File;
}

static std::string withReason(const std::string &Status,
                              const std::string &Reason) {
  return Reason.empty() ? Status : Status + ": " + Reason;
}

std::string xfer::statusOf(const Benchmark &B) {
  return withReason(toWord(B.verdict()), B.reason());
}

std::string xfer::statusOf(const Entry &E) {
  return E.Traced ? withReason(toWord(E.Traced->Status), E.Traced->Reason)
                  : statusOf(E.Timed);
}

std::string xfer::formatLoss(const Entry &E) {
  std::optional<double> Lost = E.secondsLost();
  if (Lost == 0)
    return "none";
  return Lost ? formatSeconds(*Lost) : "-";
}

/// What the time lost was counted over.
static std::string basisOf(const Benchmark &B) {
  const Point *P = B.headline();
  if (!P)
    return "-";
  return std::to_string(B.Planned.Iterations.value_or(P->Pieces)) + " × " +
         formatBytes(P->Bytes) + (B.Planned.IsSweep ? " (sweep)" : "");
}

Table xfer::rankingTable(const Report &R) {
  Table T{"llrrl", {"place", "check", "time lost", "over", "verdict"}};
  for (const Entry &E : R.Entries)
    T.Rows.push_back({placeOf(E), E.Subject.Check, formatLoss(E),
                      basisOf(E.Timed), statusOf(E)});
  return T;
}

static std::string formatInterval(const Estimate &Time) {
  std::string Text =
      formatSeconds(Time.Low) + " to " + formatSeconds(Time.High);
  if (Time.Confidence < 0.95)
    Text += " (" + std::to_string(int(Time.Confidence * 100)) + "%)";
  return Text;
}

static std::string describeGain(const Form &F, const Point &P) {
  const Form *Baseline = P.find(F.Against);
  if (!Baseline)
    return &F == &P.flagged() ? "as flagged" : "";
  Outcome Result = compare(F.total(), Baseline->total());
  double Ratio = Baseline->total().Median / F.total().Median;
  std::string Text = toWord(Result);
  if (Result != Outcome::Same)
    Text = formatNumber(std::max(Ratio, 1 / Ratio)) + "× " + Text;
  if (Baseline != &P.flagged())
    Text += (Result == Outcome::Same ? " from '" : " than '") + F.Against + "'";
  return Text;
}

Table xfer::pointTable(const Point &P) {
  Table T{"", {"form", "median", "95% interval", "samples"}};
  if (P.BytesMoved)
    T.Heading.emplace_back("GB/s");
  for (const Metric &M : std::span(P.flagged().Metrics).subspan(1))
    T.Heading.push_back(M.Name);
  T.Alignment = "l" + std::string(T.Heading.size() - 1, 'r') + "l";
  T.Heading.emplace_back();

  for (const Form &F : P.Forms) {
    Row Cells{F.Name, formatSeconds(F.total().Median),
              formatInterval(F.total()), std::to_string(F.total().Samples)};
    if (P.BytesMoved)
      Cells.push_back(formatNumber(P.bandwidth(F)));
    for (const Metric &M : std::span(F.Metrics).subspan(1))
      Cells.push_back(formatSeconds(M.Time.Median));
    Cells.push_back(describeGain(F, P));
    T.Rows.push_back(std::move(Cells));
  }
  return T;
}

Table xfer::raceTable(const std::vector<Tally> &Tallies) {
  std::string Behind =
      "behind a " + formatSeconds(RaceKernelSeconds) + " kernel";
  Table T{"rlrrr", {"size", "pair", "tries", "stale", "stale " + Behind}};
  for (const Tally &At : Tallies)
    for (auto [Name, Stale] : {std::pair("as flagged", At.Flagged),
                               std::pair("ordered by an event", At.Ordered)})
      T.Rows.push_back({formatBytes(At.Bytes), Name, std::to_string(At.Tries),
                        std::to_string(Stale.Idle),
                        std::to_string(Stale.BehindKernel)});
  return T;
}

static std::string sizeOf(const Point &P) {
  return (P.Pieces > 1 ? std::to_string(P.Pieces) + " × " : "") +
         formatBytes(P.Bytes);
}

Table xfer::sweepTable(const std::vector<Point> &Sweep) {
  Table T{"", {"size"}};
  for (const Point &P : Sweep) {
    Row Cells{sizeOf(P)};
    for (const Form &Column : Sweep.front().Forms) {
      const Form *F = P.find(Column.Name);
      Cells.push_back(F ? formatSeconds(F->total().Median) : "-");
      if (T.Rows.empty())
        T.Heading.push_back(Column.Name);
    }
    T.Rows.push_back(std::move(Cells));
  }
  T.Alignment.assign(T.Heading.size(), 'r');
  return T;
}

std::string xfer::titleOf(const Point &P) {
  return P.Title.empty() ? sizeOf(P) : P.Title + ", " + sizeOf(P);
}

std::string xfer::titleOf(const Benchmark &Curve) {
  const Experiment &E = *Curve.Planned.Run;
  const std::vector<Point> &Points = Curve.Measured.Points;
  std::string Title = toWord(E.Id);
  if (!Points.empty() && !Points.front().Title.empty())
    Title = Curve.Planned.WhyUnmeasurable.empty()
                ? Title + ", " + Points.front().Title
                : Points.front().Title;
  return Title + " (" + E.describe() + ")";
}

static std::string describeSaving(const Entry &E) {
  std::string Text = "'" + E.Timed.headline()->advised()->Name + "' saves " +
                     formatLoss(E) + " over " + basisOf(E.Timed);
  return E.Timed.Planned.Iterations
             ? Text
             : Text + "; how often the line runs is not known";
}

static const char *describeStale(Hazard Risk) {
  switch (Risk) {
  case Hazard::ReadAfterWrite:
    return "the second operation read bytes that the first had yet to write";
  case Hazard::WriteAfterRead:
    return "the first operation read bytes that the second had overwritten";
  case Hazard::WriteAfterWrite:
    return "the first operation's bytes replaced those of the second";
  }
  return "";
}

static std::vector<std::string> describeRace(const Benchmark &B) {
  unsigned Tries = 0, Flagged = 0, Ordered = 0;
  for (const Tally &T : B.Measured.Tallies) {
    Tries += 2 * T.Tries;
    Flagged += T.Flagged.total();
    Ordered += T.Ordered.total();
  }
  std::vector<std::string> Lines{
      std::to_string(Flagged) + " of " + std::to_string(Tries) +
          " tries read stale data as flagged, and " + std::to_string(Ordered) +
          " when ordered",
      std::string("stale means that ") +
          describeStale(*B.Planned.Run->Unordered->hazard())};
  if (!Flagged)
    Lines.emplace_back("this is no evidence that the code is right: another "
                       "size, load, driver or GPU changes the timing");
  return Lines;
}

std::vector<std::string> xfer::explain(const Entry &E) {
  std::vector<std::string> Lines;
  const Benchmark &B = E.Timed;
  if (!B.Measured.Tallies.empty())
    Lines = describeRace(B);
  if (!E.Traced && E.secondsLost())
    Lines.push_back(describeSaving(E));
  if (const Point *P = B.headline(); P && P->stalls())
    Lines.emplace_back("the flagged call also waits for the kernel in front of "
                       "it on its stream; the remedy does not");
  if (!B.Measured.Points.empty() || !B.Measured.Tallies.empty())
    Lines.push_back("measured with: " + B.Planned.Run->describe());
  Lines.insert(Lines.end(), B.Planned.Remarks.begin(), B.Planned.Remarks.end());
  return Lines;
}

std::vector<std::string> xfer::describeCrossovers(const Benchmark &Curve) {
  std::vector<std::string> Lines;
  std::string Remedy;
  for (const Range &R : findRanges(Curve.Measured.Points)) {
    if (R.Remedy != Remedy)
      Lines.push_back("'" + R.Remedy + "' against '" + R.Against + "': ");
    else
      Lines.back() += "; ";
    Remedy = R.Remedy;
    Lines.back() += toWord(R.Result);
    Lines.back() += R.FromBytes == R.ToBytes
                        ? " at " + formatBytes(R.FromBytes)
                        : " from " + formatBytes(R.FromBytes) + " to " +
                              formatBytes(R.ToBytes);
  }
  return Lines;
}
