// A variable has one value if it is constant, or its function never assigns it.

#include "checks/analysis/lower/models/Syntax.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace xfer::lower {

const Expr *unwrapped(const Expr *E) {
  E = E->IgnoreUnlessSpelledInSource();
  const auto *Default = dyn_cast<CXXDefaultArgExpr>(E);
  return Default ? unwrapped(Default->getExpr()) : E;
}

static bool assigns(const Stmt *S, const VarDecl &Variable) {
  if (!S)
    return false;
  const Expr *Target = nullptr;
  if (const auto *Call = dyn_cast<CXXOperatorCallExpr>(S);
      Call && Call->isAssignmentOp())
    Target = Call->getArg(0);
  else if (const auto *Binary = dyn_cast<BinaryOperator>(S);
           Binary && Binary->isAssignmentOp())
    Target = Binary->getLHS();
  return (Target && Target->getReferencedDeclOfCallee() == &Variable) ||
         llvm::any_of(S->children(), [&](const Stmt *Part) {
           return assigns(Part, Variable);
         });
}

const Expr *onlyValueOf(const Expr *E) {
  const auto *Name = dyn_cast<DeclRefExpr>(unwrapped(E));
  const auto *Variable = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
  if (!Variable || isa<ParmVarDecl>(Variable) || !Variable->getInit() ||
      Variable->getInit()->getSourceRange().fullyContains(
          Name->getSourceRange()))
    return nullptr;
  const auto *Function = dyn_cast<FunctionDecl>(Variable->getDeclContext());
  bool IsFixed = Variable->getType().isConstQualified() ||
                 (Function && !assigns(Function->getBody(), *Variable));
  return IsFixed ? Variable->getInit() : nullptr;
}

} // namespace xfer::lower
