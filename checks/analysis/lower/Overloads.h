// Finds the user's function that library code would call, where a model stands
// in for that code. Only what Clang has already instantiated can be found.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_OVERLOADS_H
#define XFER_CHECKS_ANALYSIS_LOWER_OVERLOADS_H

#include "checks/analysis/lower/Types.h"

namespace xfer::lower {

using Candidates = llvm::SmallVector<const clang::FunctionDecl *, 2>;

/// The methods of \p Class, or else of its bases, and the instances of its
/// method templates.
Candidates methodsNamed(const clang::CXXRecordDecl &Class,
                        clang::DeclarationName Name);

/// The best overload for \p Values, or null if none fits or two tie.
const clang::FunctionDecl *bestFor(const Candidates &Functions,
                                   llvm::ArrayRef<Located> Values,
                                   bool Moves = false);

const clang::FunctionDecl *findConstructor(const clang::CXXRecordDecl &Class,
                                           llvm::ArrayRef<Located> Values,
                                           bool Moves);

/// A class's own `operator new` or `operator delete`, or null.
const clang::FunctionDecl *findOwnOperator(clang::QualType Type,
                                           clang::OverloadedOperatorKind Kind);

} // namespace xfer::lower

#endif
