// Joins a trace with the findings: which of them ran, what they cost, and what
// else was costly.

#ifndef XFER_VERIFY_TRACE_ATTRIBUTION_H
#define XFER_VERIFY_TRACE_ATTRIBUTION_H

#include "runtime-verify/trace/Hotspots.h"

namespace xfer {

/// It points into its trace.
struct Attribution {
  /// One for each finding.
  std::vector<Observation> Observations;
  std::vector<Hotspot> Unflagged;
  /// Calls whose stack holds no line of the user's code.
  uint64_t CallsWithoutLines = 0;
  /// Whether that is so for all calls.
  bool LacksDebugInfo = false;
};

Attribution attribute(const FindingsFile &Input, const Trace &Run);

} // namespace xfer

#endif
