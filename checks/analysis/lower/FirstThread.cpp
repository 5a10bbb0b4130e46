// It works on templates as they are written, so it leans on no implicit cast.

#include "checks/analysis/lower/FirstThread.h"
#include "checks/analysis/lower/Names.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace xfer::lower {

static bool isIndexOfThread(const Stmt *S) {
  if (const auto *Bound = dyn_cast<OpaqueValueExpr>(S))
    return Bound->getSourceExpr() && isIndexOfThread(Bound->getSourceExpr());
  const auto *Name = dyn_cast<DeclRefExpr>(S);
  return Name && (nameOf(Name->getDecl()) == "threadIdx" ||
                  nameOf(Name->getDecl()) == "blockIdx");
}

void FirstThread::assign(const ValueDecl &Variable, const Expr *Value) {
  Known New{Value && isZero(Value), Value && isUniform(Value)};
  Variables[&Variable] = New;
}

bool FirstThread::isZero(const Expr *E) const {
  E = E->IgnoreParenCasts();
  if (const auto *Number = dyn_cast<IntegerLiteral>(E))
    return Number->getValue().isZero();
  if (const auto *Member = dyn_cast<MemberExpr>(E))
    return isIndexOfThread(Member->getBase()->IgnoreParenCasts());
  // In Clang's own CUDA headers, `threadIdx.x` is a property.
  if (const auto *Pseudo = dyn_cast<PseudoObjectExpr>(E))
    return isZero(Pseudo->getSyntacticForm());
  if (const auto *Property = dyn_cast<MSPropertyRefExpr>(E))
    return isIndexOfThread(Property->getBaseExpr());
  if (const auto *Name = dyn_cast<DeclRefExpr>(E))
    return Variables.lookup(Name->getDecl()).IsZero;
  const auto *Binary = dyn_cast<BinaryOperator>(E);
  if (!Binary)
    return false;
  switch (Binary->getOpcode()) {
  case BO_Add:
  case BO_Sub:
  case BO_Or:
    return isZero(Binary->getLHS()) && isZero(Binary->getRHS());
  case BO_Mul:
  case BO_And:
    return isZero(Binary->getLHS()) || isZero(Binary->getRHS());
  case BO_Div:
  case BO_Rem:
  case BO_Shl:
  case BO_Shr:
    return isZero(Binary->getLHS());
  default:
    return false;
  }
}

bool FirstThread::isUniform(const Stmt *S) const {
  const auto *Unary = dyn_cast<UnaryOperator>(S);
  if (isIndexOfThread(S) || isa<ArraySubscriptExpr, CallExpr>(S) ||
      (Unary && Unary->getOpcode() == UO_Deref))
    return false;
  if (const auto *Name = dyn_cast<DeclRefExpr>(S))
    return Variables.lookup_or(Name->getDecl(), Known{false, true}).IsUniform;
  return llvm::all_of(S->children(), [&](const Stmt *Part) {
    return !Part || isUniform(Part);
  });
}

static FirstThread::Truth opposite(FirstThread::Truth Of) {
  using enum FirstThread::Truth;
  return Of == Holds ? Fails : Of == Fails ? Holds : Of;
}

/// Of `Left && Right`.
static FirstThread::Truth both(FirstThread::Truth Left,
                               FirstThread::Truth Right) {
  return std::max(Left, Right);
}

FirstThread::Truth FirstThread::test(const Expr *Condition) const {
  Condition = Condition->IgnoreParenCasts();
  if (const auto *Not = dyn_cast<UnaryOperator>(Condition);
      Not && Not->getOpcode() == UO_LNot)
    return opposite(test(Not->getSubExpr()));
  if (const auto *Binary = dyn_cast<BinaryOperator>(Condition)) {
    const Expr *Left = Binary->getLHS(), *Right = Binary->getRHS();
    BinaryOperatorKind Is = Binary->getOpcode();
    if (Is == BO_LAnd)
      return both(test(Left), test(Right));
    if (Is == BO_LOr)
      return opposite(both(opposite(test(Left)), opposite(test(Right))));
    if (Binary->isComparisonOp() && Is != BO_Cmp && isZero(Right) &&
        !isZero(Left) && !isa<IntegerLiteral>(Right->IgnoreParenCasts())) {
      std::swap(Left, Right);
      Is = BinaryOperator::reverseComparisonOp(Is);
    }
    if (Binary->isComparisonOp() && isZero(Left)) {
      if (isZero(Right))
        return Is == BO_EQ || Is == BO_LE || Is == BO_GE ? Truth::Holds
                                                         : Truth::Fails;
      if (Binary->isRelationalOp() && isUniform(Right))
        return Is == BO_LT || Is == BO_LE ? Truth::Holds : Truth::Fails;
    }
  }
  return isUniform(Condition) ? Truth::Uniform : Truth::Varies;
}

} // namespace xfer::lower
