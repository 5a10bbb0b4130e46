// Picks checks by a list of globs, as clang-tidy does.

#ifndef XFER_DRIVER_CONFIG_CHECKFILTER_H
#define XFER_DRIVER_CONFIG_CHECKFILTER_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <optional>

namespace xfer {
struct Check;

namespace driver {

/// The verdict of the last of the comma-separated \p Globs that matches
/// \p Name: false if it starts with `-`. None if none matches.
std::optional<bool> matchGlobs(llvm::StringRef Globs, llvm::StringRef Name);

/// Whether any of \p Globs matches \p Name. As in clang-tidy's NOLINT comments,
/// those that start with `-` count for nothing.
bool matchesAnyGlob(llvm::StringRef Globs, llvm::StringRef Name);

/// Refuses a glob that matches no check, which is most likely misspelt.
llvm::Error validateCheckGlobs(llvm::StringRef Globs);

llvm::Expected<const Check &> findCheck(llvm::StringRef Name);

} // namespace driver
} // namespace xfer

#endif
