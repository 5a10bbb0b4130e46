// Kernel launches, and the arguments that a kernel gets.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_LAUNCHES_H
#define XFER_CHECKS_ANALYSIS_LOWER_LAUNCHES_H

#include "checks/analysis/lower/LoweringPart.h"

namespace xfer::lower {

void lowerLaunch(FunctionLowering &F, const clang::CUDAKernelCallExpr &Launch);

/// The operand of a launch for the argument \p Written, which was evaluated to
/// \p Value.
Operand kernelArgument(FunctionLowering &F, const clang::Expr &Written,
                       Operand Value);

} // namespace xfer::lower

#endif
