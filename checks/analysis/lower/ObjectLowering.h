// Lowers the lives of objects: initialisation, construction, destruction, `new`
// and `delete`.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_OBJECTLOWERING_H
#define XFER_CHECKS_ANALYSIS_LOWER_OBJECTLOWERING_H

#include "checks/analysis/lower/LoweringPart.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace xfer::lower {

class ObjectLowering : LoweringPart {
public:
  using LoweringPart::LoweringPart;

  void initialize(Located Object, const Expr *Init);
  /// Lowers a construction, an initialiser list or a lambda into \p Object.
  /// Returns false for any other expression.
  bool lowerAggregate(const Expr &E, Located Object);
  /// Builds an object as `T(Values...)` in library code would. \p Moves says
  /// that the one value is an rvalue.
  void constructFrom(Located Object, llvm::ArrayRef<Located> Values,
                     bool Moves = false);
  /// The same for `Object = Value`.
  void assignFrom(Located Object, Located Value, bool Moves);
  void destroy(Located Object, bool Virtually = false);
  /// Whether destroying an object can change anything that is tracked.
  bool needsDestruction(QualType Type);
  /// Runs the function of a `cleanup` attribute.
  void cleanUp(Located Variable, const clang::FunctionDecl &Function);

  /// What a constructor does before its body, and a destructor after it.
  void constructBasesAndMembers(const clang::CXXConstructorDecl &Constructor);
  void destroyMembersAndBases(const clang::CXXRecordDecl &Class);

  Operand newExpression(const clang::CXXNewExpr &New);
  void deleteObject(Located Object, bool IsArray);

  /// `this` inside a default member initialiser of an aggregate, else none.
  Operand beingInitialized() const { return BeingInitialized; }

private:
  void initializeList(Located Object, const clang::InitListExpr &List);
  void initializeRecord(Located Object, Arguments Members,
                        const clang::FieldDecl *OfUnion);
  void construct(Located Object, const clang::CXXConstructExpr &Construction);
  void closure(Operand Into, const clang::LambdaExpr &Lambda);
  void eachElement(Located Array, llvm::function_ref<void(Located)> Visit);

  Operand BeingInitialized;
  /// The classes that `needsDestruction` is looking into.
  llvm::SmallPtrSet<const clang::CXXRecordDecl *, 4> Examining;
};

} // namespace xfer::lower

#endif
