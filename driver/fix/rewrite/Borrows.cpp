// Follows the pointer through expressions, local copies and parameters, and
// then follows control from each async copy to its wait.

#include "driver/fix/rewrite/Borrows.h"
#include "checks/analysis/lower/NameGuesses.h"
#include "checks/analysis/lower/models/Models.h"
#include "driver/fix/rewrite/Calls.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace xfer::rewrite {
namespace {

class BorrowFinder {
public:
  BorrowFinder(const Syntax &Code, Editor &Text) : Code(Code), Text(Text) {}

  Error owner(const ValueDecl &Owner, const Expr &Store);
  Borrows Found;

private:
  Error alias(const ValueDecl *Variable, const Expr &Source);
  Error pointer(const Expr &Value);
  Error element(const Expr &Object);
  Error argument(const Expr &Value, const Expr &Call);
  Error libraryArgument(const Expr &Call, bool IsConst);
  Error checkVisible(const ValueDecl &Variable);
  Error escapes(const Stmt &Where) const;

  const Syntax &Code;
  Editor &Text;
  llvm::DenseSet<const ValueDecl *> Aliases;
};

class RaceFinder {
public:
  RaceFinder(const Syntax &Code, const Borrows &Uses, const CallExpr &Copy)
      : Code(Code), Uses(Uses), Copy(Copy) {}

  const Stmt *run() {
    resumeAfter(Copy);
    return Race;
  }

private:
  void resumeAfter(const Stmt &S);
  void resumeInCallers(const FunctionDecl *Function);
  /// Whether control may come out of \p S with the copy still in flight.
  bool passes(const Stmt &S);
  bool passesJump(const Stmt &Jump);
  bool conflictsWith(const Stmt &S, Borrow Use) const;
  bool isWait(const Stmt &S) const;
  bool isOnStream(const CallExpr &Call) const;

  const Syntax &Code;
  const Borrows &Uses;
  const CallExpr &Copy;
  const Stmt *Race = nullptr;
  llvm::DenseSet<const Stmt *> Resumed;
  /// The calls that were entered on the way from the copy.
  SmallVector<const FunctionDecl *> Entered;
  llvm::DenseMap<const FunctionDecl *, bool> Summaries;
};

} // namespace

Error BorrowFinder::escapes(const Stmt &Where) const {
  return refuse(
      "the use of the buffer in line " +
      Twine(Code.Sources.getExpansionLineNumber(Where.getBeginLoc())) +
      " may keep or release it");
}

Error BorrowFinder::checkVisible(const ValueDecl &Variable) {
  Extent Scope = Text.wholeFile();
  if (isLocal(Variable)) {
    const Stmt *Body = cast<Decl>(Variable.getDeclContext())->getBody();
    if (!Body || !Text.holds(Body->getBeginLoc()))
      return Error::success();
    Scope = Text.statement(*Body);
  }
  if (Variable.getIdentifier() && Text.hidesUseOf(Variable, Scope))
    return refuse("code that is not compiled here also uses " +
                  quoted(Variable));
  return Error::success();
}

Error BorrowFinder::owner(const ValueDecl &Owner, const Expr &Store) {
  for (const Expr *Value : Code.initialValues(Owner))
    if (Value != &Store && !Code.isNull(*Value))
      return refuse(quoted(Owner) + " also holds other memory");
  for (const Expr *Use : Code.uses(Owner)) {
    // All elements of an array of buffers are treated as one owner.
    while (Use->getType()->isArrayType() && !Code.isUnevaluated(*Use)) {
      const Stmt *Outer = Code.parent(Code.withCasts(*Use));
      if (!isa_and_present<ArraySubscriptExpr>(Outer))
        return escapes(*Use);
      Use = cast<Expr>(Outer);
    }
    const auto *Write = dyn_cast_if_present<BinaryOperator>(Code.parent(*Use));
    if (Write && Write->isAssignmentOp()) {
      if (Write->getRHS() != &Store && !Code.isNull(*Write->getRHS()))
        return refuse(quoted(Owner) + " also holds other memory");
    } else if (Error Doubt = pointer(*Use)) {
      return Doubt;
    }
  }
  return checkVisible(Owner);
}

Error BorrowFinder::alias(const ValueDecl *Variable, const Expr &Source) {
  if (!Variable || !isLocal(*Variable) || !Variable->getType()->isPointerType())
    return escapes(Source);
  if (!Aliases.insert(Variable).second)
    return Error::success();
  for (const Expr *Use : Code.uses(*Variable)) {
    // Assigning to an alias is harmless, since it never releases the buffer.
    const Stmt *Outer = Code.parent(*Use);
    const auto *Write = dyn_cast_if_present<BinaryOperator>(Outer);
    const auto *Step = dyn_cast_if_present<UnaryOperator>(Outer);
    if ((Write && Write->isAssignmentOp()) ||
        (Step && Step->isIncrementDecrementOp()))
      Use = cast<Expr>(Outer);
    if (Error Doubt = pointer(*Use))
      return Doubt;
  }
  return checkVisible(*Variable);
}

/// \p Value points into the buffer.
Error BorrowFinder::pointer(const Expr &Value) {
  const Stmt *Parent = Code.parent(Value);
  if (Value.getType()->isBooleanType() || Code.isUnevaluated(Value) ||
      Code.isDiscarded(Value) || isa_and_present<LambdaExpr, IfStmt>(Parent))
    return Error::success();
  if (const ValueDecl *Variable = Code.initialisedBy(Value))
    return alias(Variable, Value);
  const auto *Outer = dyn_cast_if_present<Expr>(Parent);
  if (!Outer || !Value.getType()->isPointerType())
    return escapes(Value);

  if (isa<ParenExpr, CastExpr, FullExpr, ConditionalOperator>(Outer))
    return pointer(*Outer);
  if (isa<ArraySubscriptExpr, MemberExpr>(Outer))
    return element(*Outer);
  if (isa<CallExpr, CXXConstructExpr, CXXDeleteExpr>(Outer))
    return argument(Value, *Outer);
  if (const auto *Unary = dyn_cast<UnaryOperator>(Outer)) {
    if (Unary->getOpcode() == UO_Deref)
      return element(*Outer);
    return Unary->getOpcode() == UO_LNot ? Error::success() : escapes(Value);
  }
  const auto *Binary = dyn_cast<BinaryOperator>(Outer);
  if (!Binary)
    return escapes(Value);
  if (Binary->isAssignmentOp())
    if (Error Doubt = alias(named(*Binary->getLHS()->IgnoreParens()), Value))
      return Doubt;
  return Binary->getType()->isPointerType() ? pointer(*Binary)
                                            : Error::success();
}

/// \p Object lies in the buffer.
Error BorrowFinder::element(const Expr &Object) {
  const auto *Outer = dyn_cast_if_present<Expr>(Code.parent(Object));
  if (isa_and_present<ParenExpr, MemberExpr>(Outer))
    return element(*Outer);
  if (Outer && (addressed(*Outer) == Object.IgnoreParens() ||
                Object.getType()->isArrayType()))
    return pointer(*Outer);
  Found[&Object] = Code.isRead(Object) ? Borrow::Read : Borrow::Write;
  return Error::success();
}

Error BorrowFinder::libraryArgument(const Expr &Call, bool IsConst) {
  std::string Name = libraryCallee(Call);
  bool IsGpu = ir::isCudaApi(Name) || lower::builtinModels().isGpuLibrary(Name);
  if (lower::mayRetainBuffer(Name))
    return escapes(Call);
  if (IsGpu && ir::hasTrait(Name, ir::Trait::Async))
    Found[&Call] = IsConst ? Borrow::AsyncUpload : Borrow::AsyncDownload;
  else if (!IsConst || !Found.contains(&Call))
    Found[&Call] = IsConst ? Borrow::Read : Borrow::Write;
  return Call.getType()->isPointerType() ? pointer(Call) : Error::success();
}

Error BorrowFinder::argument(const Expr &Value, const Expr &Call) {
  if (isa<CXXDeleteExpr>(Call) || libraryCallee(Call) == "free") {
    Found[&Call] = Borrow::Release;
    return Error::success();
  }
  if (isa<CUDAKernelCallExpr>(Call))
    return Error::success();
  bool IsConst = Value.getType()->getPointeeType().isConstQualified();
  if (Value.isGLValue())
    return escapes(Value);
  if (!libraryCallee(Call).empty())
    return libraryArgument(Call, IsConst);

  const FunctionDecl *Callee = userCallee(Call);
  if (!Callee)
    return escapes(Value);
  Statements Operands = childrenOf(Call);
  // The callee comes first, and then the object of a member operator.
  size_t Index = find(Operands, &Value) - Operands.begin() -
                 isa<CallExpr>(Call) -
                 (isa<CXXOperatorCallExpr>(Call) && isa<CXXMethodDecl>(Callee));
  return alias(Index < Callee->getNumParams() ? Callee->getParamDecl(Index)
                                              : nullptr,
               Value);
}

Expected<Borrows> findBorrows(const Syntax &Code, Editor &Text,
                              const ValueDecl &Owner, const Expr &Store) {
  BorrowFinder Follow(Code, Text);
  if (Error Doubt = Follow.owner(Owner, Store))
    return Doubt;
  return std::move(Follow.Found);
}

/// Streams in different functions are taken to be equal, since the analysis has
/// matched them. In an array of streams, a varying index is taken to go with a
/// part of the buffer.
bool RaceFinder::isOnStream(const CallExpr &Call) const {
  const Expr *Own = streamOf(Code, Copy), *Other = streamOf(Code, Call);
  if (!Own || !Other)
    return Own == Other;
  if (Code.functionOf(Call) != Code.functionOf(Copy) ||
      Expr::isSameComparisonOperand(Own, Other))
    return true;
  auto Variables = [](const Expr *Stream) {
    return filter_to_vector(allIn<Expr>(*Stream), [](const Expr *E) {
      return isa_and_present<VarDecl, FieldDecl>(named(*E));
    });
  };
  auto Mine = Variables(Own), Theirs = Variables(Other);
  return !Mine.empty() && Theirs.size() > 1 &&
         named(*Mine[0]) == named(*Theirs[0]);
}

bool RaceFinder::isWait(const Stmt &S) const {
  const ir::Api *Row = cudaCallee(S);
  if (!Row)
    return false;
  const auto &Call = cast<CallExpr>(S);
  if (isBlockingDownload(Code, Call))
    return !streamOf(Code, Copy);
  return Row->Does == ir::Effect::Wait &&
         (!Row->has(ir::Trait::TakesStream) || isOnStream(Call));
}

bool RaceFinder::conflictsWith(const Stmt &S, Borrow Use) const {
  if (Uses.lookup(&Copy) == Borrow::AsyncUpload &&
      (Use == Borrow::Read || Use == Borrow::AsyncUpload))
    return false;
  if (Use == Borrow::AsyncUpload || Use == Borrow::AsyncDownload)
    return !isOnStream(cast<CallExpr>(S));
  return Use != Borrow::Release;
}

bool RaceFinder::passesJump(const Stmt &Jump) {
  if (isa<GotoStmt, IndirectGotoStmt>(Jump))
    Race = &Jump;
  else if (!isa<ReturnStmt>(Jump))
    resumeAfter(*childrenOf(*Code.targetOf(Jump)).back());
  else if (Entered.empty())
    resumeInCallers(Code.functionOf(Jump));
  else
    Summaries[Entered.back()] = true;
  return false;
}

bool RaceFinder::passes(const Stmt &S) {
  Statements Parts = childrenOf(S);
  if (const auto *If = dyn_cast<IfStmt>(&S)) {
    if (!passes(*If->getCond()))
      return false;
    bool Then = passes(*Parts.end()[If->getElse() ? -2 : -1]);
    return !If->getElse() || passes(*Parts.back()) || Then;
  }
  // These may skip any of their parts, and a lambda may be run by a library.
  if (isa<ConditionalOperator, LambdaExpr>(S)) {
    for (const Stmt *Part : Parts)
      passes(*Part);
    return true;
  }
  if (isa<SwitchStmt>(S)) {
    for (const Stmt *Part : childrenOf(*Parts.back()))
      passes(*Part);
    return true;
  }
  if (!all_of(Parts, [&](const Stmt *Part) { return passes(*Part); }))
    return false;

  // A jump inside a macro is taken for an error path, and ignored.
  if (isa<ReturnStmt, BreakStmt, ContinueStmt, GotoStmt, IndirectGotoStmt>(S))
    return S.getBeginLoc().isFileID() && passesJump(S);
  if (isWait(S) || endsProgram(S))
    return false;
  if (const auto *Use = Uses.find(&S); Use != Uses.end()) {
    if (conflictsWith(S, Use->second))
      Race = &S;
    // A release becomes cudaFreeHost, which waits for the copy.
    return Use->second != Borrow::Release;
  }
  const FunctionDecl *Callee = userCallee(S);
  if (!Callee)
    return true;
  if (Summaries.try_emplace(Callee, false).second) {
    Entered.push_back(Callee);
    bool FallsOut = passes(*Callee->getBody());
    Summaries[Entered.pop_back_val()] |= FallsOut;
  }
  return Summaries[Callee];
}

void RaceFinder::resumeInCallers(const FunctionDecl *Function) {
  if (!Entered.empty()) {
    Summaries[Entered.back()] = true;
    return;
  }
  if (Function && Function->isMain())
    return;
  if (!Function || Code.uses(*Function).empty()) {
    Race = &Copy;
    return;
  }
  for (const Expr *Name : Code.uses(*Function)) {
    const Stmt *Call = Code.parent(Code.withCasts(*Name));
    if (Call && userCallee(*Call) == Function)
      resumeAfter(*Call);
    else
      Race = &Copy;
  }
}

void RaceFinder::resumeAfter(const Stmt &S) {
  if (Race || !Resumed.insert(&S).second)
    return;
  const Stmt *Outer = Code.parent(S);
  if (!Outer || isa<LambdaExpr>(Outer))
    return resumeInCallers(Code.functionOf(S));
  if (isa<CompoundStmt>(Outer)) {
    if (!all_of(Code.after(S), [&](const Stmt *Next) { return passes(*Next); }))
      return;
  } else if (loopBody(*Outer) || !Code.isDiscarded(S)) {
    // The next iteration, or the branches after a condition.
    if (!isa<Expr, DeclStmt>(Outer))
      passes(*Outer);
  }
  resumeAfter(*Outer);
}

const Stmt *findRace(const Syntax &Code, const Borrows &Uses) {
  for (auto [Use, Kind] : Uses)
    if (Kind == Borrow::AsyncUpload || Kind == Borrow::AsyncDownload)
      if (const Stmt *Race = RaceFinder(Code, Uses, *cast<CallExpr>(Use)).run())
        return Race;
  return nullptr;
}

} // namespace xfer::rewrite
