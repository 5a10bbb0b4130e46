// Coroutines. One that never suspends is a plain function. To its caller, any
// other is unknown code, since the rest of it may run at any later time.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_COROUTINES_H
#define XFER_CHECKS_ANALYSIS_LOWER_COROUTINES_H

#include "checks/analysis/lower/LoweringPart.h"
#include "clang/AST/StmtCXX.h"

namespace xfer::lower {

/// \p Body lowers the statements, up to where `co_return` leads.
void lowerCoroutine(FunctionLowering &F, const clang::FunctionDecl &Function,
                    const clang::CoroutineBodyStmt &Coroutine,
                    Builder::Code Body);

/// Lowers `co_await` or `co_yield`.
Operand lowerSuspension(FunctionLowering &F,
                        const clang::CoroutineSuspendExpr &Suspension,
                        Operand Into);

} // namespace xfer::lower

#endif
