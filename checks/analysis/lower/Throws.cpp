// The search ignores the `try` blocks of callees, so it may find too much.

#include "checks/analysis/lower/Throws.h"

using namespace clang;

namespace xfer::lower {

Exception Exception::thrownBy(const CXXThrowExpr &Throw) {
  const Expr *Object = Throw.getSubExpr();
  if (!Object || Object->isTypeDependent())
    return {};
  return {Object->getType().getCanonicalType().getUnqualifiedType()};
}

unsigned ThrowFinder::kindOf(Exception Thrown) {
  if (!llvm::is_contained(Known, Thrown))
    Known.push_back(Thrown);
  return llvm::find(Known, Thrown) - Known.begin();
}

static bool neverThrows(const FunctionDecl &Function) {
  const auto *Signature = Function.getType()->getAs<FunctionProtoType>();
  return !Signature || Function.isTrivial() ||
         isa<CXXDestructorDecl>(Function) ||
         (!isUnresolvedExceptionSpec(Signature->getExceptionSpecType()) &&
          Signature->isNothrow());
}

const Throws &ThrowFinder::of(const FunctionDecl &Function, unsigned Levels) {
  auto [Entry, IsNew] =
      Searched.try_emplace({Function.getCanonicalDecl(), Levels});
  Throws &Found = Entry->second;
  if (!IsNew || neverThrows(Function))
    return Found;
  const FunctionDecl *Definition = nullptr;
  const Stmt *Body = Function.getBody(Definition);
  if (!Models.isUsersOwn(Function)) {
    if (Models.mayThrow(Function))
      Found.Kinds.insert(kindOf({.OfLibrary = true}));
  } else if (!Body) {
    Found.Unseen = !Function.isDefaulted();
  } else if (Levels > 0 && !Definition->isTemplated() &&
             !isa<CoroutineBodyStmt>(Body)) {
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Definition))
      for (const CXXCtorInitializer *Init : Constructor->inits())
        search(Init->getInit(), Levels - 1, Found);
    search(Body, Levels - 1, Found);
  }
  return Found;
}

void ThrowFinder::search(const Stmt *S, unsigned Levels, Throws &Found) {
  if (!S || isa<LambdaExpr, CUDAKernelCallExpr>(S))
    return;
  const FunctionDecl *Callee = nullptr;
  if (const auto *Throw = dyn_cast<CXXThrowExpr>(S)) {
    Found.Kinds.insert(kindOf(Exception::thrownBy(*Throw)));
  } else if (const auto *Construction = dyn_cast<CXXConstructExpr>(S)) {
    Callee = Construction->getConstructor();
  } else if (const auto *Call = dyn_cast<CallExpr>(S)) {
    Callee = Call->getDirectCallee();
    Found.Unseen |= !Callee;
  }
  if (Callee) {
    const Throws &Further = of(*Callee, Levels);
    Found.Kinds.insert_range(Further.Kinds);
    Found.Unseen |= Further.Unseen;
  }
  for (const Stmt *Child : S->children())
    search(Child, Levels, Found);
}

} // namespace xfer::lower
