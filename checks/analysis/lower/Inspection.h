// Lowers the calls that ask CUDA what kind of memory a pointer leads to.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_INSPECTION_H
#define XFER_CHECKS_ANALYSIS_LOWER_INSPECTION_H

#include "checks/analysis/lower/LoweringPart.h"

namespace xfer::lower {

/// \p Attribute is the one that the driver is asked for, or none for the
/// runtime's struct of them all. Returns the status of the call.
Operand lowerInspection(FunctionLowering &F, Located Answer, Operand Pointer,
                        Operand Attribute);

} // namespace xfer::lower

#endif
