// Holds a trace against an earlier one of the same program.

#ifndef XFER_VERIFY_TRACE_COMPARISON_H
#define XFER_VERIFY_TRACE_COMPARISON_H

#include "runtime-verify/trace/Trace.h"

namespace xfer {

/// The calls of one kind from one function. Lines are not told apart, since an
/// edit moves them.
struct Change {
  std::string Function;
  CallKind Kind;
  Totals Before{}, After{};

  /// Negative where time was saved.
  double seconds() const;
};

struct Comparison {
  double SecondsBefore = 0;
  /// Those that take a notable share of either run, the best first.
  std::vector<Change> Changes;
};

Comparison compare(const Trace &Before, const Trace &After);

} // namespace xfer

#endif
