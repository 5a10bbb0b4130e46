// Finds the headers of installed libraries that the compiler does not find by
// itself.

#ifndef XFER_DRIVER_GUESS_INSTALLED_H
#define XFER_DRIVER_GUESS_INSTALLED_H

#include "driver/io/Files.h"
#include <vector>

namespace xfer::driver {

/// The flags for the library that \p Header belongs to, or none. It is sought
/// in the active Python and conda environments, in one at \p Root, and in the
/// system. No program is run.
std::vector<std::string> flagsOfInstalled(FileSystem &FS, llvm::StringRef Root,
                                          llvm::StringRef Header);

} // namespace xfer::driver

#endif // XFER_DRIVER_GUESS_INSTALLED_H
