// Each thunk is built in a FunctionLowering of its own.

#include "checks/analysis/lower/Thunks.h"
#include "checks/analysis/lower/ApiCall.h"
#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"

using namespace clang;

namespace xfer::lower {

/// A function that calls \p Method virtually.
static Operand dispatchingThunk(FunctionLowering &F,
                                const CXXMethodDecl &Method) {
  FunctionLowering Thunk(F.Unit);
  Operand Result;
  if (isAggregate(Method.getReturnType()))
    Result = Thunk.B.parameter(/*IsPointer=*/true);
  std::vector<Operand> Passed{Thunk.B.parameter(/*IsPointer=*/true)};
  for (const ParmVarDecl *Parameter : Method.parameters())
    Passed.push_back(Thunk.B.parameter(isAggregate(Parameter->getType()) ||
                                       isAddress(Parameter->getType())));
  Operand Callee =
      Thunk.Calls.virtualCallee(Passed.front(), *Method.getParent(), Method);
  Thunk.B.emit(Op::Return,
               {Thunk.Calls.emitCall(Callee, std::move(Passed),
                                     Method.getReturnType(), Result)});
  return F.Unit.addThunk(std::move(Thunk.B));
}

Operand functionAddress(FunctionLowering &F, const FunctionDecl &Function) {
  if (const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
      Method && Method->isVirtual())
    return dispatchingThunk(F, *Method);
  std::string Name = qualifiedName(Function);
  const ir::Api *Row = F.Unit.findApi(Function, Name);
  auto IsScalar = [](const ParmVarDecl *Parameter) {
    return Parameter->getType()->isScalarType();
  };
  if (!Row || isa<CXXMethodDecl>(Function) ||
      isAggregate(Function.getReturnType()) ||
      !llvm::all_of(Function.parameters(), IsScalar))
    return F.Unit.function(Function, F.InLibrary);

  FunctionLowering Thunk(F.Unit);
  SmallVector<const Expr *> Given;
  for (const ParmVarDecl *Parameter : Function.parameters()) {
    QualType Type = Parameter->getType();
    auto *Argument =
        new (F.Context) OpaqueValueExpr(SourceLocation(), Type, VK_PRValue);
    Thunk.Exprs.bind(*Argument, Thunk.B.parameter(isAddress(Type)));
    Given.push_back(Argument);
  }
  CallSite Site{.Callee = Function,
                .Name = Name,
                .Arguments = Given,
                .ResultType = Function.getReturnType()};
  Thunk.B.emit(Op::Return, {lowerApiCall(Thunk, *Row, Site)});
  return F.Unit.addThunk(std::move(Thunk.B));
}

Operand invokingThunk(FunctionLowering &F, QualType Callable,
                      const FunctionProtoType &Signature, bool TakesClosure) {
  FunctionLowering Thunk(F.Unit);
  Operand Result, Closure = constant(0);
  if (isAggregate(Signature.getReturnType()))
    Result = Thunk.B.parameter(/*IsPointer=*/true);
  if (TakesClosure)
    Closure = Thunk.B.parameter(/*IsPointer=*/true);
  SmallVector<Located> Values;
  for (QualType Type : Signature.param_types())
    Values.push_back(
        {Thunk.B.parameter(isAggregate(Type) || isAddress(Type)), Type});
  for (Located &Value : Values)
    Value = isAggregate(Value.Type) || Value.Type->isReferenceType()
                ? Located{Value.Address, Value.Type.getNonReferenceType()}
                : Thunk.Memory.spill(Value.Address, Value.Type);
  Thunk.B.emit(Op::Return,
               {Thunk.Calls.invoke({Closure, Callable}, Values, Result)});
  return F.Unit.addThunk(std::move(Thunk.B));
}

Operand lambdaAddress(FunctionLowering &F, const CallSite &Site) {
  F.Exprs.evaluate(Site.Object);
  const auto *Signature =
      Site.ResultType->getPointeeType()->getAs<FunctionProtoType>();
  return invokingThunk(F, Site.Object->getType(), *Signature,
                       /*TakesClosure=*/false);
}

Located keepCallable(FunctionLowering &F, const Expr *Callable) {
  return keepCallable(F, F.Exprs.locate(Callable), !Callable->isLValue());
}

Located keepCallable(FunctionLowering &F, Located Given, bool Moves) {
  if (Given.Type->isFunctionType())
    Given = F.Memory.spill(Given.Address, F.Context.getPointerType(Given.Type));
  Located Kept{
      F.Memory.allocate(Allocator::Container, F.Memory.size(Given.Type), 0, ""),
      Given.Type};
  F.Objects.constructFrom(Kept, Given, Moves);
  return Kept;
}

} // namespace xfer::lower
