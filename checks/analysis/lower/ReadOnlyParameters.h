// Which of a kernel's pointer parameters it is sure never to write through.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_READONLYPARAMETERS_H
#define XFER_CHECKS_ANALYSIS_LOWER_READONLYPARAMETERS_H

#include "clang/AST/Decl.h"
#include <vector>

namespace xfer::lower {

/// \p Kernel may be a template as it is written. A pointer to `const` counts
/// unless the body casts that away.
std::vector<uint32_t> readOnlyParameters(const clang::FunctionDecl &Kernel);

} // namespace xfer::lower

#endif // XFER_CHECKS_ANALYSIS_LOWER_READONLYPARAMETERS_H
