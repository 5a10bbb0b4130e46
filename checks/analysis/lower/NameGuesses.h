// Guesses from the name of a function about which nothing else is known. A
// guess may hide a warning or refuse a fix, and must never cause either.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_NAMEGUESSES_H
#define XFER_CHECKS_ANALYSIS_LOWER_NAMEGUESSES_H

#include "checks/analysis/ir/Module.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace xfer::lower {

/// Whether a word of \p Name, in snake case or camel case, starts with one of
/// \p Stems.
bool hasWord(llvm::StringRef Name, llvm::ArrayRef<llvm::StringRef> Stems);

/// What the function of this qualified name may do. It waits or registers only
/// if it \p MayWrapCuda.
ir::Behavior guessBehavior(llvm::StringRef Name, bool MayWrapCuda);

/// Whether a library function may keep, release or remap a buffer that it is
/// given.
bool mayRetainBuffer(llvm::StringRef Name);

/// Whether a library function of this name reads a clock or opens a file.
ir::Mark guessPurpose(llvm::StringRef Name);

} // namespace xfer::lower

#endif
