// The words for coverage that the output formats share.

#ifndef XFER_DRIVER_REPORT_COVERAGE_H
#define XFER_DRIVER_REPORT_COVERAGE_H

#include "checks/Coverage.h"
#include "llvm/ADT/StringRef.h"

namespace xfer::driver {

/// `transfer`, `allocation` or `wait`.
llvm::StringRef spelling(CoveredCall::Kind Is);
/// `judged`, `partly-judged`, `unknown` or `unreached`.
llvm::StringRef spelling(CoveredCall::Status Seen);

struct Remark {
  Place Where;
  /// That of a call, or `cut`.
  llvm::StringRef Status;
  std::string Text;
};

/// A sentence for each call and each cut, ordered by place.
std::vector<Remark> remarksOn(const Coverage &Seen);

} // namespace xfer::driver

#endif
