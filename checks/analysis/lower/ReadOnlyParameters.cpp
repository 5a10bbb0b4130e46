// Goes up from each use of a pointer. A use that is not understood may write.

#include "checks/analysis/lower/ReadOnlyParameters.h"
#include "checks/analysis/lower/DeviceUses.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/ParentMap.h"
#include "llvm/ADT/SmallPtrSet.h"

using namespace clang;

namespace xfer::lower {

static bool pointsToConst(QualType Type) {
  return !Type.isNull() && Type->isPointerType() &&
         Type->getPointeeType().isConstQualified();
}

namespace {

class PointerUses {
public:
  /// \p Visited are the variables that are being judged, or were found good.
  PointerUses(const FunctionDecl &Definition,
              llvm::SmallPtrSetImpl<const VarDecl *> &Visited)
      : Parents(Definition.getBody()), Visited(Visited) {
    collect(Definition.getBody());
  }

  bool onlyRead(const VarDecl &Pointer) {
    return !Visited.insert(&Pointer).second ||
           llvm::all_of(Uses.lookup(&Pointer),
                        [&](const Expr *Use) { return pointerIsRead(*Use); });
  }

private:
  void collect(const Stmt *S) {
    if (const auto *Name = dyn_cast<DeclRefExpr>(S))
      Uses[Name->getDecl()].push_back(Name);
    for (const Stmt *Part : S->children())
      if (Part)
        collect(Part);
  }

  static const VarDecl *initialisedBy(const Stmt *Parent, const Expr &Value) {
    if (const auto *Declarations = dyn_cast<DeclStmt>(Parent))
      for (const Decl *D : Declarations->decls())
        if (const auto *Variable = dyn_cast<VarDecl>(D);
            Variable && Variable->getInit() == &Value)
          return Variable;
    return nullptr;
  }

  bool copyIsRead(const ValueDecl *Holder) {
    const auto *Variable = dyn_cast_if_present<VarDecl>(Holder);
    return Variable && Variable->hasLocalStorage() &&
           !Variable->getType()->isReferenceType() && onlyRead(*Variable);
  }

  bool argumentIsRead(const CallExpr &Call, const Expr &Argument) {
    const FunctionDecl *Callee = soleCallee(Call), *Definition = nullptr;
    if (Callee && Callee->getPrimaryTemplate())
      Callee = Callee->getPrimaryTemplate()->getTemplatedDecl();
    size_t Index = llvm::find(Call.arguments(), &Argument) - Call.arg_begin();
    return Callee && !isa<CXXOperatorCallExpr>(Call) &&
           Callee->hasBody(Definition) && Definition->getBody() &&
           Index < Definition->getNumParams() &&
           PointerUses(*Definition, Visited)
               .copyIsRead(Definition->getParamDecl(Index));
  }

  /// Whether nothing is written through the value of \p Pointer.
  bool pointerIsRead(const Expr &Pointer) {
    const Stmt *Parent = Parents.getParent(&Pointer);
    if (!isa_and_present<Expr, DeclStmt, ReturnStmt, AsmStmt>(Parent))
      return Parent != nullptr;
    if (const auto *Cast = dyn_cast<CastExpr>(Parent))
      return Cast->getType()->isBooleanType() || pointerIsRead(*Cast);
    if (isa<ParenExpr, ConditionalOperator>(Parent))
      return pointerIsRead(*cast<Expr>(Parent));
    if (isa<ArraySubscriptExpr, MemberExpr>(Parent))
      return placeIsRead(*cast<Expr>(Parent));
    if (const auto *Unary = dyn_cast<UnaryOperator>(Parent))
      return Unary->getOpcode() == UO_Deref
                 ? placeIsRead(*Unary)
                 : Unary->getOpcode() == UO_LNot ||
                       (Unary->isIncrementDecrementOp() &&
                        pointerIsRead(*Unary));
    if (const auto *Binary = dyn_cast<BinaryOperator>(Parent)) {
      if (Binary->isComparisonOp() || Binary->isLogicalOp())
        return true;
      if (Binary->isAssignmentOp() && Binary->getRHS() == &Pointer) {
        const auto *Name = dyn_cast<DeclRefExpr>(Binary->getLHS());
        if (!Name || !copyIsRead(Name->getDecl()))
          return pointsToConst(Pointer.getType());
      }
      return pointerIsRead(*Binary);
    }
    if (const VarDecl *Variable = initialisedBy(Parent, Pointer))
      return copyIsRead(Variable);
    const auto *Call = dyn_cast<CallExpr>(Parent);
    return pointsToConst(Pointer.getType()) ||
           (Call && argumentIsRead(*Call, Pointer));
  }

  /// The same for an object in the buffer. A template has no implicit casts to
  /// say that it is loaded.
  bool placeIsRead(const Expr &Place) {
    const Stmt *Parent = Parents.getParent(&Place);
    if (const auto *Cast = dyn_cast_if_present<CastExpr>(Parent)) {
      if (Cast->getCastKind() == CK_ArrayToPointerDecay)
        return pointerIsRead(*Cast);
      return Cast->isPRValue() || placeIsRead(*Cast);
    }
    if (isa_and_present<ParenExpr, MemberExpr>(Parent))
      return placeIsRead(*cast<Expr>(Parent));
    if (const auto *Unary = dyn_cast_if_present<UnaryOperator>(Parent))
      return Unary->getOpcode() == UO_AddrOf ? pointerIsRead(*Unary)
                                             : !Unary->isIncrementDecrementOp();
    if (const auto *Binary = dyn_cast_if_present<BinaryOperator>(Parent))
      return !Binary->isAssignmentOp() || Binary->getRHS() == &Place;
    const VarDecl *Variable = Parent ? initialisedBy(Parent, Place) : nullptr;
    return (Variable && !Variable->getType()->isReferenceType()) ||
           Place.getType().isConstQualified();
  }

  ParentMap Parents;
  llvm::DenseMap<const ValueDecl *, SmallVector<const Expr *>> Uses;
  llvm::SmallPtrSetImpl<const VarDecl *> &Visited;
};

} // namespace

std::vector<uint32_t> readOnlyParameters(const FunctionDecl &Kernel) {
  const FunctionDecl *Definition = &Kernel;
  llvm::SmallPtrSet<const VarDecl *, 8> Visited;
  std::optional<PointerUses> Body;
  if (Kernel.hasBody(Definition) && Definition->getBody())
    Body.emplace(*Definition, Visited);

  std::vector<uint32_t> Found;
  for (auto [Index, Parameter] : llvm::enumerate(Definition->parameters())) {
    Visited.clear();
    if (Body ? Parameter->getType()->isPointerType() &&
                   Body->onlyRead(*Parameter)
             : pointsToConst(Parameter->getType()))
      Found.push_back(Index);
  }
  return Found;
}

} // namespace xfer::lower
