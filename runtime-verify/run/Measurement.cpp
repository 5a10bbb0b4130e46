// Parses and compares timings.

#include "runtime-verify/run/Measurement.h"
#include "runtime-verify/io/Text.h"
#include <charconv>
#include <utility>

using namespace xfer;

Outcome xfer::compare(const Estimate &Candidate, const Estimate &Baseline) {
  auto Beats = [](const Estimate &Fast, const Estimate &Slow) {
    return Fast.High < Slow.Low &&
           Slow.Median - Fast.Median >= std::max(0.1 * Slow.Median, 2e-6);
  };
  if (Beats(Candidate, Baseline))
    return Outcome::Faster;
  return Beats(Baseline, Candidate) ? Outcome::Slower : Outcome::Same;
}

const Form *Point::find(std::string_view Name) const {
  for (const Form &F : Forms)
    if (F.Name == Name)
      return &F;
  return nullptr;
}

const Form *Point::advised() const {
  for (const Form &F : Forms)
    if (F.Against == flagged().Name)
      return &F;
  return nullptr;
}

double Point::saving() const {
  const Form *Remedy = advised();
  return Remedy ? flagged().total().Median - Remedy->total().Median : 0;
}

bool Point::stalls() const {
  auto Waits = [](const Form &F) {
    // Half of the kernel that patterns/async-pageable.cu queues.
    constexpr double LongWait = 1e-3;
    return std::any_of(F.Metrics.begin(), F.Metrics.end(), [](const Metric &M) {
      return M.Name == "call behind kernel" && M.Time.Median > LongWait;
    });
  };
  return advised() && Waits(flagged()) && !Waits(*advised());
}

std::optional<Outcome> Point::outcome() const {
  if (!advised())
    return std::nullopt;
  return stalls() ? Outcome::Faster
                  : compare(advised()->total(), flagged().total());
}

template <typename T> static bool parse(const std::string &Text, T &Value) {
  const char *End = Text.data() + Text.size();
  auto [Stop, Code] = std::from_chars(Text.data(), End, Value);
  return Code == std::errc() && Stop == End;
}

static bool isComplete(const Point &P) {
  auto IsSound = [&](const Form &F) {
    return !F.Metrics.empty() && F.total().Median > 0 &&
           F.Metrics.size() == P.flagged().Metrics.size() &&
           (F.Against.empty() || P.find(F.Against));
  };
  return P.Bytes && P.Pieces && !P.Forms.empty() &&
         std::all_of(P.Forms.begin(), P.Forms.end(), IsSound);
}

static bool parseTally(const std::vector<std::string> &Field,
                       std::vector<Tally> &Done) {
  Tally T;
  if (!parse(Field[1], T.Bytes) || !parse(Field[2], T.Tries) ||
      !parse(Field[3], T.Flagged.Idle) ||
      !parse(Field[4], T.Flagged.BehindKernel) ||
      !parse(Field[5], T.Ordered.Idle) ||
      !parse(Field[6], T.Ordered.BehindKernel))
    return false;
  Done.push_back(T);
  return true;
}

static bool parseRecord(const std::string &Line, Point &Open,
                        Measurement &Done) {
  std::vector<std::string> Field = split(Line, '\t');
  Field.resize(7);
  if (Field[0] == "race")
    return parseTally(Field, Done.Tallies);
  if (Field[0] == "size") {
    Open = {.Title = Field[4]};
    return parse(Field[1], Open.Bytes) && parse(Field[2], Open.Pieces) &&
           parse(Field[3], Open.BytesMoved);
  }
  if (Field[0] == "time" && !Open.Forms.empty()) {
    Open.Forms.back().Metrics.push_back({Field[1]});
    Estimate &Time = Open.Forms.back().Metrics.back().Time;
    return parse(Field[2], Time.Median) && parse(Field[3], Time.Low) &&
           parse(Field[4], Time.High) && parse(Field[5], Time.Confidence) &&
           parse(Field[6], Time.Samples);
  }
  if (Field[0] == "form")
    Open.Forms.push_back({Field[1], Field[2]});
  else if (Field[0] == "skip")
    Open.Skipped.push_back(Field[1]);
  else if (Field[0] == "end" && isComplete(Open))
    Done.Points.push_back(std::exchange(Open, {}));
  else
    return false;
  return true;
}

Measurement xfer::parseMeasurement(std::string_view Output) {
  Measurement Result;
  Point Open;
  for (const std::string &Line : split(Output, '\n')) {
    if (!parseRecord(Line, Open, Result)) {
      Result.Failure = "the pattern program printed '" + Line + "'";
      break;
    }
  }
  for (const Tally &T : Result.Tallies)
    if (T.Ordered.total())
      Result.Failure =
          "the ordered pair read stale data too, which CUDA rules out";
  return Result;
}

std::vector<Range> xfer::findRanges(const std::vector<Point> &Sweep) {
  std::vector<Range> Ranges;
  if (Sweep.empty())
    return Ranges;
  for (const Form &Remedy : Sweep.front().Forms) {
    for (const Point &P : Sweep) {
      const Form *Candidate = P.find(Remedy.Name);
      const Form *Baseline = P.find(Remedy.Against);
      if (!Candidate || !Baseline)
        continue;
      Outcome Result = compare(Candidate->total(), Baseline->total());
      if (Ranges.empty() || Ranges.back().Remedy != Remedy.Name ||
          Ranges.back().Result != Result)
        Ranges.push_back({Remedy.Name, Remedy.Against, Result, P.Bytes});
      Ranges.back().ToBytes = P.Bytes;
    }
  }
  return Ranges;
}
