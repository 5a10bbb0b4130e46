// A call before it is lowered, as an API row or a library model sees it.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_CALLSITE_H
#define XFER_CHECKS_ANALYSIS_LOWER_CALLSITE_H

#include "checks/analysis/lower/Builder.h"
#include "clang/AST/DeclCXX.h"
#include "clang/AST/ExprCXX.h"

namespace xfer::lower {

using Arguments = llvm::ArrayRef<const clang::Expr *>;

/// The value of a call, or nothing if no model lowered it.
using Modelled = std::optional<Operand>;

/// A call or a construction. Its object and arguments are not yet evaluated.
struct CallSite {
  const clang::FunctionDecl &Callee;
  /// The qualified name of the callee.
  std::string Name;
  /// The object of a method, or null. A model gets it without its conversions
  /// to base classes, and gets a free operator's first argument here too.
  const clang::Expr *Object;
  /// Whether `Object` is a pointer to the object.
  bool ThroughPointer;
  /// For a model: the type of the object, or of what is constructed. It is null
  /// for a plain function.
  clang::QualType ObjectType;
  lower::Arguments Arguments;
  clang::QualType ResultType;
  /// The address for a returned or constructed object, or none.
  Operand Result;
  ir::SpanId InMacro;

  /// The arguments without the defaults at their end.
  lower::Arguments writtenArguments() const {
    return Arguments.take_until(llvm::IsaPred<clang::CXXDefaultArgExpr>);
  }

  bool isConstruction() const {
    return llvm::isa<clang::CXXConstructorDecl>(Callee);
  }
};

} // namespace xfer::lower

#endif
