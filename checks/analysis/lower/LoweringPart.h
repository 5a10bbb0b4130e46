// The base of the classes that each lower one part of the language.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_LOWERINGPART_H
#define XFER_CHECKS_ANALYSIS_LOWER_LOWERINGPART_H

#include "checks/analysis/lower/CallSite.h"
#include "checks/analysis/lower/Types.h"
#include "clang/AST/ExprCXX.h"

namespace xfer::lower {

class FunctionLowering;

/// The parts call each other through the function's context, `F`.
class LoweringPart {
public:
  LoweringPart(FunctionLowering &F, Builder &B, clang::ASTContext &Context)
      : F(F), B(B), Context(Context) {}

protected:
  using Expr = clang::Expr;
  using QualType = clang::QualType;

  FunctionLowering &F;
  Builder &B;
  clang::ASTContext &Context;
};

} // namespace xfer::lower

#endif
