// What is known only when xfer-tidy is built. BuildInfo.cmake defines it.

#ifndef XFER_DRIVER_VERSION_BUILDINFO_H
#define XFER_DRIVER_VERSION_BUILDINFO_H

#include "llvm/ADT/StringRef.h"

namespace xfer::driver::build {

extern const llvm::StringLiteral Version;

/// Where the Clang that is linked in was installed. The program need not exist.
extern const llvm::StringLiteral ClangProgram, ClangResourceDir;

/// Digests of the sources that decide what a precompiled header holds, what IR
/// a file has, what is found in it, and how that is fixed. A change to one
/// stage keeps what the cache holds of those before it.
extern const llvm::StringLiteral ParserDigest, LoweringDigest, AnalysisDigest,
    FixDigest;

} // namespace xfer::driver::build

#endif
