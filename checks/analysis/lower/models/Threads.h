// Starting a thread, for the models that construct a std::thread in place.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_MODELS_THREADS_H
#define XFER_CHECKS_ANALYSIS_LOWER_MODELS_THREADS_H

#include "checks/analysis/lower/LoweringPart.h"

namespace xfer::lower {

/// Whether constructing a \p Class from these arguments starts a thread.
bool startsThread(clang::QualType Class, Arguments Given);
/// Runs a new thread where it starts. \p Given are its callable and arguments.
void startThread(FunctionLowering &F, Arguments Given);

} // namespace xfer::lower

#endif
