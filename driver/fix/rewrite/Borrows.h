// Follows a host buffer from the variable that owns it to all that is done with
// it, to prove that nothing else keeps, releases or races on it.

#ifndef XFER_DRIVER_FIX_REWRITE_BORROWS_H
#define XFER_DRIVER_FIX_REWRITE_BORROWS_H

#include "driver/fix/rewrite/Editor.h"
#include "llvm/ADT/MapVector.h"

namespace xfer::rewrite {

enum class Borrow { Read, Write, AsyncUpload, AsyncDownload, Release };

/// By the access or the call.
using Borrows = llvm::MapVector<const clang::Stmt *, Borrow>;

/// All uses of the buffer that \p Store, and nothing else, puts in \p Owner. An
/// error if one of them may keep the buffer or cannot be seen.
llvm::Expected<Borrows> findBorrows(const Syntax &Code, Editor &Text,
                                    const clang::ValueDecl &Owner,
                                    const clang::Expr &Store);

/// A use of the buffer that may come after one of its async copies with no wait
/// between them, or that copy if the way from it cannot be followed.
const clang::Stmt *findRace(const Syntax &Code, const Borrows &Uses);

} // namespace xfer::rewrite

#endif
