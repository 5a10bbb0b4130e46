// What a call does, as far as a rewrite must know: whether it queues work for
// the device or waits for it, and which of the user's code it runs.

#ifndef XFER_DRIVER_FIX_REWRITE_CALLS_H
#define XFER_DRIVER_FIX_REWRITE_CALLS_H

#include "checks/analysis/ir/ApiTable.h"
#include "driver/fix/rewrite/Editor.h"

namespace xfer::rewrite {

/// The function that \p S calls, as in `cudaMemcpy` for `cudaMemcpy_ptds`.
/// Empty if it is no call, or calls a function that the user wrote.
std::string libraryCallee(const clang::Stmt &S);
/// The API table's row for the function of CUDA that \p S calls, or null.
const ir::Api *cudaCallee(const clang::Stmt &S);
/// Whether \p S calls a library function that has any of \p Traits.
bool calleeHas(const clang::Stmt &S, ir::Trait Traits);
/// The definition that a call or a construction runs, if it is the user's and
/// certain. A kernel has none.
const clang::FunctionDecl *userCallee(const clang::Stmt &S);
/// Those of a call or a construction, without the defaults.
template <typename Call>
llvm::ArrayRef<const clang::Expr *> writtenArguments(const Call &C) {
  return llvm::ArrayRef(C.getArgs(), C.getNumArgs())
      .take_until(llvm::IsaPred<clang::CXXDefaultArgExpr>);
}

/// Whether \p S calls code that is neither a library's nor in this file.
bool callsUnknownCode(const clang::Stmt &S);
/// Like `anyIn`, but it also looks into the functions that are called.
bool reaches(const clang::Stmt &Root, Predicate Test);

bool queuesWork(const clang::Stmt &S);
bool changesDevice(const clang::Stmt &S);
bool endsProgram(const clang::Stmt &S);

/// Whether a statement of a block runs \p Call, and at most checks its result.
bool isOwnStatement(const Syntax &Code, Editor &Text, const clang::Expr &Call);
/// Whether \p Statement is a call of CUDA in an error check.
bool checksError(const Syntax &Code, const clang::Stmt &Statement);
/// The same, where the check ends the program and the call needs a GPU.
bool endsWithoutGpu(const Syntax &Code, const clang::Stmt &Statement);

/// \p Call, in the macro or function that the file checks errors with if it has
/// one that works in place of \p User. With \p MustEnd, one that merely prints
/// will not do.
std::string checked(const Syntax &Code, Editor &Text, const llvm::Twine &Call,
                    const clang::Stmt &User, bool MustEnd = false);

} // namespace xfer::rewrite

#endif
