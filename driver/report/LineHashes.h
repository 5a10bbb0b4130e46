// The `primaryLocationLineHash` of SARIF, by which GitHub follows an alert.

#ifndef XFER_DRIVER_REPORT_LINEHASHES_H
#define XFER_DRIVER_REPORT_LINEHASHES_H

#include "llvm/ADT/StringRef.h"
#include <string>
#include <vector>

namespace xfer::driver {

/// One for each line of \p Text. They are those that GitHub's upload action
/// computes, since it warns of any other.
std::vector<std::string> lineHashes(llvm::StringRef Text);

} // namespace xfer::driver

#endif
