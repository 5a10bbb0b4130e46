// Holds one row of the API table against one declaration of its function.

#ifndef XFER_TEST_ANALYSIS_UNIT_ROWCHECKER_H
#define XFER_TEST_ANALYSIS_UNIT_ROWCHECKER_H

#include "checks/analysis/ir/ApiTable.h"
#include "test/analysis/unit/Headers.h"

namespace xfer::test {

/// One line for each way in which \p Row does not fit the declarations of
/// \p Name. It is empty if the row is right.
std::string problemsOf(llvm::StringRef Name, const ir::Api &Row,
                       const Headers &Toolkit);

} // namespace xfer::test

#endif
