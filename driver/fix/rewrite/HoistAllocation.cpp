// Moves an allocation in front of its loop, and its release behind the loop and
// onto every other way out.

#include "driver/fix/rewrite/Calls.h"
#include "driver/fix/rewrite/Rewrites.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace xfer::rewrite {
namespace {

class Hoister : RewriteJob {
public:
  Hoister(const RewriteJob &Job, const Stmt &Loop, const VarDecl &Buffer)
      : RewriteJob(Job), Loop(Loop), Buffer(Buffer),
        Allocation(Code.statementOf(Subject)), Body(*Code.blockOf(Allocation)) {
  }

  Expected<driver::Fix> run();

private:
  Error checkLoop();
  Error findReleases();
  Error checkUses();
  Error takeAlong(const Stmt &Moved);
  Error takeDeclaration(const VarDecl &Variable);
  Error checkScope(const VarDecl &Variable);
  Error checkInvariant(const ValueDecl &D);
  Error releaseOnExits();
  Error rewriteEarlyRelease(const CallExpr &Early);

  const DeclStmt *declarationOf(const ValueDecl &D) const;
  bool startsWithAllocation(const VarDecl &Variable) const;
  bool leavesLoop(const Stmt &S) const;
  bool finishesWork(const CallExpr &Call) const;
  bool isIdleAt(const Stmt &Statement) const;
  std::string waitInPlaceOf(const CallExpr &Release);

  const Stmt &Loop;
  const VarDecl &Buffer;
  const Stmt &Allocation;
  const CompoundStmt &Body;
  /// The release at the end of an iteration, and the releases in branches.
  const CallExpr *Release = nullptr;
  SmallVector<const CallExpr *> EarlyReleases;
  /// The declarations that are hoisted with the allocation.
  llvm::DenseSet<const Stmt *> Declarations;
};

} // namespace

static bool isRelease(const Stmt &S) {
  const ir::Api *Row = cudaCallee(S);
  return Row && Row->Does == ir::Effect::Release &&
         Row->has(ir::Trait::Blocks) && !Row->has(ir::Trait::CudaArray);
}

const DeclStmt *Hoister::declarationOf(const ValueDecl &D) const {
  for (const DeclStmt *Each : allIn<DeclStmt>(Loop))
    if (llvm::is_contained(Each->decls(), &D))
      return Each;
  return nullptr;
}

Error Hoister::checkLoop() {
  for (const Stmt *Block = &Body;;) {
    const Stmt *Inner = Code.parent(*Block);
    if (!Inner || loopBody(*Inner) != Block)
      return refuse("the allocation is conditional");
    if (!Text.pragmasBefore(*Inner).empty())
      return refuse("a pragma governs the loop");
    if (Inner == &Loop)
      break;
    Block = Code.blockOf(*Inner) ? Code.blockOf(*Inner) : Inner;
  }
  if (!Code.blockOf(Loop) || Loop.getBeginLoc().isMacroID())
    return refuse("the loop is not a statement of a block");
  if (Text.hasConditionalCode(Text.statement(Loop)))
    return refuse("the loop has code that is compiled conditionally");
  if (anyIn(Loop, llvm::IsaPred<LabelStmt>))
    return refuse("the loop has a label");
  if (reaches(Loop, [&](const Stmt &S) {
        return changesDevice(S) && !precedesExit(Code, S);
      }))
    return refuse("the loop changes the device");
  return Error::success();
}

Error Hoister::findReleases() {
  for (const CallExpr *Call : allIn<CallExpr>(Loop)) {
    if (!isRelease(*Call) || holderOf(*Call->getArg(0)) != &Buffer)
      continue;
    const Stmt &Statement = Code.statementOf(*Call);
    if (!Text.wrapperOf(*Call) || !Code.isWholeStatement(Statement) ||
        !Code.blockOf(Statement) ||
        !isa<DeclRefExpr>(Call->getArg(0)->IgnoreParenCasts()))
      return refuse("a release is not a statement of its own");
    if (Code.blockOf(Statement) != &Body)
      EarlyReleases.push_back(Call);
    else if (!Release)
      Release = Call;
  }
  if (!Release || !Code.precedes(Subject.getBeginLoc(), Release->getBeginLoc()))
    return refuse("the body of the loop does not itself release " +
                  quoted(Buffer));
  return Error::success();
}

Error Hoister::checkUses() {
  for (const Expr *Use : Code.uses(Buffer)) {
    if (Code.isWithin(*Use, Allocation) ||
        Code.isWithin(*Use, Code.statementOf(*Release)))
      continue;
    if (!Code.isWithin(*Use, Body) ||
        Code.precedes(Use->getBeginLoc(), Allocation.getBeginLoc()) ||
        Code.precedes(Release->getBeginLoc(), Use->getBeginLoc()))
      return refuse(quoted(Buffer) + " is also used where it is not allocated");
    // A launch takes the addresses of its arguments, and only reads them.
    const auto *Address = dyn_cast_if_present<UnaryOperator>(Code.parent(*Use));
    bool IsKernelArgument =
        Address && Address->getOpcode() == UO_AddrOf &&
        isa_and_present<InitListExpr>(Code.parent(Code.withCasts(*Address)));
    if (!Code.isRead(*Use) && !IsKernelArgument &&
        !isa_and_present<LambdaExpr>(Code.parent(*Use)))
      return refuse("the loop may change " + quoted(Buffer));
  }
  return Error::success();
}

Error Hoister::checkInvariant(const ValueDecl &D) {
  auto MayChange = [&](const Stmt &S) {
    if (named(S) != &D)
      return !isLocal(D) && !D.getType().isConstQualified() &&
             callsUnknownCode(S);
    return !Code.isRead(cast<Expr>(S));
  };
  // Through a pointer or a reference to it, the loop could change it unseen.
  auto IsAliased = [&](const Expr *Use) {
    const auto *Outer = dyn_cast_if_present<Expr>(Code.parent(*Use));
    if (Outer && addressed(*Outer))
      return !isa_and_present<CallExpr>(Code.parent(Code.withCasts(*Outer)));
    return !Code.isRead(*Use) &&
           (Code.initialisedBy(*Use) || isa_and_present<LambdaExpr>(Outer));
  };
  if (reaches(Loop, MayChange) || any_of(Code.uses(D), IsAliased))
    return refuse("the loop may change " + quoted(D));
  return Error::success();
}

/// Whether whatever \p Variable held is overwritten in each iteration.
bool Hoister::startsWithAllocation(const VarDecl &Variable) const {
  ArrayRef<const Expr *> Uses = Code.uses(Variable);
  const auto *Address =
      Uses.empty() ? nullptr : dyn_cast<UnaryOperator>(Code.parent(*Uses[0]));
  const Stmt *Call = Address ? Code.parent(Code.withCasts(*Address)) : nullptr;
  const ir::Api *Row = Call ? ir::findApi(libraryCallee(*Call)) : nullptr;
  return Row && Row->Does == ir::Effect::Allocate &&
         Code.blockOf(Code.statementOf(*Call)) == &Body;
}

/// A wider scope must not hide another name, nor be jumped into.
Error Hoister::checkScope(const VarDecl &Variable) {
  auto IsNamesake = [&](const Decl *Other) {
    const auto *Named = dyn_cast_if_present<NamedDecl>(Other);
    return Named && Named != &Variable &&
           Named->getDeclName() == Variable.getDeclName();
  };
  const CompoundStmt &Block = *Code.blockOf(Loop);
  // The block shares its scope with parameters, and with the head of a loop.
  Statements Peers = childrenOf(Block);
  if (const Stmt *Owner = Code.parent(Block))
    append_range(Peers, childrenOf(*Owner));
  append_range(Peers, allIn<DeclStmt>(Loop));
  bool Clashes = any_of(Code.functionOf(Loop)->parameters(), IsNamesake) ||
                 any_of(Peers, [&](const Stmt *S) {
                   return isa<DeclStmt>(S) &&
                          any_of(cast<DeclStmt>(S)->decls(), IsNamesake);
                 });
  if (Clashes || anyIn(Block, [&](const Stmt &S) {
        const ValueDecl *D = named(S);
        return IsNamesake(D) &&
               (!isLocal(*D) ||
                Code.precedes(D->getLocation(), Block.getBeginLoc()));
      }))
    return refuse("outside the loop, " + quoted(Variable) +
                  " names something else");
  if (Variable.hasInit() && any_of(Code.after(Loop), [](const Stmt *S) {
        return isa<SwitchCase>(S) || anyIn(*S, llvm::IsaPred<LabelStmt>);
      }))
    return refuse("a jump would pass the declaration of " + quoted(Variable));
  return Error::success();
}

Error Hoister::takeDeclaration(const VarDecl &Variable) {
  const DeclStmt &Declaration = *declarationOf(Variable);
  if (Code.blockOf(Declaration) != &Body ||
      Declaration.getBeginLoc().isMacroID())
    return refuse("the allocation depends on " + quoted(Variable) +
                  ", which belongs to the loop");
  if (!Declarations.insert(&Declaration).second)
    return Error::success();
  for (const Decl *Each : Declaration.decls()) {
    const auto *Sibling = dyn_cast<VarDecl>(Each);
    if (!Sibling || !Sibling->getType()->isScalarType())
      return refuse("the declaration of " + quoted(Variable) + " cannot move");
    if (Error Doubt = checkScope(*Sibling))
      return Doubt;
    if (Sibling->hasInit() && !startsWithAllocation(*Sibling))
      if (Error Doubt = checkInvariant(*Sibling))
        return Doubt;
  }
  return takeAlong(Declaration);
}

/// Proves that \p Moved means the same outside the loop, given the declarations
/// that this adds.
Error Hoister::takeAlong(const Stmt &Moved) {
  for (const DeclStmt *Each : allIn<DeclStmt>(Loop))
    for (const Decl *D : Each->decls())
      if (const auto *Type = dyn_cast<NamedDecl>(D);
          Type && !isa<VarDecl>(Type))
        return refuse("the loop declares " + quoted(*Type));

  for (const Expr *E : allIn<Expr>(Moved)) {
    // A macro around the call moves with it, so only the operands are checked.
    bool IsOperand =
        isa<DeclStmt>(Moved) || (E != &Subject && Code.isWithin(*E, Subject));
    const ValueDecl *D = named(*E);
    const auto *Unary = dyn_cast<UnaryOperator>(E);
    const auto *Call = dyn_cast<CXXMemberCallExpr>(E);
    bool Loads =
        isa<ArraySubscriptExpr>(E) ||
        (Unary && Unary->getOpcode() == UO_Deref) ||
        (isa<MemberExpr>(E) && cast<MemberExpr>(E)->isArrow() &&
         !isa<CXXThisExpr>(cast<MemberExpr>(E)->getBase()->IgnoreImpCasts()));
    bool IsSize = Call && StringRef(libraryCallee(*Call)).ends_with("::size");
    if (IsOperand && !Code.constant(*E) && !Code.isUnevaluated(*E) &&
        (Loads || (isa<CallExpr>(E) && !IsSize) ||
         E->HasSideEffects(Code.Context, /*IncludePossibleEffects=*/false)))
      return refuse("the size is not known to be the same before the loop");

    if (!isa_and_present<VarDecl, FieldDecl>(D))
      continue;
    const DeclStmt *Declaration = declarationOf(*D);
    if (Declaration && Code.isWithin(*Declaration, Moved))
      continue;
    if (Declaration)
      if (Error Doubt = takeDeclaration(*cast<VarDecl>(D)))
        return Doubt;
    if (IsOperand && D != &Buffer && !Code.isUnevaluated(*E))
      if (Error Doubt = checkInvariant(*D))
        return Doubt;
  }
  return Error::success();
}

/// Whether \p Call waits for all the work that the loop queues.
bool Hoister::finishesWork(const CallExpr &Call) const {
  const ir::Api *Row = cudaCallee(Call);
  bool Waits = Row && Row->Does == ir::Effect::Wait &&
               !Row->argumentFor(ir::Role::Event);
  if ((Waits && !Row->has(ir::Trait::TakesStream)) || isRelease(Call))
    return true;
  if (!Waits && !isBlockingDownload(Code, Call))
    return false;
  const Expr *Awaited = streamOf(Code, Call);
  return !reaches(Loop, [&](const Stmt &S) {
    if (!queuesWork(S))
      return callsUnknownCode(S);
    // A library takes its stream from a handle.
    if (!isa<CUDAKernelCallExpr>(S) && !ir::isCudaApi(libraryCallee(S)))
      return true;
    const Expr *Stream = streamOf(Code, cast<CallExpr>(S));
    return Stream && Awaited ? !Expr::isSameComparisonOperand(Stream, Awaited)
                             : Stream != Awaited;
  });
}

/// A release waits for the device, and the code may rely on that.
bool Hoister::isIdleAt(const Stmt &Statement) const {
  auto MayQueue = [](const Stmt &S) {
    return queuesWork(S) || callsUnknownCode(S);
  };
  Statements Block = childrenOf(*Code.blockOf(Statement));
  for (const Stmt *Earlier :
       reverse(llvm::make_range(Block.begin(), find(Block, &Statement)))) {
    if (reaches(*Earlier, MayQueue))
      return false;
    if (any_of(allIn<CallExpr>(*Earlier), [&](const CallExpr *Call) {
          return &Code.statementOf(*Call) == Earlier && finishesWork(*Call);
        }))
      return true;
  }
  return !reaches(Loop, MayQueue);
}

std::string Hoister::waitInPlaceOf(const CallExpr &Call) {
  const Stmt &Statement = Code.statementOf(Call);
  Extent Whole = Text.statement(Statement), Inner = Text.extent(Call);
  return Text.text({Whole.Begin, Inner.Begin}) +
         (ir::familyOf(libraryCallee(Call)) == ir::ApiFamily::Runtime
              ? "cudaDeviceSynchronize()"
              : "cuCtxSynchronize()") +
         Text.text({Inner.End, Whole.End});
}

/// Whether \p S goes elsewhere than to the statement after the loop.
bool Hoister::leavesLoop(const Stmt &S) const {
  return isa<ReturnStmt, GotoStmt, IndirectGotoStmt, CXXThrowExpr>(
             isa<Expr>(S) ? cast<Expr>(S).IgnoreImplicit() : &S) &&
         Code.functionOf(S) == Code.functionOf(Loop);
}

Error Hoister::rewriteEarlyRelease(const CallExpr &Early) {
  const Stmt &Statement = Code.statementOf(Early);
  Statements Rest = Code.after(Statement);
  auto Jumps = [&](const Stmt *S) {
    return anyIn(*S, [&](const Stmt &Part) {
      return isa<BreakStmt, ContinueStmt>(Part) &&
             !Code.isWithin(*Code.targetOf(Part), *S);
    });
  };
  if (!Rest.empty() &&
      (endsProgram(*Rest.back()) || leavesLoop(*Rest.back())) &&
      none_of(Rest, Jumps))
    return Error::success();
  if (Rest.size() != 1 || !isa<BreakStmt, ContinueStmt>(Rest[0]) ||
      Code.targetOf(*Rest[0]) != Code.parent(Body))
    return refuse("a branch releases " + quoted(Buffer) + " and goes on");
  if (isIdleAt(Statement))
    Text.remove(Statement);
  else
    Text.replace(Text.statement(Statement), waitInPlaceOf(Early));
  return Error::success();
}

Error Hoister::releaseOnExits() {
  const Stmt &Final = Code.statementOf(*Release);
  std::string Line = Text.copy(Final);
  for (const Stmt *Exit : allIn(Loop)) {
    if (!leavesLoop(*Exit) || isa<FullExpr>(Exit) ||
        Code.isWithin(*Exit, Allocation) || Code.isWithin(*Exit, Final))
      continue;
    const Stmt &Statement = Code.statementOf(*Exit);
    if (any_of(EarlyReleases, [&](const CallExpr *Early) {
          const Stmt &Releasing = Code.statementOf(*Early);
          return Code.isWithin(*Exit, *Code.blockOf(Releasing)) &&
                 !Code.precedes(Exit->getBeginLoc(), Releasing.getBeginLoc());
        }))
      continue;
    bool IsCaught =
        isa<CXXThrowExpr>(Exit) && anyIn(Loop, llvm::IsaPred<CXXTryStmt>);
    if (!Text.spellsOut(*Exit) || !leavesLoop(Statement) || IsCaught ||
        mentions(Statement, Buffer)) {
      // This exit already left the buffer allocated, so the fix adds no leak.
      if (Code.precedes(Allocation.getBeginLoc(), Exit->getBeginLoc()) &&
          Code.precedes(Exit->getBeginLoc(), Final.getBeginLoc()))
        continue;
      return refuse("a way out of the loop has no room for a release");
    }
    if (Code.blockOf(Statement)) {
      Text.insertBefore(Statement, Line);
    } else {
      Extent Old = Text.statement(Statement);
      Text.replace(Old, "{ " + Line + " " + Text.text(Old) + " }");
    }
  }
  return Error::success();
}

Expected<driver::Fix> Hoister::run() {
  for (auto Step : {&Hoister::checkLoop, &Hoister::findReleases,
                    &Hoister::checkUses, &Hoister::releaseOnExits})
    if (Error Doubt = (this->*Step)())
      return Doubt;
  const Stmt &Final = Code.statementOf(*Release);
  for (const Stmt *Moved : {&Allocation, &Final}) {
    if (!Text.pragmasBefore(*Moved).empty() ||
        anyIn(*Moved, [&](const Stmt &S) {
          return isa<BreakStmt, ContinueStmt>(S) &&
                 !Code.isWithin(*Code.targetOf(S), *Moved);
        }))
      return refuse("the statement is tied to the loop");
    if (Error Doubt = takeAlong(*Moved))
      return Doubt;
  }
  for (const CallExpr *Early : EarlyReleases)
    if (Error Doubt = rewriteEarlyRelease(*Early))
      return Doubt;

  std::string Hoisted;
  for (const Stmt *Each : Body.body())
    if (Declarations.contains(Each))
      Hoisted += Text.cut(*Each) + "\n";
  Text.insertBefore(Loop, Hoisted + Text.cut(Allocation));
  if (isIdleAt(Final)) {
    Text.insertAfter(Loop, Text.cut(Final));
  } else {
    Text.replace(Text.statement(Final), waitInPlaceOf(*Release));
    Text.insertAfter(Loop, Text.copy(Final));
  }
  return Text.finish("allocate " + quoted(Buffer) + " once, before the loop",
                     Editor::Safety::NeedsJudgement);
}

Expected<driver::Fix> hoistAllocation(const RewriteJob &Job) {
  auto [Request, Code, Subject, Text] = Job;
  const auto *Call = dyn_cast<CallExpr>(&Subject);
  const Expr *Out = Call && ir::isCudaApi(libraryCallee(*Call))
                        ? addressed(*Call->getArg(0))
                        : nullptr;
  const ValueDecl *Buffer = Out ? named(*Out) : nullptr;
  if (!Buffer || !isLocal(*Buffer) || Buffer->getType()->isReferenceType())
    return refuse("it is no CUDA allocation into a local variable");
  const Stmt &Statement = Code.statementOf(Subject);
  if (!Text.wrapperOf(Subject) || !Code.isWholeStatement(Statement) ||
      !Code.blockOf(Statement))
    return refuse("the allocation is not a statement of its own");
  for (const Stmt *Loop : Code.at(Request.Anchor))
    if (Code.isWithin(Subject, *Loop))
      return Hoister(Job, *Loop, *cast<VarDecl>(Buffer)).run();
  return refuse("the loop is not written in this function");
}

} // namespace xfer::rewrite
