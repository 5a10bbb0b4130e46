// Blocks are emitted in source order. A jump out of a scope runs its
// destructors.

#include "checks/analysis/lower/StatementLowering.h"
#include "checks/analysis/lower/Coroutines.h"
#include "checks/analysis/lower/FunctionLowering.h"
#include "clang/AST/Attr.h"
#include "clang/AST/StmtOpenMP.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace xfer::lower {

/// The depth of a label that a `goto` names before it is declared.
constexpr size_t UnknownDepth = SIZE_MAX;

void StatementLowering::define(const FunctionDecl &Function,
                               std::optional<unsigned> VariantLevels) {
  F.InLibrary = F.Models.isLibrary(Function);
  auto Here = F.at(Function.getLocation());
  ReturnType = Function.getReturnType();
  bindParameters(Function);
  if (!ReturnType->isVoidType() && !ResultAddress)
    ReturnSlot = B.slot(Builder::WordSize);
  Epilogue = {B.label(), 0};
  if (VariantLevels)
    F.Exceptions.beginVariant(*VariantLevels);

  body(Function);
  if (const auto *Destructor = dyn_cast<CXXDestructorDecl>(&Function))
    F.Objects.destroyMembersAndBases(*Destructor->getParent());
  Operand Result = ReturnSlot ? B.load(ReturnSlot) : Operand::none();
  if (!VariantLevels)
    return B.emit(Op::Return, {Result});
  Operand Made = isa<CXXConstructorDecl>(Function) ? F.This
                 : isAddress(ReturnType)           ? Result
                                                   : ResultAddress;
  F.Exceptions.endVariant(Made);
}

/// Lowers all up to the epilogue.
void StatementLowering::body(const FunctionDecl &Function) {
  const Stmt *Body = Function.getBody();
  if (const auto *Coroutine = dyn_cast<CoroutineBodyStmt>(Body)) {
    lowerCoroutine(F, Function, *Coroutine, [&] {
      statement(Coroutine->getBody());
      B.place(Epilogue.Target);
    });
    if (ResultAddress)
      F.Calls.handToLibrary({ResultAddress, ReturnType});
    return;
  }
  const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function);
  const auto *Try = Constructor ? dyn_cast<CXXTryStmt>(Body) : nullptr;
  auto Covered = [&] {
    if (Constructor)
      F.Objects.constructBasesAndMembers(*Constructor);
    statement(Try ? Try->getTryBlock() : Body);
  };
  if (Try)
    F.Exceptions.tryStatement(*Try, Covered, /*Rethrows=*/true);
  else
    Covered();
  B.place(Epilogue.Target);
}

void StatementLowering::bindParameters(const FunctionDecl &Function) {
  if (isAggregate(ReturnType))
    ResultAddress = B.parameter(/*IsPointer=*/true);
  if (const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
      Method && Method->isImplicitObjectMemberFunction()) {
    F.This = F.Parameters.emplace_back(B.parameter(/*IsPointer=*/true));
    if (Method->getParent()->isLambda())
      F.Exprs.bindCaptures(*Method->getParent());
  }
  for (const ParmVarDecl *Parameter : Function.parameters())
    F.Parameters.push_back(B.parameter(isAggregate(Parameter->getType()) ||
                                       isAddress(Parameter->getType())));

  // A scalar gets a slot. Anything else was passed by address.
  for (auto [Parameter, Passed] :
       llvm::zip_equal(Function.parameters(),
                       llvm::drop_begin(F.Parameters, F.This ? 1 : 0))) {
    QualType Type = Parameter->getType();
    if (isAggregate(Type) || Type->isReferenceType()) {
      F.Exprs.bind(*Parameter, Passed);
      continue;
    }
    auto Here = F.at(Parameter->getLocation());
    Operand Home =
        B.slot(sizeOf(Context, Type), F.Unit.string(Parameter->getName()));
    F.Memory.store({Home, Type}, Passed);
    F.Exprs.bind(*Parameter, Home);
  }
  if (!F.InLibrary)
    markGivenStreams(Function);
}

Modelled StatementLowering::streamIn(QualType Type, Operand Passed) {
  QualType Object = Type.getNonReferenceType();
  if (isStream(Type))
    return Passed;
  // A reference that is not const may be there to receive a stream.
  if (isStream(Object) && Object.isConstQualified())
    return B.load(Passed, ir::Pointer);
  const LibraryModel *Model = F.Models.modelOf(Object);
  return Model ? Model->streamOf(F, {Passed, Object}) : std::nullopt;
}

void StatementLowering::markGivenStreams(const FunctionDecl &Function) {
  bool IsGiven = false;
  for (auto [Parameter, Passed] :
       llvm::zip_equal(Function.parameters(),
                       llvm::drop_begin(F.Parameters, F.This ? 1 : 0))) {
    auto Here = F.at(Parameter->getSourceRange());
    if (Modelled Stream = streamIn(Parameter->getType(), Passed)) {
      B.mark(ir::Mark::GivenStream, *Stream);
      IsGiven = true;
    }
  }
  if (IsGiven)
    return;
  for (const ParmVarDecl *Parameter : Function.parameters()) {
    const LibraryModel *Model =
        F.Models.modelOf(Parameter->getType().getNonReferenceType());
    auto Here = F.at(Parameter->getSourceRange());
    if (Modelled Stream = Model ? Model->ambientStreamOf(F) : std::nullopt)
      return B.emit({.Code = Op::Mark,
                     .Marks = ir::Mark::GivenStream,
                     .Name = F.Unit.string(Model->ambientStreamName()),
                     .Operands = {*Stream}});
  }
}

void StatementLowering::initializeGlobal(const VarDecl &Variable) {
  auto Here = F.at(Variable.getLocation());
  F.Cleanups.scope([&] {
    F.Objects.initialize({F.Unit.variable(Variable), Variable.getType()},
                         Variable.getInit());
  });
  // These temporaries live as long as the program.
  F.Cleanups.takeExtended();
}

void StatementLowering::leave(const Exit &To) {
  F.Cleanups.unwind(To.Depth);
  B.jump(To.Target);
}

StatementLowering::Exit &StatementLowering::labelFor(const void *Key) {
  auto [Entry, IsNew] = Labels.try_emplace(Key);
  if (IsNew)
    Entry->second = {B.label(), UnknownDepth};
  return Entry->second;
}

void StatementLowering::statement(const Stmt *S) {
  if (!S)
    return;
  // Only the statement under a directive is lowered. OpenMP.h reads the pragma.
  if (const auto *Directive = dyn_cast<OMPExecutableDirective>(S)) {
    if (Directive->hasAssociatedStmt() && !Directive->isStandaloneDirective())
      statement(Directive->getRawStmt());
    return;
  }
  OpenMPPragmas Pragmas;
  SourceLocation Begin =
      Context.getSourceManager().getExpansionLoc(S->getBeginLoc());
  if (!F.InLibrary && Begin != std::exchange(LastPragma, Begin))
    Pragmas = F.Unit.pragmasBefore(Begin);

  if (Pragmas.BarrierBefore)
    B.emit(Op::Barrier, {});
  if (Pragmas.Parallel)
    B.emit(Op::BeginThread,
           {Pragmas.Threads ? constant(Pragmas.Threads) : Operand::unknown()});
  Enclosing.emplace_back(S, F.Cleanups.depth());
  plainStatement(*S);
  Enclosing.pop_back();
  if (Pragmas.Parallel)
    B.emit(Op::EndThread, {});
  if (Pragmas.BarrierAfter)
    B.emit(Op::Barrier, {});
}

/// The parts of a `while`, a `for` or a range-based `for`.
struct StatementLowering::LoopParts {
  /// Declared before the test, and before the body.
  const Stmt *TestVariable = nullptr;
  const Expr *Test = nullptr;
  const Stmt *BodyVariable = nullptr;
  const Stmt *Body = nullptr;
  const Expr *Step = nullptr;
};

void StatementLowering::plainStatement(const Stmt &S) {
  if (const auto *E = dyn_cast<Expr>(&S)) {
    F.Exprs.evaluateFully(E);
  } else if (const auto *Block = dyn_cast<CompoundStmt>(&S)) {
    F.Cleanups.scope([&] {
      for (const Stmt *Child : Block->body())
        statement(Child);
      if (!F.InLibrary && Block->getRBracLoc().isFileID() &&
          F.Unit.pragmasBefore(Block->getRBracLoc()).BarrierBefore)
        B.emit(Op::Barrier, {});
    });
  } else if (const auto *Declarations = dyn_cast<DeclStmt>(&S)) {
    for (const Decl *D : Declarations->decls())
      if (const auto *Variable = dyn_cast<VarDecl>(D))
        declare(*Variable);
  } else if (const auto *If = dyn_cast<IfStmt>(&S)) {
    F.Cleanups.scope([&] { ifStatement(*If); });
  } else if (const auto *Switch = dyn_cast<SwitchStmt>(&S)) {
    F.Cleanups.scope([&] { switchStatement(*Switch); });
  } else if (const auto *Case = dyn_cast<SwitchCase>(&S)) {
    B.place(labelFor(Case).Target);
    statement(Case->getSubStmt());
  } else if (const auto *Do = dyn_cast<DoStmt>(&S)) {
    doStatement(*Do);
  } else if (const auto *While = dyn_cast<WhileStmt>(&S)) {
    loop(S, {.TestVariable = While->getConditionVariableDeclStmt(),
             .Test = While->getCond(),
             .Body = While->getBody()});
  } else if (const auto *For = dyn_cast<ForStmt>(&S)) {
    F.Cleanups.scope([&] {
      statement(For->getInit());
      loop(S, {.TestVariable = For->getConditionVariableDeclStmt(),
               .Test = For->getCond(),
               .Body = For->getBody(),
               .Step = For->getInc()});
    });
  } else if (const auto *Each = dyn_cast<CXXForRangeStmt>(&S)) {
    F.Cleanups.scope([&] {
      statement(Each->getInit());
      for (const DeclStmt *Part :
           {Each->getRangeStmt(), Each->getBeginStmt(), Each->getEndStmt()})
        statement(Part);
      loop(S, {.Test = Each->getCond(),
               .BodyVariable = Each->getLoopVarStmt(),
               .Body = Each->getBody(),
               .Step = Each->getInc()});
    });
  } else if (isa<BreakStmt>(S)) {
    leave(Break);
  } else if (isa<ContinueStmt>(S)) {
    leave(Continue);
  } else if (const auto *Return = dyn_cast<ReturnStmt>(&S)) {
    returnStatement(*Return);
  } else if (const auto *Finish = dyn_cast<CoreturnStmt>(&S)) {
    statement(Finish->getPromiseCall());
    leave(Epilogue);
  } else if (const auto *Goto = dyn_cast<GotoStmt>(&S)) {
    gotoStatement(*Goto);
  } else if (const auto *Labelled = dyn_cast<LabelStmt>(&S)) {
    auto Here = F.at(Labelled->getIdentLoc());
    Exit &Label = labelFor(Labelled->getDecl());
    Label.Depth = F.Cleanups.depth();
    B.place(Label.Target);
    statement(Labelled->getSubStmt());
  } else if (const auto *Attributed = dyn_cast<AttributedStmt>(&S)) {
    statement(Attributed->getSubStmt());
  } else if (const auto *Try = dyn_cast<CXXTryStmt>(&S)) {
    F.Exceptions.tryStatement(*Try, [&] { statement(Try->getTryBlock()); });
  } else if (isa<IndirectGotoStmt>(S)) {
    B.emit(Op::Stop, {});
  }
}

void StatementLowering::gotoStatement(const GotoStmt &Goto) {
  Exit To = labelFor(Goto.getLabel());
  const LabelStmt *Label = Goto.getLabel()->getStmt();
  // A jump forwards leaves the statements that end before its label.
  if (To.Depth == UnknownDepth && Label)
    for (auto [Around, Depth] : llvm::reverse(Enclosing))
      if (Around->getEndLoc().isValid() &&
          Context.getSourceManager().isBeforeInTranslationUnit(
              Around->getEndLoc(), Label->getIdentLoc()))
        To.Depth = Depth;
  leave(To);
}

void StatementLowering::declare(const VarDecl &Variable) {
  if (Variable.hasGlobalStorage())
    return declareStatic(Variable);
  auto Here = F.at(Variable.getLocation());
  QualType Type = Variable.getType();
  const Expr *Init = Variable.getInit();
  if (Type->isReferenceType()) {
    F.Exprs.bind(Variable,
                 Init ? F.Exprs.evaluateFully(Init) : B.unknownPointer());
  } else {
    Located Object{
        B.slot(sizeOf(Context, Type), F.Unit.string(Variable.getName())), Type};
    F.Exprs.bind(Variable, Object.Address);
    if (Variable.isInvalidDecl())
      B.mark(ir::Mark::LostCode);
    if (Init)
      F.Cleanups.scope([&] { F.Objects.initialize(Object, Init); });
    else if (Variable.isInvalidDecl())
      F.Calls.handToLibrary(Object);
    F.Cleanups.push(Object);
    if (const auto *Cleanup = Variable.getAttr<CleanupAttr>())
      F.Cleanups.pushCall(Object, *Cleanup->getFunctionDecl());
  }
  for (Located Temporary : F.Cleanups.takeExtended())
    F.Cleanups.push(Temporary);

  if (const auto *Parts = dyn_cast<DecompositionDecl>(&Variable))
    for (const BindingDecl *Part : Parts->bindings())
      if (const VarDecl *Holder = Part->getHoldingVar())
        declare(*Holder);
}

void StatementLowering::declareStatic(const VarDecl &Variable) {
  const Expr *Init = Variable.getInit();
  if (!Init || F.InLibrary || Init->isValueDependent())
    return;
  if (Init->isConstantInitializer(Context,
                                  Variable.getType()->isReferenceType()))
    return F.Unit.initializeAtStart(Variable);
  Operand Done = F.Unit.guardOf(Variable);
  B.when(B.compute(Op::Eq, {B.load(Done), constant(0)}), [&] {
    B.store(Done, constant(1));
    initializeGlobal(Variable);
    B.emit(Op::Forget, {F.Unit.variable(Variable)});
  });
}

void StatementLowering::ifStatement(const IfStmt &If) {
  if (If.isConsteval())
    return statement(If.isNegatedConsteval() ? If.getThen() : If.getElse());
  statement(If.getInit());
  statement(If.getConditionVariableDeclStmt());
  auto Then = [&] { F.Cleanups.scope([&] { statement(If.getThen()); }); };
  auto Else = [&] { F.Cleanups.scope([&] { statement(If.getElse()); }); };
  B.when(F.Exprs.evaluateFully(If.getCond()), Then,
         If.getElse() ? Builder::Code(Else) : nullptr);
}

void StatementLowering::switchStatement(const SwitchStmt &Switch) {
  statement(Switch.getInit());
  statement(Switch.getConditionVariableDeclStmt());
  Operand Subject = F.Exprs.evaluateFully(Switch.getCond());
  llvm::SaveAndRestore Outer(Break, {B.label(), F.Cleanups.depth()});

  Builder::Label Default = Break.Target;
  for (const SwitchCase *Entry = Switch.getSwitchCaseList(); Entry;
       Entry = Entry->getNextSwitchCase()) {
    const auto *Case = dyn_cast<CaseStmt>(Entry);
    if (!Case) {
      Default = labelFor(Entry).Target;
      continue;
    }
    Builder::Label Next = B.label();
    Operand Matches =
        Case->caseStmtIsGNURange()
            ? Operand::unknown()
            : B.compute(Op::Eq, {Subject, F.Exprs.value(Case->getLHS())});
    B.branch(Matches, labelFor(Entry).Target, Next);
    B.place(Next);
  }
  B.jump(Default);
  statement(Switch.getBody());
  B.place(Break.Target);
}

void StatementLowering::doStatement(const DoStmt &Do) {
  auto Body = [&](Builder::Label End) {
    llvm::SaveAndRestore OuterBreak(Break, {End, F.Cleanups.depth()});
    llvm::SaveAndRestore OuterContinue(Continue,
                                       {B.label(), F.Cleanups.depth()});
    F.Cleanups.scope([&] { statement(Do.getBody()); });
    B.place(Continue.Target);
  };
  if (auto Test = F.Exprs.fold(*Do.getCond()); Test && Test->Value == 0) {
    Builder::Label End = B.label();
    Body(End);
    return B.place(End);
  }
  auto Here = F.at(Do.getSourceRange());
  B.loop(B.Where, /*Counted=*/false, nullptr, [&](Builder::Label End) {
    Body(End);
    Builder::Label Again = B.label();
    B.branch(F.Exprs.evaluateFully(Do.getCond()), Again, End);
    B.place(Again);
  });
}

/// The variable that is the first operand of \p E, if that is the operator
/// \p Wanted, built in or overloaded.
static const Decl *firstOperand(const Expr *E, OverloadedOperatorKind Wanted) {
  E = E->IgnoreImplicit()->IgnoreParens();
  const Expr *First = nullptr;
  if (const auto *Call = dyn_cast<CXXOperatorCallExpr>(E);
      Call && Call->getOperator() == Wanted)
    First = Call->getArg(0);
  else if (const auto *Unary = dyn_cast<UnaryOperator>(E);
           Unary && Wanted == OO_PlusPlus && Unary->isIncrementOp())
    First = Unary->getSubExpr();
  else if (const auto *Binary = dyn_cast<BinaryOperator>(E);
           Binary && Wanted == OO_ExclaimEqual && Binary->getOpcode() == BO_NE)
    First = Binary->getLHS();
  const auto *Ref =
      First ? dyn_cast<DeclRefExpr>(First->IgnoreParenImpCasts()) : nullptr;
  return Ref ? Ref->getDecl() : nullptr;
}

void StatementLowering::loop(const Stmt &Whole, const LoopParts &Parts) {
  // In `for (...; i != n; ++i)` the test bounds the number of iterations.
  const Decl *Stepped = Parts.Step && Parts.Test
                            ? firstOperand(Parts.Step, OO_PlusPlus)
                            : nullptr;
  bool Ascends =
      Stepped && Stepped == firstOperand(Parts.Test, OO_ExclaimEqual);
  size_t Depth = F.Cleanups.depth();
  auto Test = [&] {
    statement(Parts.TestVariable);
    Operand Condition = F.Exprs.evaluateFully(Parts.Test);
    if (Ascends)
      B.assumeAscending(Condition);
    return Condition;
  };
  auto Body = [&](Builder::Label End) {
    llvm::SaveAndRestore OuterBreak(Break, {End, Depth});
    llvm::SaveAndRestore OuterContinue(Continue,
                                       {B.label(), F.Cleanups.depth()});
    F.Cleanups.scope([&] {
      statement(Parts.BodyVariable);
      statement(Parts.Body);
    });
    B.place(Continue.Target);
    if (Parts.Step)
      F.Exprs.evaluateFully(Parts.Step);
    F.Cleanups.popTo(Depth);
  };
  B.loop(F.InLibrary ? 0 : F.Unit.span(Whole.getSourceRange()),
         /*Counted=*/Parts.Step != nullptr,
         Parts.Test ? llvm::function_ref<Operand()>(Test) : nullptr, Body);
}

void StatementLowering::returnStatement(const ReturnStmt &Return) {
  auto Here = F.at(Return.getSourceRange());
  const Expr *Result = Return.getRetValue();
  if (Result && ResultAddress)
    F.Cleanups.scope(
        [&] { F.Objects.initialize({ResultAddress, ReturnType}, Result); });
  else if (Result && ReturnSlot)
    B.store(ReturnSlot, F.Exprs.evaluateFully(Result));
  else if (Result)
    F.Exprs.evaluateFully(Result);
  leave(Epilogue);
}

} // namespace xfer::lower
