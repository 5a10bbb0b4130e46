// The body of a coroutine that suspends is run on a path of its own, which
// never comes back to the caller. Unknown code runs at each suspension.

#include "checks/analysis/lower/Coroutines.h"
#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"

using namespace clang;

namespace xfer::lower {

static bool isAlwaysReady(const CoroutineSuspendExpr &Suspension) {
  return className(Suspension.getCommonExpr()->getType()) ==
         "std::suspend_never";
}

static bool maySuspend(const Stmt *S) {
  if (!S || isa<LambdaExpr>(S))
    return false;
  if (const auto *Suspension = dyn_cast<CoroutineSuspendExpr>(S))
    return !isAlwaysReady(*Suspension) || maySuspend(Suspension->getOperand());
  return llvm::any_of(S->children(), maySuspend);
}

/// Runs unknown code on the coroutine's arguments and on \p Other.
static void yieldControl(FunctionLowering &F, Operand Other) {
  std::vector<Operand> Reached = F.Parameters;
  Reached.push_back(Other);
  F.Calls.emitCall(Operand::unknown(), std::move(Reached), F.Context.VoidTy,
                   Operand::none());
}

void lowerCoroutine(FunctionLowering &F, const FunctionDecl &Function,
                    const CoroutineBodyStmt &Coroutine, Builder::Code Body) {
  F.Exprs.bind(*Coroutine.getPromiseDecl(), F.B.unknownPointer());
  if (!maySuspend(Coroutine.getInitSuspendStmt()) &&
      !maySuspend(Coroutine.getBody()))
    return Body();

  Builder::Label Run = F.B.label(), End = F.B.label();
  F.B.mayJump(Run);
  yieldControl(F, F.Unit.function(Function));
  F.B.jump(End);
  F.B.place(Run);
  F.Stmts.statement(Coroutine.getInitSuspendStmt());
  Body();
  F.B.emit(Op::Stop, {});
  F.B.place(End);
}

Operand lowerSuspension(FunctionLowering &F,
                        const CoroutineSuspendExpr &Suspension, Operand Into) {
  Operand Awaiter = F.Exprs.address(Suspension.getCommonExpr());
  if (!isAlwaysReady(Suspension))
    yieldControl(F, Awaiter);
  if (!Suspension.getResumeExpr())
    return F.Exprs.unsupported(Suspension, Into);
  F.Exprs.bind(*Suspension.getOpaqueValue(), Awaiter);
  return F.Exprs.lower(*Suspension.getResumeExpr(), Into);
}

} // namespace xfer::lower
