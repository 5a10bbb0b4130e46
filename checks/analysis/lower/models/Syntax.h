// What models read from the syntax of an argument, without evaluating it.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_MODELS_SYNTAX_H
#define XFER_CHECKS_ANALYSIS_LOWER_MODELS_SYNTAX_H

#include "clang/AST/Expr.h"

namespace xfer::lower {

/// \p E without the conversions, temporaries and default arguments around it.
const clang::Expr *unwrapped(const clang::Expr *E);

/// The initialiser of the constant or the local variable that \p E names, if
/// nothing else is assigned to it, or null.
const clang::Expr *onlyValueOf(const clang::Expr *E);

} // namespace xfer::lower

#endif // XFER_CHECKS_ANALYSIS_LOWER_MODELS_SYNTAX_H
