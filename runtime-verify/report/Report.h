// The results of a run, and the verdicts that follow from them.

#ifndef XFER_VERIFY_REPORT_REPORT_H
#define XFER_VERIFY_REPORT_REPORT_H

#include "runtime-verify/plan/Plan.h"
#include "runtime-verify/run/Measurement.h"
#include "runtime-verify/trace/Attribution.h"
#include "runtime-verify/trace/Comparison.h"

namespace xfer {

enum class Verdict {
  Confirmed,
  /// Of a race, which may happen all the same.
  NotSeen,
  NoDifference,
  RemedySlower,
  NotMeasured,
  NothingToTime
};

constexpr auto words(Verdict) {
  return std::array{"confirmed",          "not seen here",
                    "no difference here", "remedy is slower here",
                    "not measured",       "nothing to time"};
}

Verdict verdictAt(const Point &P);

/// A plan and its measurement.
struct Benchmark {
  Plan Planned;
  Measurement Measured;

  /// A sweep is confirmed if any of its points is.
  Verdict verdict() const;
  /// Why nothing was measured, or what a race that was not seen means.
  std::string reason() const;
  /// The point that stands for all: the middle one of those with the verdict.
  const Point *headline() const;
  /// What the remedy saves at the headline: over all iterations if their number
  /// is known, else in one sample.
  std::optional<double> saving() const;
};

struct Entry {
  Finding Subject;
  Benchmark Timed;
  /// Present if the program was traced.
  std::optional<Observation> Traced;

  /// Registers one buffer, where the remedy of a traced entry is to pin.
  Benchmark Pinning;
  /// False if it stands for a line that only the trace has found.
  bool IsFlagged = true;

  bool isConfirmed() const;
  /// For a traced entry this is a projection.
  std::optional<double> secondsLost() const;
};

struct TracedRun {
  Trace Recorded;
  Attribution Attributed;
  std::optional<Comparison> Against;
  bool IsProjected = false;
};

struct Report {
  bool IsProfile = false;
  /// Absent if nothing had to be measured.
  std::optional<Machine> Host;
  /// What the findings' file names are relative to.
  std::string Directory;
  std::vector<Entry> Entries;
  /// One for each of the run's unflagged lines.
  std::vector<Entry> Unflagged;
  std::vector<Benchmark> Curves;
  std::optional<TracedRun> Run;
  /// Reasons not to trust the report.
  std::vector<std::string> Problems;

  /// Puts races that happened first, then the entries that lose most time.
  void rank();
  /// False for what a trace shows to take too little of the run.
  bool isNotable(const Entry &E) const;
  /// The first entry before \p E that was measured in the very same way.
  const Entry *measuredLike(const Entry &E) const;
  int exitStatus() const;
};

std::string renderText(const Report &R);
std::string renderJson(const Report &R);
std::string renderHtml(const Report &R);

} // namespace xfer

#endif
