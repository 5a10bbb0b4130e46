// What the text of a loop must allow, if a declaration is to move in front of
// it.

#ifndef XFER_DRIVER_FIX_REWRITE_LOOPS_H
#define XFER_DRIVER_FIX_REWRITE_LOOPS_H

#include "driver/fix/rewrite/Rewrites.h"

namespace xfer::rewrite {

/// Goes in front of a wait that stands for a release. The proof could not show
/// that wait needless, though a check may take it to be.
constexpr llvm::StringLiteral KeptWaitComment =
    "// NOLINTNEXTLINE(xfer-needless-wait): the release waited here.";

/// The loop at the request's anchor that holds \p Inner, if statements can be
/// put in front of it and behind it.
llvm::Expected<const clang::Stmt &> findLoop(const RewriteJob &Job,
                                             const clang::Stmt &Inner);

/// Whether \p Statement is sure to run, and nothing that can be noticed runs
/// between the start of \p Loop and it.
bool opensLoop(const Syntax &Code, const clang::Stmt &Loop,
               const clang::Stmt &Statement);

/// Refuses unless \p Variable may be declared in front of \p Loop.
Error checkWiderScope(const Syntax &Code, const clang::Stmt &Loop,
                      const clang::VarDecl &Variable);

/// Whether \p Moved names something that \p Loop declares outside it, other
/// than \p Along.
bool dependsOnLoop(const Syntax &Code, const clang::Stmt &Loop,
                   const clang::Stmt &Moved,
                   llvm::ArrayRef<const clang::VarDecl *> Along = {});

/// Whether \p Type can be written in front of \p Loop.
bool isKnownBefore(const Syntax &Code, const clang::Stmt &Loop,
                   clang::QualType Type);

/// The `break`s and `continue`s in \p S that leave it.
Statements jumpsOutOf(const Syntax &Code, const clang::Stmt &S);

} // namespace xfer::rewrite

#endif
