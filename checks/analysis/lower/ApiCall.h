// Lowers a call by its row of the API table.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_APICALL_H
#define XFER_CHECKS_ANALYSIS_LOWER_APICALL_H

#include "checks/analysis/ir/ApiTable.h"
#include "checks/analysis/lower/LoweringPart.h"

namespace xfer::lower {

/// Returns the value of the call.
Operand lowerApiCall(FunctionLowering &F, const ir::Api &Row,
                     const CallSite &Site);

} // namespace xfer::lower

#endif
