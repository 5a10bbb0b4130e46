// Starting a thread and running code once, for the models of other libraries.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_MODELS_THREADS_H
#define XFER_CHECKS_ANALYSIS_LOWER_MODELS_THREADS_H

#include "checks/analysis/lower/LoweringPart.h"

namespace xfer::lower {

/// Whether constructing a \p Class from these arguments starts a thread.
bool startsThread(clang::QualType Class, Arguments Given);
/// Runs a new thread where it starts. \p Given are its callable and arguments.
void startThread(FunctionLowering &F, Arguments Given);
/// Runs the callable and arguments \p Given unless the `int` at \p Flag is set,
/// and sets it.
void runOnce(FunctionLowering &F, Operand Flag, Arguments Given);

} // namespace xfer::lower

#endif
