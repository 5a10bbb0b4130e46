// It works on templates as they are written, so it leans on no implicit cast.

#include "checks/analysis/lower/FirstThread.h"
#include "checks/analysis/lower/Names.h"
#include "clang/AST/ExprCXX.h"
#include <map>

using namespace clang;

namespace xfer::lower {

static bool isIndexOfThread(const Stmt *S) {
  if (const auto *Bound = dyn_cast<OpaqueValueExpr>(S))
    return Bound->getSourceExpr() && isIndexOfThread(Bound->getSourceExpr());
  const auto *Name = dyn_cast<DeclRefExpr>(S);
  return Name && (nameOf(Name->getDecl()) == "threadIdx" ||
                  nameOf(Name->getDecl()) == "blockIdx");
}

FirstThread::FirstThread(const FunctionDecl &Function) {
  for (auto [Index, Parameter] : llvm::enumerate(Function.parameters()))
    if (Parameter->getType()->isIntegerType())
      Variables[Parameter].Value = {{{uint32_t(Index)}}};
}

void FirstThread::assign(const ValueDecl &Variable, const Expr *Value) {
  Known New{Value ? valueOf(Value) : std::nullopt, Value && isUniform(Value)};
  Variables[&Variable] = New;
}

FirstThread::Number FirstThread::moved(const Number &Base, const Number &Index,
                                       int64_t Scale) {
  constexpr size_t MostTerms = 12;
  if (!Base || !Index || Base->size() + Index->size() > MostTerms)
    return std::nullopt;
  // Numbers wrap around, as the program's do.
  std::map<std::vector<uint32_t>, uint64_t> Factors;
  for (const auto &[Parameters, Factor] : *Base)
    Factors[Parameters] += Factor;
  for (const auto &[Parameters, Factor] : *Index)
    Factors[Parameters] += uint64_t(Factor) * Scale;
  ir::Polynomial Sum;
  for (const auto &[Parameters, Factor] : Factors)
    if (Factor)
      Sum.push_back({Parameters, int64_t(Factor)});
  return Sum;
}

static FirstThread::Number product(const FirstThread::Number &Left,
                                   const FirstThread::Number &Right) {
  constexpr size_t MostFactors = 4;
  FirstThread::Number Result = ir::Polynomial();
  if (Left == Result || Right == Result)
    return Result;
  if (!Left || !Right)
    return std::nullopt;
  for (const auto &[Parameters, Factor] : *Left) {
    ir::Polynomial Row = *Right;
    for (ir::Monomial &Each : Row) {
      llvm::append_range(Each.Parameters, Parameters);
      llvm::sort(Each.Parameters);
      if (Each.Parameters.size() > MostFactors)
        return std::nullopt;
    }
    Result = FirstThread::moved(Result, Row, Factor);
  }
  return Result;
}

FirstThread::Number FirstThread::valueOf(const Expr *E) const {
  E = E->IgnoreParenCasts();
  const Number Zero = ir::Polynomial();
  if (const auto *Literal = dyn_cast<IntegerLiteral>(E))
    return moved(Zero, ir::Polynomial(1),
                 int64_t(Literal->getValue().getLimitedValue()));
  if (const auto *Member = dyn_cast<MemberExpr>(E))
    return isIndexOfThread(Member->getBase()->IgnoreParenCasts())
               ? Zero
               : std::nullopt;
  // In Clang's own CUDA headers, `threadIdx.x` is a property.
  if (const auto *Pseudo = dyn_cast<PseudoObjectExpr>(E))
    return valueOf(Pseudo->getSyntacticForm());
  if (const auto *Property = dyn_cast<MSPropertyRefExpr>(E))
    return isIndexOfThread(Property->getBaseExpr()) ? Zero : std::nullopt;
  if (const auto *Name = dyn_cast<DeclRefExpr>(E))
    return Variables.lookup(Name->getDecl()).Value;
  const auto *Binary = dyn_cast<BinaryOperator>(E);
  if (!Binary)
    return std::nullopt;
  Number Left = valueOf(Binary->getLHS()), Right = valueOf(Binary->getRHS());
  switch (Binary->getOpcode()) {
  case BO_Add:
    return moved(Left, Right, 1);
  case BO_Sub:
    return moved(Left, Right, -1);
  case BO_Mul:
    return product(Left, Right);
  case BO_Or:
    return Left == Zero ? Right : std::nullopt;
  case BO_And:
    return Left == Zero || Right == Zero ? Zero : std::nullopt;
  case BO_Div:
  case BO_Rem:
  case BO_Shl:
  case BO_Shr:
    return Left == Zero ? Zero : std::nullopt;
  default:
    return std::nullopt;
  }
}

std::optional<uint32_t> FirstThread::switchOf(const Expr *Condition) const {
  Number Value =
      isa<DeclRefExpr>(Condition->IgnoreParenCasts()) && isUniform(Condition)
          ? valueOf(Condition)
          : std::nullopt;
  if (Value && Value->size() == 1 && Value->front().Parameters.size() == 1)
    return Value->front().Parameters.front();
  return std::nullopt;
}

bool FirstThread::isUniform(const Stmt *S) const {
  const auto *Unary = dyn_cast<UnaryOperator>(S);
  if (isIndexOfThread(S) || isa<ArraySubscriptExpr, CallExpr>(S) ||
      (Unary && Unary->getOpcode() == UO_Deref))
    return false;
  if (const auto *Name = dyn_cast<DeclRefExpr>(S))
    return Variables.lookup(Name->getDecl()).IsUniform;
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
    if (Binary->isComparisonOp() && isZero(Left) && isZero(Right))
      return Is == BO_EQ || Is == BO_LE || Is == BO_GE ? Truth::Holds
                                                       : Truth::Fails;
    if (Binary->isRelationalOp() && isUniform(Right) &&
        (isZero(Left) || (!isUniform(Left) && valueOf(Left))))
      return Is == BO_LT || Is == BO_LE ? Truth::Holds : Truth::Fails;
  }
  return isUniform(Condition) ? Truth::Uniform : Truth::Varies;
}

} // namespace xfer::lower
