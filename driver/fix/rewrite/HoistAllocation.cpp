// Moves a release behind its loop, and onto every other way out. The allocation
// goes in front of the loop if that is sure to run it. Otherwise it stays where
// it is and runs only once, so that it passes no guard.

#include "driver/fix/rewrite/Calls.h"
#include "driver/fix/rewrite/Loops.h"

using namespace clang;

namespace xfer::rewrite {
namespace {

class Hoister : RewriteJob {
public:
  /// \p Via is the call in the loop that leads to the allocation, or null.
  Hoister(const RewriteJob &Job, const Stmt &Loop, const CallExpr *Via,
          ArrayRef<const VarDecl *> Outputs)
      : RewriteJob(Job), Loop(Loop), Via(Via), Outputs(Outputs),
        Buffer(*Outputs[0]), Allocation(Code.statementOf(Subject)),
        Body(*Code.blockOf(Allocation)) {}

  Expected<driver::Fix> run();

private:
  Error findReleases();
  Error checkUses();
  Error checkJumps();
  Error rewriteReleases();
  Error releaseOnExits();
  Error moveDeclarations();
  Error passBuffer();
  Error leaveWait(const CallExpr &Call);
  bool isHeldAt(const Stmt &S) const;
  bool isReleasedFor(const Stmt &Jump) const;
  bool leavesFunction(const Stmt &S) const;
  std::string releaseAt(const Stmt &Statement);
  std::string null() const;

  const Stmt &Loop;
  const CallExpr *Via;
  /// What the allocation sets: the buffer, and any pitch.
  ArrayRef<const VarDecl *> Outputs;
  const VarDecl &Buffer;
  const Stmt &Allocation;
  const CompoundStmt &Body;
  /// The release at the end of the body, and the releases in branches.
  const CallExpr *Release = nullptr;
  SmallVector<const CallExpr *> EarlyReleases;
  bool IsLazy = true;
  /// The statements to put in front of the loop.
  SmallVector<std::string> Hoisted;
};

} // namespace

std::string Hoister::null() const {
  return Buffer.getType()->isPointerType() ? Code.nullPointer().str() : "0";
}

/// Whether \p S goes elsewhere than to the statement after the loop.
bool Hoister::leavesFunction(const Stmt &S) const {
  return isa<ReturnStmt, GotoStmt, IndirectGotoStmt, CXXThrowExpr>(
             isa<Expr>(S) ? cast<Expr>(S).IgnoreImplicit() : &S) &&
         llvm::is_contained({Code.functionOf(Loop), Code.functionOf(Subject)},
                            Code.functionOf(S));
}

bool Hoister::isHeldAt(const Stmt &S) const {
  return Code.isWithin(S, Body) &&
         Code.precedes(Allocation.getBeginLoc(), S.getBeginLoc()) &&
         !Code.precedes(Code.statementOf(*Release).getEndLoc(),
                        S.getBeginLoc());
}

bool Hoister::isReleasedFor(const Stmt &Jump) const {
  return any_of(EarlyReleases, [&](const CallExpr *Early) {
    return any_of(Code.after(Code.statementOf(*Early)), [&](const Stmt *Later) {
      return Code.isWithin(Jump, *Later);
    });
  });
}

Error Hoister::findReleases() {
  for (const CallExpr *Call : allIn<CallExpr>(Body)) {
    const ir::Api *Row = cudaCallee(*Call);
    if (!Row || Row->Does != ir::Effect::Release ||
        holderOf(*Call->getArg(0)) != &Buffer)
      continue;
    const Stmt &Statement = Code.statementOf(*Call);
    if (!isOwnStatement(Code, Text, *Call) || !Row->has(ir::Trait::Blocks) ||
        Row->has(ir::Trait::CudaArray) ||
        Code.functionOf(*Call) != Code.functionOf(Subject))
      return refuse("a release is not a statement of its own");
    if (Code.blockOf(Statement) != &Body)
      EarlyReleases.push_back(Call);
    else if (!Release)
      Release = Call;
  }
  if (!Release || !Code.precedes(Subject.getBeginLoc(), Release->getBeginLoc()))
    return refuse("the block that allocates " + quoted(Buffer) +
                  " does not itself release it");
  return Error::success();
}

Error Hoister::checkUses() {
  for (const VarDecl *Variable : Outputs)
    for (const Expr *Use : Code.uses(*Variable)) {
      if (Code.isWithin(*Use, Allocation))
        continue;
      if (!isHeldAt(*Use))
        return refuse(quoted(*Variable) +
                      " is also used where it is not allocated");
      // A launch takes the addresses of its arguments, and only reads them.
      const auto *Address =
          dyn_cast_if_present<UnaryOperator>(Code.parent(*Use));
      bool IsKernelArgument =
          Address && Address->getOpcode() == UO_AddrOf &&
          isa_and_present<InitListExpr>(Code.parent(Code.withCasts(*Address)));
      if (!Code.isRead(*Use) && !IsKernelArgument &&
          !isa_and_present<LambdaExpr>(Code.parent(*Use)))
        return refuse("the loop may change " + quoted(*Variable));
    }
  return Error::success();
}

/// A path that goes on without the release may have kept the buffer. One that
/// leaves the loop's function keeps it as before.
Error Hoister::checkJumps() {
  Statements Jumps = jumpsOutOf(Code, Body);
  if (Via)
    append_range(Jumps, make_filter_range(allIn(Body), [&](const Stmt *S) {
                   return leavesFunction(*S) &&
                          !checksError(Code, Code.statementOf(*S));
                 }));
  for (const Stmt *Jump : Jumps)
    if (isHeldAt(*Jump) && !isReleasedFor(*Jump))
      return refuse("a jump skips the release, so " + quoted(Buffer) +
                    " may be kept");
  for (const Stmt *Call : {&Allocation, &Code.statementOf(*Release)})
    if (Text.mayHavePragma(*Call) || !jumpsOutOf(Code, *Call).empty())
      return refuse("the statement is tied to the loop");
  if (anyIn(Via ? *Code.functionOf(Subject)->getBody() : Loop,
            llvm::IsaPred<CXXTryStmt, LabelStmt>))
    return refuse("a handler or a label may skip the release");
  return Error::success();
}

/// A release waits for the device, and the code may rely on that.
Error Hoister::leaveWait(const CallExpr &Call) {
  if (llvm::none_of(Known.Waits,
                    [&](const Place &Each) { return Code.isAt(Call, Each); })) {
    Text.remove(Code.statementOf(Call));
    return Error::success();
  }
  StringRef Wait = ir::familyOf(libraryCallee(Call)) == ir::ApiFamily::Runtime
                       ? "cudaDeviceSynchronize"
                       : "cuCtxSynchronize";
  if (Code.lookup(Wait, Call).empty())
    return refuse("'" + Wait + "' is not declared there");
  if (const Stmt &Statement = Code.statementOf(Call); Code.blockOf(Statement))
    Text.insertBefore(Statement, KeptWaitComment);
  Text.replace(Text.extent(Call), Wait + "()");
  return Error::success();
}

Error Hoister::rewriteReleases() {
  for (const CallExpr *Early : EarlyReleases) {
    Statements Rest = Code.after(Code.statementOf(*Early));
    bool Jumps = any_of(
        Rest, [&](const Stmt *S) { return !jumpsOutOf(Code, *S).empty(); });
    bool Leaves = !Rest.empty() && !Jumps && leavesFunction(*Rest.back());
    if ((Leaves && !Via) ||
        (!Rest.empty() && !Jumps && endsProgram(*Rest.back())))
      continue;
    if (!Leaves &&
        (Rest.size() != 1 || !isa<BreakStmt, ContinueStmt>(Rest[0]) ||
         Code.isWithin(*Code.targetOf(*Rest[0]), Body)))
      return refuse("a branch releases " + quoted(Buffer) + " and goes on");
    if (Error Doubt = leaveWait(*Early))
      return Doubt;
  }
  return leaveWait(*Release);
}

/// The release, for a place next to \p Statement.
std::string Hoister::releaseAt(const Stmt &Statement) {
  const Stmt &Final = Code.statementOf(*Release);
  std::string Line = Text.copy(Final);
  if (Via || dependsOnLoop(Code, Loop, Final, Outputs)) {
    std::string Call = Text.text(*Release);
    Line = (ir::familyOf(libraryCallee(*Release)) == ir::ApiFamily::Runtime
                ? checked(Code, Text, Call, Statement)
                : Call) +
           ";";
  }
  // Releasing nothing fails where there is no GPU.
  return IsLazy ? Text.guarded(Buffer.getName(), Line) : Line;
}

Error Hoister::releaseOnExits() {
  for (const Stmt *Exit : allIn(Loop)) {
    if (!leavesFunction(*Exit) || isa<FullExpr>(Exit) || isHeldAt(*Exit) ||
        Code.isWithin(*Exit, Allocation))
      continue;
    const Stmt &Statement = Code.statementOf(*Exit);
    if (!Text.spellsOut(*Exit) || !leavesFunction(Statement) ||
        (Via && Code.isWithin(*Via, Statement)) ||
        anyIn(Loop, llvm::IsaPred<CXXTryStmt>))
      return refuse("a way out of the loop has no room for a release");
    Text.replaceWithLines(Statement,
                          releaseAt(Loop) + "\n" + Text.copy(Statement));
  }
  Text.insertAfter(Loop, releaseAt(Loop));
  return Error::success();
}

Error Hoister::moveDeclarations() {
  for (const VarDecl *Variable : Outputs) {
    std::string Start = Variable == &Buffer && IsLazy ? " = " + null() : "";
    const DeclStmt *Declaration = Code.declarationOf(*Variable);
    if (!Via && !Code.isWithin(*Declaration, Loop)) {
      if (!Start.empty())
        Hoisted.push_back(Variable->getNameAsString() + Start + ";");
      continue;
    }
    if (!Code.blockOf(*Declaration) ||
        (Variable->hasInit() && !Code.isNull(*Variable->getInit())) ||
        !isKnownBefore(Code, Loop, Variable->getType()))
      return refuse("the declaration of " + quoted(*Variable) + " cannot move");
    if (Error Doubt = checkWiderScope(Code, Loop, *Variable))
      return Doubt;
    Hoisted.push_back(Text.cutDeclarator(*Declaration, *Variable) + Start +
                      ";");
  }
  return Error::success();
}

/// Makes the callee's variable a parameter.
Error Hoister::passBuffer() {
  const FunctionDecl &Callee = *Code.functionOf(Subject);
  const auto *Method = dyn_cast<CXXMethodDecl>(&Callee);
  if (Outputs.size() > 1 || !Code.Context.getLangOpts().CPlusPlus ||
      Callee.isExternC() || Callee.isVariadic() ||
      Callee.isTemplateInstantiation() || Callee.isOverloadedOperator() ||
      (Method && Method->isVirtual()) || Via->getDirectCallee() == nullptr ||
      any_of(Callee.parameters(), std::mem_fn(&ParmVarDecl::hasDefaultArg)) ||
      Code.blockOf(*Code.declarationOf(Buffer)) != Callee.getBody())
    return refuse(quoted(Callee) + " cannot take the buffer as a parameter");
  if (anyIn(*Callee.getBody(), [&](const Stmt &S) {
        return named(S) && named(S) != &Buffer &&
               named(S)->getDeclName() == Buffer.getDeclName();
      }))
    return refuse("in " + quoted(Callee) + ", " + quoted(Buffer) +
                  " also names something else");
  if (Text.hasConditionalCode(Text.extent(*Callee.getBody())) ||
      Text.hidesUseOf(Callee, Text.wholeFile()))
    return refuse("code that is not compiled here also has a part in " +
                  quoted(Callee));

  std::string Parameter;
  llvm::raw_string_ostream Out(Parameter);
  Code.Context.getLValueReferenceType(Buffer.getType())
      .print(Out, Code.Context.getPrintingPolicy(), Buffer.getName());
  bool IsFirst = Callee.param_empty();
  for (const FunctionDecl *Each : Callee.redecls()) {
    FunctionTypeLoc Written = Each->getFunctionTypeLoc();
    if (!Written || !Text.holds(Each->getLocation()))
      return refuse("another file declares " + quoted(Callee));
    unsigned End = Text.extent(Written.getRParenLoc()).Begin;
    Text.replace({IsFirst ? Text.extent(Written.getLParenLoc()).End : End, End},
                 (IsFirst ? "" : ", ") + Parameter);
  }
  unsigned End = Text.extent(Via->getRParenLoc()).Begin;
  Text.replace({End, End}, (IsFirst ? "" : ", ") + Buffer.getName());
  return Error::success();
}

Expected<driver::Fix> Hoister::run() {
  IsLazy = Via || !opensLoop(Code, Loop, Allocation) ||
           dependsOnLoop(Code, Loop, Allocation, Outputs);
  for (auto Step : {&Hoister::findReleases, &Hoister::checkUses,
                    &Hoister::checkJumps, &Hoister::rewriteReleases,
                    &Hoister::releaseOnExits, &Hoister::moveDeclarations})
    if (Error Doubt = (this->*Step)())
      return Doubt;
  if (Error Doubt = Via ? passBuffer() : Error::success())
    return Doubt;
  if (IsLazy)
    Text.replaceWithLines(Allocation, Text.guarded("!" + Buffer.getName(),
                                                   Text.copy(Allocation)));
  else
    Hoisted.push_back(Text.cut(Allocation));
  Text.insertBefore(Loop, llvm::join(Hoisted, "\n"));
  return Text.finish("allocate " + quoted(Buffer) + " once for the whole loop",
                     Editor::Safety::NeedsJudgement);
}

static bool isSize(const ir::Api &Row, size_t Argument) {
  return any_of(Row.Bindings, [&](const ir::Binding &Each) {
    return Each.Argument == Argument && Each.Is == ir::Role::Size;
  });
}

Expected<driver::Fix> hoistAllocation(const RewriteJob &Job) {
  auto [Request, Known, Code, Subject, Text] = Job;
  const ir::Api *Row = cudaCallee(Subject);
  if (!Row || !isOwnStatement(Code, Text, Subject))
    return refuse("the allocation is not a statement of its own");
  SmallVector<const VarDecl *, 2> Outputs;
  for (auto [Index, Argument] :
       llvm::enumerate(cast<CallExpr>(Subject).arguments())) {
    const Expr *Out = addressed(*Argument);
    const auto *Variable =
        Out ? dyn_cast_if_present<VarDecl>(named(*Out)) : nullptr;
    if (Variable && isLocal(*Variable) && Code.declarationOf(*Variable) &&
        Variable->getType()->isScalarType())
      Outputs.push_back(Variable);
    else if (Index == 0 || Argument->getType()->isPointerType())
      return refuse("it is no CUDA allocation into a local variable");
    else if (Argument->HasSideEffects(Code.Context, false) ||
             (!isSize(*Row, Index) && !Code.constant(*Argument)))
      return refuse(
          "its arguments are not known to be the same in each iteration");
  }

  const CallExpr *Via = nullptr;
  if (Request.Via.isValid()) {
    Statements Calls = Code.at(Request.Via);
    if (Calls.size() != 1 || !isa<CallExpr>(Calls[0]) ||
        !Text.spellsOut(*Calls[0]))
      return refuse("the call in the loop is not written in this file");
    Via = cast<CallExpr>(Calls[0]);
  }
  Expected<const Stmt &> Loop = findLoop(Job, Via ? *Via : Subject);
  if (!Loop)
    return Loop.takeError();
  return Hoister(Job, *Loop, Via, Outputs).run();
}

} // namespace xfer::rewrite
