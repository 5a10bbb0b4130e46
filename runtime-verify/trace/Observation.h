// What some calls of a trace cost, and whether they bear out a check.

#ifndef XFER_VERIFY_TRACE_OBSERVATION_H
#define XFER_VERIFY_TRACE_OBSERVATION_H

#include "runtime-verify/plan/Findings.h"
#include "runtime-verify/plan/Patterns.h"
#include "runtime-verify/trace/Trace.h"

namespace xfer {

enum class TraceVerdict { Confirmed, Refuted, NotReached, NotJudged };

constexpr auto words(TraceVerdict) {
  return std::array{"confirmed", "refuted", "not reached", "not judged"};
}

/// What takes a smaller share of a run is not worth anyone's time.
constexpr double NotableShare = 0.005;
constexpr const char *NotablePercent = "0.5%";

/// The time that calls cost: in the calls and their releases, or on the device
/// if that is longer.
double secondsOf(const Totals &Sum);
/// The same without their wait for earlier kernels.
double ownSecondsOf(const Totals &Sum);

/// What was allocated, registered or transferred.
inline uint64_t bytesOf(const Totals &Sum) {
  return Sum.Bytes + Sum.transfers().Bytes;
}

using SiteList = std::vector<const Site *>;

struct Observation {
  TraceVerdict Status = TraceVerdict::NotReached;
  std::string Reason;
  Totals Sum{};
  /// For a confirmed finding: its own parameters, corrected by the run. The
  /// size is the mean, and the iterations are all that the run made.
  Parameters Seen;
  /// Those that `Sum` adds up.
  SiteList Sites;
  /// The time that the check is about.
  double Seconds = 0;

  /// The size of all the host buffers that the copies used.
  uint64_t hostBytes() const;
  /// Whether they use each byte of those more than twice. Less does not repay
  /// pinning, and the linter advises against it.
  bool reusesBuffers() const { return bytesOf(Sum) > 2 * hostBytes(); }
};

/// Whether the calls of \p S are of the kind that the check is about.
bool isRelevant(Check Id, const Site &S);

Observation observe(Check Id, const Parameters &Given, const SiteList &Sites);

} // namespace xfer

#endif
