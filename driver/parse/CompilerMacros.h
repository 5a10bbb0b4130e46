// Shows the project's code the macros of GCC, and system headers those of
// Clang.

#ifndef XFER_DRIVER_PARSE_COMPILERMACROS_H
#define XFER_DRIVER_PARSE_COMPILERMACROS_H

#include "driver/command/Command.h"

namespace clang {
class CompilerInstance;
} // namespace clang

namespace xfer::driver {

/// The project tests these macros to learn what builds it. System headers test
/// them to pick extensions, which must be ones that Clang has. Nothing is done
/// if no GCC is known. \p WereRead is set if the project's code reads one of
/// them.
void showGccToProject(clang::CompilerInstance &Compiler, const Command &Job,
                      bool &WereRead);

} // namespace xfer::driver

#endif
