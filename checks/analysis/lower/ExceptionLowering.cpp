// The IR has no exceptions. A `throw` jumps to its handler, and a call that may
// throw forks: one path makes the call as usual, and the other leads to the
// handler with the state that a throw leaves. So the usual path loses nothing.

#include "checks/analysis/lower/ExceptionLowering.h"
#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"

using namespace clang;

namespace xfer::lower {

/// How many levels of calls below a `try` are searched for a `throw`.
constexpr unsigned ThrowLevels = 3;
/// Each edge costs a join. These bound those from the code that cannot be
/// searched, for each `try`, and those from variants, for each function.
constexpr unsigned MostGuesses = 8, MostVariantCalls = 32;

/// Whether \p S does more than report the error.
static bool mayUseBuffers(const ModuleLowering &Unit, const Stmt *S,
                          const VarDecl *Caught) {
  if (!S)
    return false;
  if (isa<CXXThisExpr, CUDAKernelCallExpr>(S))
    return true;
  if (const auto *Ref = dyn_cast<DeclRefExpr>(S)) {
    const ValueDecl *D = Ref->getDecl();
    if (const auto *Function = dyn_cast<FunctionDecl>(D))
      return Unit.findApi(*Function, qualifiedName(*Function)) ||
             !Unit.Models.isLibrary(*Function);
    QualType Type = D->getType().getNonReferenceType();
    return D != Caught && !Unit.Models.isLibrary(*D) &&
           (Type->isArrayType() || !Unit.Models.isPlainData(Type));
  }
  return llvm::any_of(S->children(), [&](const Stmt *Child) {
    return mayUseBuffers(Unit, Child, Caught);
  });
}

void ExceptionLowering::tryStatement(const CXXTryStmt &Try, Builder::Code Body,
                                     bool Rethrows) {
  Scope Own{F.Cleanups.depth()};
  for (unsigned Index = 0; Index < Try.getNumHandlers(); ++Index) {
    const CXXCatchStmt *Catch = Try.getHandler(Index);
    Own.Handlers.push_back({Catch, B.label(),
                            mayUseBuffers(F.Unit, Catch->getHandlerBlock(),
                                          Catch->getExceptionDecl())});
  }
  Open.push_back(&Own);
  F.Cleanups.scope(Body);
  Open.pop_back();

  Builder::Label End = B.label();
  for (const Handler &Each : Own.Handlers) {
    llvm::SaveAndRestore Outer(Handling, &Each);
    B.jump(End);
    B.place(Each.Start);
    B.mark(ir::Mark::Handler);
    if (const VarDecl *Variable = Each.Catch->getExceptionDecl())
      F.Exprs.bind(*Variable, B.unknownPointer());
    F.Stmts.statement(Each.Catch->getHandlerBlock());
    if (Rethrows)
      rethrow();
  }
  B.place(End);
}

static bool isOrDerivesFrom(QualType Type, QualType Base) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl(),
                      *Parent = Base->getAsCXXRecordDecl();
  return ASTContext::hasSameUnqualifiedType(Type, Base) ||
         (hasLayout(Class) && Parent && Class->isDerivedFrom(Parent));
}

ExceptionLowering::Match ExceptionLowering::match(const Handler &With,
                                                  unsigned Kind) const {
  QualType Wanted = With.Catch->getCaughtType();
  if (Wanted.isNull())
    return Match::Always;
  Wanted = Wanted.getNonReferenceType();
  auto [Type, OfLibrary] = F.Unit.Throwing.exceptionOf(Kind);
  if (Type.isNull()) {
    const CXXRecordDecl *Class = Wanted->getAsCXXRecordDecl();
    return !OfLibrary || (Class && F.Models.isLibrary(*Class)) ? Match::Maybe
                                                               : Match::Never;
  }
  bool Fits = Type->isPointerType() && Wanted->isPointerType()
                  ? Wanted->isVoidPointerType() ||
                        isOrDerivesFrom(Type->getPointeeType(),
                                        Wanted->getPointeeType())
                  : isOrDerivesFrom(Type, Wanted);
  return Fits ? Match::Always : Match::Never;
}

/// Whether an exception from a call here may come to a handler that matters.
bool ExceptionLowering::isAwaited(unsigned Kind) const {
  for (const Scope *Try : llvm::reverse(Open))
    for (const Handler &Each : Try->Handlers)
      if (Match Fits = match(Each, Kind);
          Fits == Match::Always || (Fits == Match::Maybe && Each.Matters))
        return Each.Matters;
  return AsVariant.has_value();
}

/// Whether to add an edge from a call that is only guessed to throw.
bool ExceptionLowering::takeGuess(unsigned Kind) {
  return isAwaited(Kind) &&
         (Open.empty() || Open.back()->Guesses++ < MostGuesses);
}

/// Ends the current block.
void ExceptionLowering::raise(unsigned Kind, bool ByCall) {
  size_t Unwound = F.Cleanups.depth();
  auto UnwindTo = [&](size_t Depth) {
    F.Cleanups.unwindForThrow(std::exchange(Unwound, Depth), Depth);
  };
  for (Scope *Try : llvm::reverse(Open))
    for (Handler &Each : Try->Handlers) {
      Match Fits = match(Each, Kind);
      if (Fits != Match::Never && (Each.Matters || !ByCall)) {
        UnwindTo(Try->Depth);
        Each.Caught.insert(Kind);
        if (Fits == Match::Always)
          return B.jump(Each.Start);
        B.mayJump(Each.Start);
      } else if (Fits == Match::Always) {
        return B.emit(Op::Stop, {});
      }
    }
  if (!AsVariant)
    return B.emit(Op::Stop, {});
  UnwindTo(0);
  B.store(AsVariant->KindSlot, constant(Kind));
  B.jump(AsVariant->Exit);
}

void ExceptionLowering::rethrow() {
  if (!Handling)
    return raise(F.Unit.Throwing.kindOf({}), /*ByCall=*/false);
  for (unsigned Kind : Handling->Caught)
    B.when(Kind == Handling->Caught.back() ? constant(1) : Operand::unknown(),
           [&] { raise(Kind, /*ByCall=*/false); });
  B.emit(Op::Stop, {});
}

void ExceptionLowering::throwExpression(const CXXThrowExpr &Throw) {
  if (Open.empty() && !AsVariant)
    return B.emit(Op::Stop, {});
  const Expr *Object = Throw.getSubExpr();
  if (!Object)
    return rethrow();
  // The handler gets an unknown object, so what this one points to escapes.
  F.Cleanups.scope([&] {
    Located Thrown = F.Exprs.locate(Object);
    if (!F.Models.isPlainData(Thrown.Type))
      F.Calls.handToLibrary(Thrown);
  });
  raise(F.Unit.Throwing.kindOf(Exception::thrownBy(Throw)), /*ByCall=*/false);
}

unsigned ExceptionLowering::levels() const {
  return AsVariant ? AsVariant->Levels : ThrowLevels;
}

void ExceptionLowering::callVariant(const FunctionDecl &Callee,
                                    std::vector<Operand> Operands,
                                    ArrayRef<unsigned> Kinds) {
  Operands.insert(Operands.begin(),
                  F.Unit.throwingVariant(Callee, levels() - 1));
  Operand Thrown = B.compute(Op::Call, std::move(Operands));
  for (unsigned Kind : Kinds)
    B.when(B.compute(Op::Eq, {Thrown, constant(Kind)}),
           [&] { raise(Kind, /*ByCall=*/true); });
  B.emit(Op::Stop, {});
}

Operand ExceptionLowering::call(const FunctionDecl *Callee, Operand Target,
                                const std::vector<Operand> &Operands,
                                QualType ResultType, Operand Result) {
  if ((Open.empty() && !AsVariant) || (Callee && F.Models.isModelled(*Callee)))
    return F.Calls.emitCall(Target, Operands, ResultType, Result);

  Throws Found{.Unseen = true};
  if (Callee)
    Found = F.Unit.Throwing.of(*Callee, levels());
  Found.Kinds.remove_if([&](unsigned Kind) { return !isAwaited(Kind); });
  unsigned Any = F.Unit.Throwing.kindOf({});
  bool HasVariant = !Found.Kinds.empty() && Callee->hasBody() &&
                    VariantCalls++ < MostVariantCalls;
  bool IsGuessed = Found.Unseen && !AsVariant && takeGuess(Any);
  if (!HasVariant && !IsGuessed)
    return F.Calls.emitCall(Target, Operands, ResultType, Result);

  Builder::Label Seen = B.label(), Guessed = B.label(), End = B.label();
  if (HasVariant)
    B.mayJump(Seen);
  if (IsGuessed)
    B.mayJump(Guessed);
  Operand Returned = F.Calls.emitCall(Target, Operands, ResultType, Result);
  B.jump(End);
  if (HasVariant) {
    B.place(Seen);
    std::vector<Operand> Passed = Operands;
    if (isAggregate(ResultType))
      Passed.insert(Passed.begin(), F.Memory.temporary(ResultType));
    callVariant(*Callee, std::move(Passed), Found.Kinds.getArrayRef());
  }
  if (IsGuessed) {
    // The callee ran only in part, so it may have done any of what it does.
    B.place(Guessed);
    std::vector<Operand> Passed = Operands;
    Passed.push_back(Target);
    F.Calls.emitCall(F.Unit.libraryCode(ir::Behavior::Waits), std::move(Passed),
                     Context.VoidTy, Operand::none());
    raise(Any, /*ByCall=*/true);
  }
  B.place(End);
  return Returned;
}

void ExceptionLowering::afterLibraryCall(const FunctionDecl &Callee) {
  if ((Open.empty() && !AsVariant) || !F.Models.isModelled(Callee))
    return;
  for (unsigned Kind : F.Unit.Throwing.of(Callee, 0).Kinds) {
    if (!takeGuess(Kind))
      continue;
    Builder::Label Thrown = B.label(), End = B.label();
    B.mayJump(Thrown);
    B.jump(End);
    B.place(Thrown);
    raise(Kind, /*ByCall=*/true);
    B.place(End);
  }
}

void ExceptionLowering::beginVariant(unsigned Levels) {
  AsVariant = {Levels, B.label(), B.slot(Builder::WordSize)};
}

void ExceptionLowering::endVariant(Operand Made) {
  // Otherwise a buffer that the caller goes on to use would seem to end its
  // life here, where a throw releases it.
  if (Made)
    F.Calls.emitCall(F.Unit.libraryCode(), {Made}, Context.VoidTy,
                     Operand::none());
  B.emit(Op::Stop, {});
  B.place(AsVariant->Exit);
  B.emit(Op::Return, {B.load(AsVariant->KindSlot)});
}

} // namespace xfer::lower
