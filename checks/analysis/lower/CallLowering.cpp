// A call goes to its row of the API table, else to its library's model, and
// else becomes a call instruction.

#include "checks/analysis/lower/CallLowering.h"
#include "checks/analysis/lower/ApiCall.h"
#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/Overloads.h"
#include "checks/analysis/lower/Thunks.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace xfer::lower {

const Expr *CallLowering::withoutBaseCasts(const Expr *E) const {
  while (const auto *Cast = dyn_cast<ImplicitCastExpr>(E->IgnoreParens())) {
    const Expr *Source = Cast->getSubExpr();
    bool IsUpcast = Cast->getCastKind() == CK_DerivedToBase ||
                    Cast->getCastKind() == CK_UncheckedDerivedToBase;
    QualType Type = Cast->getType();
    if (Type->isPointerType())
      Type = Type->getPointeeType();
    // Stop at a modelled base of a user's class, so that its model is used.
    const RecordDecl *Derived = Source->getType()->getAsRecordDecl();
    if (F.Models.modelOf(Type) && !(Derived && F.Models.isLibrary(*Derived)))
      break;
    if (!IsUpcast && Cast->getCastKind() != CK_NoOp)
      break;
    E = Source;
  }
  return E;
}

Operand CallLowering::call(const CallExpr &Call, Operand Into) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (Callee && (Callee->isConstexpr() || Callee->getBuiltinID()))
    if (auto Folded = Call.isPRValue() ? F.Exprs.fold(Call) : std::nullopt)
      return *Folded;
  auto Here = F.at(Call.getSourceRange());
  QualType ResultType = Call.isGLValue()
                            ? Context.getLValueReferenceType(Call.getType())
                            : Call.getType();
  Arguments Given(Call.getArgs(), Call.getNumArgs());
  if (!Callee) {
    if (isa<CXXPseudoDestructorExpr>(Call.getCallee()->IgnoreParens()))
      return Operand::none();
    Operand Target = F.Exprs.value(Call.getCallee());
    std::vector<Operand> Operands;
    if (const auto *Method = dyn_cast<CXXMemberCallExpr>(&Call))
      Operands.push_back(F.Exprs.evaluate(Method->getImplicitObjectArgument()));
    for (const Expr *E : Given)
      Operands.push_back(argument(E));
    return emitCall(Target, std::move(Operands), ResultType, Into);
  }

  const auto *Method = dyn_cast<CXXMethodDecl>(Callee);
  const auto *Member = dyn_cast<MemberExpr>(Call.getCallee()->IgnoreParens());
  const Expr *Object = nullptr;
  if (Method && isa<CXXOperatorCallExpr>(Call) &&
      !Method->isExplicitObjectMemberFunction())
    Object = Given.consume_front();
  else if (Member)
    Object = Member->getBase();
  if (Method && !Method->isImplicitObjectMemberFunction())
    Object = nullptr;

  CallSite Site{.Callee = *Callee,
                .Name = qualifiedName(*Callee),
                .Object = Object ? withoutBaseCasts(Object) : nullptr,
                .ThroughPointer = Member && Member->isArrow(),
                .Arguments = Given,
                .ResultType = ResultType,
                .Result = Into,
                .InMacro = F.InLibrary ? 0 : F.Unit.spanInMacro(Call)};
  if (Modelled Result = modelledCall(Site))
    return *Result;
  Site.Object = Object;
  return plainCall(Site, /*Virtually=*/Method && Method->isVirtual() &&
                             !(Member && Member->hasQualifier()));
}

Operand CallLowering::plainCall(const CallSite &Site, bool Virtually) {
  const FunctionDecl &Callee = Site.Callee;
  const auto *Method = dyn_cast<CXXMethodDecl>(&Callee);
  std::vector<Operand> Operands;
  if (Site.Object) {
    Operand Self = objectOf(Site);
    if (Method->isTrivial() && Site.Arguments.size() == 1) {
      F.Memory.copyBits({Self, Method->getFunctionObjectParameterType()},
                        F.Exprs.address(Site.Arguments[0]));
      return Self;
    }
    Self.ReadOnly = Method->isConst();
    Self.Extent =
        Virtually ? 0
                  : sizeOf(Context, Method->getFunctionObjectParameterType());
    Operands.push_back(Self);
  }
  for (const Expr *E : Site.Arguments)
    Operands.push_back(argument(E));

  Operand Target = F.Unit.function(Callee, F.InLibrary);
  if (Virtually && !Method->hasAttr<FinalAttr>() &&
      !Method->getParent()->isEffectivelyFinal())
    Target = virtualCallee(Operands[0], *Site.Object->getBestDynamicClassType(),
                           *Method);
  bool IsLibrary = F.Models.isLibrary(Callee);
  bool IsCuda = IsLibrary && ir::isCudaApi(Site.Name);
  bool IsGpuLibrary = F.Models.isGpuLibrary(Site.Name);
  if (auto Stream = streamParameter(Callee);
      IsCuda && (Stream || ir::hasTrait(Site.Name, ir::Trait::Launches)))
    B.emit({.Code = Op::Launch,
            .Name = F.Unit.string(Site.Name),
            .Operands = {Stream ? Operands[*Stream] : Operand::unknown()}});

  // A library call that gets only numbers and literals changes nothing that is
  // tracked, so it is dropped.
  bool Inert = IsLibrary && !F.Models.isFollowed(Callee, F.InLibrary) &&
               !IsGpuLibrary && !Site.Result && !Site.Object &&
               llvm::none_of(Site.Arguments, [](const Expr *E) {
                 return (E->isGLValue() || !E->getType()->isArithmeticType()) &&
                        !isa<StringLiteral>(E->IgnoreParenImpCasts());
               });
  Operand Result = Inert ? F.Exprs.unknown(Site.ResultType)
                         : emitCall(Target, std::move(Operands),
                                    Site.ResultType, Site.Result);
  if (Callee.isNoReturn())
    B.emit(Op::Stop, {});
  // CUDA's calls are assumed to succeed, which leaves error paths out.
  if ((IsCuda || (IsGpuLibrary && !Callee.hasBody())) &&
      Site.ResultType->isEnumeralType())
    return constant(0);
  return Result;
}

Modelled CallLowering::modelledCall(const CallSite &Site) {
  if (!Site.isConstruction())
    if (const ir::Api *Row = F.Unit.findApi(Site.Callee, Site.Name))
      return lowerApiCall(F, *Row, Site);
  if (const auto *Conversion = dyn_cast<CXXConversionDecl>(&Site.Callee);
      Conversion && Conversion->getParent()->isLambda())
    return lambdaAddress(F, Site);
  return F.Models.isModelled(Site.Callee) ? libraryCall(Site) : std::nullopt;
}

/// Finds the object of the call, and offers the call to the models.
Modelled CallLowering::libraryCall(CallSite Site) {
  SmallVector<const Expr *, 2> Operands;
  if (Site.isConstruction()) {
    Site.ObjectType = Site.ResultType;
  } else if (Site.Object) {
    QualType Type = Site.Object->getType();
    Site.ObjectType = Site.ThroughPointer ? Type->getPointeeType() : Type;
  } else if (Site.Callee.isOverloadedOperator() && !Site.Arguments.empty()) {
    for (const Expr *E : Site.Arguments)
      Operands.push_back(withoutBaseCasts(E));
    Site.Object = Operands.front();
    Site.ObjectType = Site.Object->getType();
    Site.Arguments = Arguments(Operands).drop_front();
  }

  if (isa<CXXDestructorDecl>(Site.Callee) && Site.Object) {
    F.Objects.destroy({objectOf(Site), Site.ObjectType});
    return Operand::none();
  }
  if (const LibraryModel *Model = F.Models.modelOf(Site.ObjectType))
    return Model->callOnObject(F, Site);
  for (const LibraryModel *Model : F.Models.modelsAt(Site.Callee))
    if (Modelled Result = Model->call(F, Site))
      return Result;
  return std::nullopt;
}

Operand CallLowering::launch(const CUDAKernelCallExpr &Launch) {
  auto Here = F.at(Launch.getSourceRange());
  constexpr unsigned StreamInConfig = 3;
  const CallExpr &Config = *Launch.getConfig();
  std::vector<Operand> Operands{
      Config.getNumArgs() > StreamInConfig
          ? F.Exprs.value(Config.getArg(StreamInConfig))
          : constant(0)};
  for (const Expr *E : Launch.arguments())
    if (Operand Given = F.Exprs.evaluate(E);
        E->isGLValue() || !E->getType()->isArithmeticType() ||
        isAddress(E->getType()))
      Operands.push_back(Given);
  const FunctionDecl *Kernel = Launch.getDirectCallee();
  B.emit({.Code = Op::Launch,
          .Name = F.Unit.string(Kernel ? qualifiedName(*Kernel) : ""),
          .Operands = std::move(Operands)});
  return Operand::none();
}

Operand CallLowering::argument(const Expr *E) {
  Operand Given = F.Exprs.evaluate(E);
  QualType Type = E->getType();
  if (Type.isNull())
    return Given;
  if (E->isGLValue() || isAggregate(Type)) {
    Given.Extent = sizeOf(Context, Type);
    Given.ReadOnly = Type.isConstQualified();
  } else if (Type->isPointerType()) {
    Given.ReadOnly = Type->getPointeeType().isConstQualified();
    // `&x` reaches only x, but `&a[i]` reaches the rest of the array.
    if (const auto *Of = dyn_cast<UnaryOperator>(E->IgnoreParenCasts());
        Of && Of->getOpcode() == UO_AddrOf &&
        isa<DeclRefExpr, MemberExpr>(Of->getSubExpr()->IgnoreParens()))
      Given.Extent = sizeOf(Context, Of->getSubExpr()->getType());
  }
  return Given;
}

Operand CallLowering::objectOf(const CallSite &Site) {
  if (!Site.Object)
    return Site.Result;
  return Site.ThroughPointer ? F.Exprs.value(Site.Object)
                             : F.Exprs.address(Site.Object);
}

Operand CallLowering::virtualCallee(Operand Object, const CXXRecordDecl &Class,
                                    const CXXMethodDecl &Method) {
  if (F.Models.isLibrary(Method))
    return F.Unit.libraryCode();
  return B.compute(
      {.Code = Op::Method,
       .May = F.Models.behaviorOf(ModuleLowering::overriddenName(Method)),
       .Name = F.Unit.methodName(Method),
       .Operands = {B.load(Object), F.Unit.staticClass(Class)}});
}

Operand CallLowering::emitCall(Operand Callee, std::vector<Operand> Operands,
                               QualType ResultType, Operand Result) {
  if (isAggregate(ResultType)) {
    if (!Result)
      Result = F.Memory.temporary(ResultType);
    Result.Extent = sizeOf(Context, ResultType);
    Operands.insert(Operands.begin(), Result);
  }
  Operands.insert(Operands.begin(), Callee);
  if (!isAggregate(ResultType) && !ResultType->isVoidType())
    return B.compute(Op::Call, std::move(Operands),
                     isAddress(ResultType) ? ir::Pointer : 0);
  B.emit(Op::Call, std::move(Operands),
         isAggregate(ResultType) ? ir::Writes : 0);
  return Result;
}

void CallLowering::handToLibrary(Located Object) {
  Object.Address.Extent = sizeOf(Context, Object.Type);
  B.emit(Op::Call, {F.Unit.libraryCode(), Object.Address});
}

Operand CallLowering::adapt(Located Value, QualType Parameter) {
  if (const CXXRecordDecl *Class = Value.Type->getAsCXXRecordDecl())
    for (const LibraryModel *Model : F.Models.modelsAt(*Class))
      Value = Model->unwrapReference(F, Value);
  if (Parameter->isReferenceType() || isAggregate(Value.Type) ||
      Value.Type->isFunctionType())
    return Value.Address;
  return F.Memory.load(Value);
}

Operand CallLowering::callWith(const FunctionDecl &Callee, Operand Object,
                               ArrayRef<Located> Values, Operand Result) {
  std::vector<Operand> Operands;
  if (const auto *Method = dyn_cast<CXXMethodDecl>(&Callee);
      Method && Method->isImplicitObjectMemberFunction())
    Operands.push_back(Object);
  for (auto [Index, Parameter] : llvm::enumerate(Callee.parameters())) {
    if (Index < Values.size())
      Operands.push_back(adapt(Values[Index], Parameter->getType()));
    else if (Parameter->hasDefaultArg() &&
             !Parameter->hasUnparsedDefaultArg() &&
             !Parameter->hasUninstantiatedDefaultArg())
      Operands.push_back(argument(Parameter->getDefaultArg()));
    else
      Operands.push_back(B.unknownPointer());
  }
  return emitCall(F.Unit.function(Callee, F.InLibrary), std::move(Operands),
                  Callee.getReturnType(), Result);
}

Operand CallLowering::invoke(Located Callable, ArrayRef<Located> Values,
                             Operand Result) {
  QualType Type = Callable.Type;
  if (const CXXRecordDecl *Class = Type->getAsCXXRecordDecl()) {
    if (const LibraryModel *Model = F.Models.modelOf(Type))
      if (Modelled Returned = Model->invoke(F, Callable, Values, Result))
        return *Returned;
    Candidates Bodies = methodsNamed(
        *Class, Context.DeclarationNames.getCXXOperatorName(OO_Call));
    if (const FunctionDecl *Best =
            Bodies.size() == 1 ? Bodies[0] : bestFor(Bodies, Values))
      return callWith(*Best, Callable.Address, Values, Result);
  }

  std::vector<Operand> Operands;
  Operand Target = Callable.Address;
  if (Type->isPointerType() || Type->isMemberFunctionPointerType()) {
    Target = F.Memory.load(Callable);
    Type = Type->getPointeeType();
  }
  const auto *Signature = Type->getAs<FunctionProtoType>();
  if (!Signature) {
    for (Located Value : Values)
      Operands.push_back(Value.Address);
    Operands.push_back(Callable.Address);
    return emitCall(Operand::unknown(), std::move(Operands), Context.VoidPtrTy,
                    Operand::none());
  }
  if (Callable.Type->isMemberFunctionPointerType() && !Values.empty())
    Operands.push_back(adapt(Values.consume_front(), Context.VoidPtrTy));
  for (auto [Value, Parameter] : llvm::zip(Values, Signature->param_types()))
    Operands.push_back(adapt(Value, Parameter));
  return emitCall(Target, std::move(Operands), Signature->getReturnType(),
                  Result);
}

} // namespace xfer::lower
