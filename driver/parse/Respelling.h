// Rewrites, at the same length, text that nvcc accepts and Clang does not.

#ifndef XFER_DRIVER_PARSE_RESPELLING_H
#define XFER_DRIVER_PARSE_RESPELLING_H

#include "llvm/ADT/StringRef.h"
#include <optional>
#include <string>

namespace xfer::driver {

/// Closes the gaps in `<< <` and `>> >`, and turns braced dimensions into comma
/// expressions, whose values nothing reads. All else keeps its line and column.
/// None if there is nothing to do. A null character must follow \p Text.
std::optional<std::string> respellLaunches(llvm::StringRef Text);

/// Parts a string from a macro such as `__global__` or `__FILE__` right behind
/// it, which Clang would take for the suffix of a user-defined literal. The
/// space is taken from behind `extern`, or else from the contents, which
/// nothing reads.
std::optional<std::string> respellSuffixes(llvm::StringRef Text);

} // namespace xfer::driver

#endif
