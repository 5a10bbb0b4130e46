// The names of declarations, as the API table and the library models spell
// them.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_NAMES_H
#define XFER_CHECKS_ANALYSIS_LOWER_NAMES_H

#include "clang/AST/Decl.h"
#include <string>

namespace xfer::lower {

/// Empty if \p D is null or has no identifier, as an operator has none.
llvm::StringRef nameOf(const clang::NamedDecl *D);
/// The unqualified name of a class, or empty if \p Type is no class.
llvm::StringRef nameOf(clang::QualType Type);
/// Empty for the global namespace.
llvm::StringRef outermostNamespace(const clang::Decl &D);
/// Without inline namespaces and template arguments. The C library's functions
/// have no `std::`.
std::string qualifiedName(const clang::NamedDecl &D);
/// The qualified name of a class, or empty if \p Type is no class.
std::string className(clang::QualType Type);

} // namespace xfer::lower

#endif
