// Narrows a run's findings to named files, changed lines, or those not in a
// baseline.

#ifndef XFER_DRIVER_SCOPE_SCOPE_H
#define XFER_DRIVER_SCOPE_SCOPE_H

#include "driver/session/Session.h"

namespace xfer::driver {

struct Scope {
  /// Analyse all of the database, but report only on the named files.
  bool WholeProgram = false;
  /// A file of accepted findings, which are not reported.
  std::string Baseline;
  /// A revision of git.
  std::string ChangedSince;
};

/// As `Session::lint`, less the findings that lie outside \p Limits.
llvm::Expected<Report> lintInScope(Session &Run,
                                   llvm::ArrayRef<std::string> Paths,
                                   const Scope &Limits);

} // namespace xfer::driver

#endif
