// Which back end Thrust's device is.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_MODELS_THRUSTSYSTEM_H
#define XFER_CHECKS_ANALYSIS_LOWER_MODELS_THRUSTSYSTEM_H

#include "clang/AST/DeclBase.h"

namespace xfer::lower {

/// Whether it is CUDA in the translation unit of \p D. With OpenMP, TBB or
/// plain C++, the memory of the device is the host's.
bool thrustUsesCuda(const clang::Decl &D);

} // namespace xfer::lower

#endif
