// Lowers expressions. A glvalue lowers to its address, a scalar to its value,
// and an aggregate to the stores that build it at a given address.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_EXPRESSIONLOWERING_H
#define XFER_CHECKS_ANALYSIS_LOWER_EXPRESSIONLOWERING_H

#include "checks/analysis/lower/LoweringPart.h"

namespace xfer::lower {

class ExpressionLowering : LoweringPart {
public:
  using LoweringPart::LoweringPart;

  /// The value of a scalar, which is loaded if \p E is a glvalue.
  Operand value(const Expr *E);
  /// The address of \p E. A prvalue is put into a temporary.
  Operand address(const Expr *E);
  Located locate(const Expr *E) { return {address(E), E->getType()}; }
  /// The address of a glvalue or an aggregate, else the value.
  Operand evaluate(const Expr *E);
  /// Evaluates a full expression, and destroys its temporaries.
  Operand evaluateFully(const Expr *E);
  /// \p Into is where an aggregate prvalue is built, and none for all else.
  Operand lower(const Expr &E, Operand Into);
  /// Passes all that \p E mentions to unknown code. This is the fallback for an
  /// expression with no rule, such as one with errors.
  Operand unsupported(const Expr &E, Operand Into);

  /// The value of an integer constant expression.
  std::optional<Operand> fold(const Expr &E) const;
  Operand unknown(QualType Type);
  /// A built-in operator on two values, with C's pointer arithmetic.
  Operand arithmetic(clang::BinaryOperatorKind Kind, Operand Left,
                     QualType LeftType, Operand Right, QualType RightType);

  /// Gives a local variable its address.
  void bind(const clang::VarDecl &Variable, Operand Address) {
    Locals[&Variable] = Address;
  }
  void bind(const clang::OpaqueValueExpr &Placeholder, Operand Value) {
    Opaque[&Placeholder] = Value;
  }
  /// Makes the variables that a lambda captures refer to its closure's fields.
  void bindCaptures(const clang::CXXRecordDecl &Closure) {
    Closure.getCaptureFields(Captures, CapturedThis);
  }

private:
  Operand thisPointer();
  Operand reference(const clang::DeclRefExpr &Ref);
  Operand member(const clang::MemberExpr &Member);
  Operand cast(const clang::CastExpr &Cast, Operand Into);
  Operand memberPointer(const Expr &Member);
  Operand unary(const clang::UnaryOperator &Unary);
  Operand binary(const clang::BinaryOperator &Binary, Operand Into);
  Operand assign(const clang::BinaryOperator &Assignment);
  Operand choose(Operand Condition, const Expr &Whole,
                 llvm::function_ref<Operand()> IfTrue,
                 llvm::function_ref<Operand()> IfFalse);
  Operand conditional(const clang::AbstractConditionalOperator &Choice,
                      Operand Into);

  llvm::DenseMap<const clang::ValueDecl *, Operand> Locals;
  llvm::DenseMap<const clang::ValueDecl *, clang::FieldDecl *> Captures;
  clang::FieldDecl *CapturedThis = nullptr;
  llvm::DenseMap<const clang::OpaqueValueExpr *, Operand> Opaque;
};

} // namespace xfer::lower

#endif
