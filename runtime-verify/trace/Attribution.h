// Joins a trace with the findings: which of them ran, what they cost, and what
// else was costly.

#ifndef XFER_VERIFY_TRACE_ATTRIBUTION_H
#define XFER_VERIFY_TRACE_ATTRIBUTION_H

#include "runtime-verify/plan/Findings.h"
#include "runtime-verify/trace/Trace.h"

namespace xfer {

enum class TraceVerdict { Confirmed, Refuted, NotReached, NotJudged };

constexpr auto words(TraceVerdict) {
  return std::array{"confirmed", "refuted", "not reached", "not judged"};
}

/// The time that calls cost: in the calls and their releases, or on the device
/// if that is longer.
double secondsOf(const Totals &Sum);
/// What was allocated, registered or transferred.
inline uint64_t bytesOf(const Totals &Sum) {
  return Sum.Bytes + Sum.transfers().Bytes;
}

struct Observation {
  TraceVerdict Status = TraceVerdict::NotReached;
  std::string Reason;
  Totals Sum{};
  /// For a confirmed finding: its own parameters, corrected by the run. The
  /// size is the mean, and the iterations are all that the run made.
  Parameters Seen;
};

struct UnflaggedSite {
  /// The innermost frame of the user's own code.
  Frame Where;
  std::string Call;
  Totals Sum{};
};

struct Attribution {
  /// One for each finding.
  std::vector<Observation> Observations;
  /// Those that take 1% of the run or more, the costliest first.
  std::vector<UnflaggedSite> Unflagged;
  /// Calls whose stack holds no line of the user's code.
  uint64_t CallsWithoutLines = 0;
  /// Whether that is so for all calls.
  bool LacksDebugInfo = false;
};

Attribution attribute(const FindingsFile &Input, const Trace &Run);

} // namespace xfer

#endif
