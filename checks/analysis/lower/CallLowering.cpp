// A call goes to its row of the API table, else to its library's model, and
// else becomes a call instruction.

#include "checks/analysis/lower/CallLowering.h"
#include "checks/analysis/lower/ApiCall.h"
#include "checks/analysis/lower/Callbacks.h"
#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/NameGuesses.h"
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
    const Expr *Pointer = Call.getCallee()->IgnoreParens();
    std::vector<Operand> Operands;
    if (const auto *Bound = dyn_cast<BinaryOperator>(Pointer);
        Bound && Bound->isPtrMemOp() && !Bound->isGLValue()) {
      Operands.push_back(F.Exprs.evaluate(Bound->getLHS()));
      Pointer = Bound->getRHS();
    }
    Operand Target = F.Exprs.value(Pointer);
    for (const Expr *E : Given)
      Operands.push_back(argument(E));
    return F.Exceptions.call(nullptr, Target, Operands, ResultType, Into);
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
  if (Modelled Result = modelledCall(Site)) {
    F.Exceptions.afterLibraryCall(*Callee);
    return *Result;
  }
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
    Self.IsPlainData =
        holdsOnlyNumbers(Method->getFunctionObjectParameterType());
    Self.Extent =
        Virtually ? 0
                  : sizeOf(Context, Method->getFunctionObjectParameterType());
    Operands.push_back(Self);
  }
  for (const Expr *E : Site.Arguments)
    Operands.push_back(argument(E));

  Operand Target = F.Unit.function(Callee, F.InLibrary);
  Virtually = Virtually && !Method->hasAttr<FinalAttr>() &&
              !Method->getParent()->isEffectivelyFinal();
  if (Virtually)
    Target = virtualCallee(Operands[0], *Site.Object->getBestDynamicClassType(),
                           *Method);
  bool IsLibrary = F.Models.isLibrary(Callee);
  bool IsCuda = IsLibrary && ir::isCudaApi(Site.Name);
  bool IsGpuLibrary = F.Models.isGpuLibrary(Site.Name);
  if (auto Stream = streamParameter(Callee);
      IsCuda && (Stream || ir::hasTrait(Site.Name, ir::Trait::Launches)))
    B.emit({.Code = Op::Launch,
            .Name = F.Unit.string(Site.Name),
            .Operands = {Stream ? Operands[*Stream] : Operand::unknown(),
                         Operand::none()}});

  // A library call that gets only numbers and literals changes nothing that is
  // tracked, so it is dropped, unless it gives memory of an unknown kind.
  bool MayAllocate =
      isAddress(Site.ResultType) && F.Models.isUnmodelled(Callee);
  bool Inert = IsLibrary && !F.Models.isFollowed(Callee, F.InLibrary) &&
               !IsGpuLibrary && !MayAllocate && !Site.Result && !Site.Object &&
               llvm::none_of(Site.Arguments, [](const Expr *E) {
                 return (E->isGLValue() || !E->getType()->isArithmeticType()) &&
                        !isa<StringLiteral>(E->IgnoreParenImpCasts());
               });
  appendCallbacks(Site, Operands);
  Operand Result =
      Inert ? F.Exprs.unknown(Site.ResultType)
            : F.Exceptions.call(Virtually && !IsLibrary ? nullptr : &Callee,
                                Target, Operands, Site.ResultType, Site.Result);
  F.Exceptions.afterLibraryCall(Callee);
  if (Callee.isNoReturn())
    B.emit(Op::Stop, {});
  // CUDA's calls are assumed to succeed, which leaves error paths out.
  if ((IsCuda || (IsGpuLibrary && !Callee.hasBody())) &&
      Site.ResultType->isEnumeralType())
    return constant(0);
  return Result;
}

void CallLowering::appendCallbacks(const CallSite &Site,
                                   std::vector<Operand> &Operands) {
  // These behaviours speak of the last arguments.
  constexpr ir::Behavior Positional =
      ir::Behavior::StartsThread | ir::Behavior::LooksUp;
  if (!F.Models.isLibrary(Site.Callee) ||
      F.Models.isFollowed(Site.Callee, F.InLibrary))
    return;
  Callbacks Held(F, Site.Callee);
  for (const Expr *E : Site.Arguments)
    Held.addArgument(*E);
  if (Site.Object) {
    QualType Type = Site.Object->IgnoreParenImpCasts()->getType();
    Held.addObject(Type->isPointerType() ? Type->getPointeeType() : Type,
                   !Operands.front().ReadOnly);
  }
  if (!Held.empty() && !any(F.Models.behaviorOf(Site.Name) & Positional))
    Held.appendTo(Operands);
}

Modelled CallLowering::modelledCall(const CallSite &Site) {
  if (!Site.isConstruction())
    if (const ir::Api *Row = F.Unit.findApi(Site.Callee, Site.Name))
      return lowerApiCall(F, *Row, Site);
  if (ir::Mark Purpose = guessPurpose(Site.Name);
      Purpose != ir::Mark::None && F.Models.isLibrary(Site.Callee))
    B.mark(Purpose);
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

Operand CallLowering::argument(const Expr *E) {
  Operand Given = F.Exprs.evaluate(E);
  QualType Type = E->getType();
  if (Type.isNull())
    return Given;
  if (E->isGLValue() || isAggregate(Type)) {
    Given.Extent = sizeOf(Context, Type);
    Given.ReadOnly = Type.isConstQualified();
    Given.IsPlainData = holdsOnlyNumbers(Type);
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
  return F.Models.isLibrary(Method) ? F.Unit.libraryCode()
                                    : overrider(Object, Class, Method);
}

Operand CallLowering::overrider(Operand Object, const CXXRecordDecl &Class,
                                const CXXMethodDecl &Method) {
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
  std::vector<Operand> Operands{F.Unit.libraryCode(), Object.Address};
  // A callable that is kept out of sight may be run at any time.
  if (const CXXRecordDecl *Class = Object.Type->getAsCXXRecordDecl();
      Class && Class->isLambda())
    for (const FunctionDecl *Body : methodsNamed(
             *Class, Context.DeclarationNames.getCXXOperatorName(OO_Call)))
      Operands.push_back(F.Unit.function(*Body, F.InLibrary));
  B.emit(Op::Call, std::move(Operands));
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
  const auto *Method = dyn_cast<CXXMethodDecl>(&Callee);
  if (Method && Method->isImplicitObjectMemberFunction()) {
    Object.Extent = sizeOf(Context, Method->getFunctionObjectParameterType());
    Operands.push_back(Object);
  }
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
  if (F.Models.isLibrary(Callee) && !F.Models.isFollowed(Callee, F.InLibrary)) {
    Callbacks Held(F, Callee);
    for (Located Value : Values)
      Held.addObject(Value.Type, /*MayChange=*/false);
    Held.appendTo(Operands);
  }
  return emitCall(F.Unit.function(Callee, F.InLibrary), std::move(Operands),
                  Callee.getReturnType(), Result);
}

/// The base of \p Object that \p Method belongs to, or none if it has none.
Operand CallLowering::baseOf(Located Object, const FunctionDecl &Method) {
  if (Object.Type->getAsCXXRecordDecl()->Equals(Method.getDeclContext()))
    return Object.Address;
  for (Located Base : F.Memory.bases(Object))
    if (Operand Found = baseOf(Base, Method))
      return Found;
  return Operand::none();
}

/// `this` for a pointer to a method, from an object or any pointer to one.
Operand CallLowering::receiver(Located Value) {
  const CXXRecordDecl *Class = Value.Type->getAsCXXRecordDecl();
  if (!Class || !F.Models.modelOf(Value.Type))
    return adapt(Value, Context.VoidPtrTy);
  return B.load(Value.Address, ir::Pointer);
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
      return callWith(*Best, baseOf(Callable, *Best), Values, Result);
  }

  std::vector<Operand> Operands;
  Operand Target = Callable.Address;
  if (Type->isPointerType() || Type->isMemberFunctionPointerType()) {
    Target = F.Memory.load(Callable);
    Type = Type->getPointeeType();
  }
  const auto *Signature = Type->getAs<FunctionProtoType>();
  if (!Signature) {
    if (Result)
      Operands.push_back(Result);
    for (Located Value : Values)
      Operands.push_back(Value.Address);
    Operands.push_back(Callable.Address);
    if (const CXXRecordDecl *Class = Type->getAsCXXRecordDecl()) {
      Callbacks Overloads(F, *Class);
      Overloads.addObject(Type, /*MayChange=*/false);
      Overloads.appendTo(Operands);
    }
    return emitCall(Operand::unknown(), std::move(Operands), Context.VoidPtrTy,
                    Operand::none());
  }
  if (Callable.Type->isMemberFunctionPointerType() && !Values.empty())
    Operands.push_back(receiver(Values.consume_front()));
  for (auto [Value, Parameter] : llvm::zip(Values, Signature->param_types()))
    Operands.push_back(adapt(Value, Parameter));
  return emitCall(Target, std::move(Operands), Signature->getReturnType(),
                  Result);
}

} // namespace xfer::lower
