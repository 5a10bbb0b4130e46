// Constant integer expressions are folded. Floating-point values are unknown.

#include "checks/analysis/lower/ExpressionLowering.h"
#include "checks/analysis/lower/Coroutines.h"
#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Launches.h"
#include "checks/analysis/lower/Thunks.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace xfer::lower {

static bool isBuiltInPlace(const Expr &E) {
  return E.isPRValue() && !E.getType().isNull() && isAggregate(E.getType());
}

Operand ExpressionLowering::unknown(QualType Type) {
  return isAddress(Type) ? B.unknownPointer() : Operand::unknown();
}

Operand ExpressionLowering::evaluate(const Expr *E) {
  if (!isBuiltInPlace(*E))
    return lower(*E, Operand::none());
  auto Here = F.at(E->getSourceRange());
  Located Object{F.Memory.temporary(E->getType()), E->getType()};
  lower(*E, Object.Address);
  F.Cleanups.push(Object);
  return Object.Address;
}

Operand ExpressionLowering::evaluateFully(const Expr *E) {
  Operand Result;
  F.Cleanups.scope([&] { Result = evaluate(E); });
  return Result;
}

Operand ExpressionLowering::value(const Expr *E) {
  return E->isGLValue() ? F.Memory.load(locate(E)) : evaluate(E);
}

Operand ExpressionLowering::address(const Expr *E) {
  if (E->isGLValue() || isBuiltInPlace(*E) || E->getType()->isFunctionType())
    return evaluate(E);
  return F.Memory.spill(evaluate(E), E->getType()).Address;
}

static bool isLineNumber(const Expr &E, const ASTContext &Context) {
  if (const auto *Builtin = dyn_cast<SourceLocExpr>(&E))
    return Builtin->getIdentKind() == SourceLocIdentKind::Line;
  return isa<IntegerLiteral>(E) && E.getExprLoc().isMacroID() &&
         Lexer::getImmediateMacroName(E.getExprLoc(),
                                      Context.getSourceManager(),
                                      Context.getLangOpts()) == "__LINE__";
}

/// A line number is left unknown, so that moving lines changes no instruction.
std::optional<Operand> ExpressionLowering::fold(const Expr &E) const {
  if (isLineNumber(*E.IgnoreParenImpCasts(), Context))
    return Operand::unknown();
  Expr::EvalResult Folded;
  if (E.isValueDependent() || !E.getType()->isIntegralOrEnumerationType() ||
      !E.EvaluateAsInt(Folded, Context))
    return std::nullopt;
  return constant(toInt64(Folded.Val.getInt()));
}

/// The expression inside a node that has no effect of its own, or null.
static const Expr *unwrap(const Expr &E) {
  if (const Expr *Inner = E.IgnoreParens(); Inner != &E)
    return Inner;
  if (const auto *Full = dyn_cast<FullExpr>(&E))
    return Full->getSubExpr();
  if (const auto *Bound = dyn_cast<CXXBindTemporaryExpr>(&E))
    return Bound->getSubExpr();
  if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(&E))
    return Default->getExpr();
  if (const auto *Substituted = dyn_cast<SubstNonTypeTemplateParmExpr>(&E))
    return Substituted->getReplacement();
  if (const auto *Rewritten = dyn_cast<CXXRewrittenBinaryOperator>(&E))
    return Rewritten->getSemanticForm();
  if (const auto *List = dyn_cast<InitListExpr>(&E);
      List && List->getNumInits() == 1 && !E.containsErrors() &&
      (!isBuiltInPlace(E) || List->isTransparent()))
    return List->getInit(0);
  return nullptr;
}

Operand ExpressionLowering::lower(const Expr &E, Operand Into) {
  if (E.getType().isNull())
    return Operand::unknown();
  if (const Expr *Inner = unwrap(E))
    return lower(*Inner, Into);
  if (E.isTypeDependent())
    return unsupported(E, Into);

  if (const auto *Cast = dyn_cast<CastExpr>(&E))
    return cast(*Cast, Into);
  if (const auto *Ref = dyn_cast<DeclRefExpr>(&E))
    return reference(*Ref);
  if (const auto *Binary = dyn_cast<BinaryOperator>(&E))
    return binary(*Binary, Into);
  if (const auto *Unary = dyn_cast<UnaryOperator>(&E))
    return unary(*Unary);
  if (const auto *Member = dyn_cast<MemberExpr>(&E)) {
    Operand Address = member(*Member);
    // In C the member of a returned struct is no lvalue.
    if (Into)
      F.Memory.copyBits({Into, E.getType()}, Address);
    else if (E.isPRValue() && isa<FieldDecl>(Member->getMemberDecl()))
      return F.Memory.load({Address, E.getType()});
    return Address;
  }
  if (const auto *Subscript = dyn_cast<ArraySubscriptExpr>(&E);
      Subscript && Subscript->getBase()->getType()->isPointerType()) {
    Operand Base = value(Subscript->getBase());
    return F.Memory.element(Base, value(Subscript->getIdx()), E.getType());
  }
  if (const auto *Launch = dyn_cast<CUDAKernelCallExpr>(&E)) {
    lowerLaunch(F, *Launch);
    return Operand::none();
  }
  if (const auto *Call = dyn_cast<CallExpr>(&E))
    return F.Calls.call(*Call, Into);
  if (const auto *Choice = dyn_cast<AbstractConditionalOperator>(&E))
    return conditional(*Choice, Into);
  if (const auto *Bound = dyn_cast<OpaqueValueExpr>(&E)) {
    if (Operand Known = Opaque.lookup(Bound); Known && !Into)
      return Known;
    if (Bound->getSourceExpr())
      return lower(*Bound->getSourceExpr(), Into);
  }
  if (isa<CXXThisExpr>(E))
    return thisPointer();
  if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(&E))
    return lower(*Default->getExpr(), Into);
  if (const auto *Temporary = dyn_cast<MaterializeTemporaryExpr>(&E)) {
    auto Here = F.at(E.getSourceRange());
    QualType Type = Temporary->getSubExpr()->getType();
    Located Object{F.Memory.temporary(Type), Type};
    F.Objects.initialize(Object, Temporary->getSubExpr());
    if (Temporary->getExtendingDecl())
      F.Cleanups.pushExtended(Object);
    else
      F.Cleanups.push(Object);
    return Object.Address;
  }
  if (const auto *Literal = dyn_cast<CompoundLiteralExpr>(&E)) {
    if (E.isPRValue())
      return lower(*Literal->getInitializer(), Into);
    return address(Literal->getInitializer());
  }
  if (const auto *New = dyn_cast<CXXNewExpr>(&E))
    return F.Objects.newExpression(*New);
  if (const auto *Delete = dyn_cast<CXXDeleteExpr>(&E)) {
    Operand Pointer = value(Delete->getArgument());
    auto Here = F.at(E.getSourceRange());
    F.Objects.deleteObject({Pointer, Delete->getDestroyedType()},
                           Delete->isArrayForm());
    return Operand::none();
  }
  if (const auto *Block = dyn_cast<StmtExpr>(&E);
      Block && !Block->getSubStmt()->body_empty()) {
    const Stmt *Last = Block->getSubStmt()->body_back();
    for (const Stmt *Child : Block->getSubStmt()->body())
      if (Child != Last || !isa<Expr>(Last))
        F.Stmts.statement(Child);
    return isa<Expr>(Last) ? lower(*llvm::cast<Expr>(Last), Into)
                           : Operand::none();
  }
  if (const auto *Throw = dyn_cast<CXXThrowExpr>(&E)) {
    auto Here = F.at(E.getSourceRange());
    F.Exceptions.throwExpression(*Throw);
    return Operand::unknown();
  }
  if (const auto *Suspension = dyn_cast<CoroutineSuspendExpr>(&E))
    return lowerSuspension(F, *Suspension, Into);
  if (isa<ImplicitValueInitExpr, CXXScalarValueInitExpr, CXXNullPtrLiteralExpr,
          GNUNullExpr>(E) ||
      (isa<InitListExpr>(E) && !Into && E.children().empty())) {
    if (Into)
      F.Memory.zero({Into, E.getType()});
    return constant(0);
  }
  if (Into && F.Objects.lowerAggregate(E, {Into, E.getType()}))
    return Into;
  if (auto Folded = fold(E))
    return *Folded;
  return unsupported(E, Into);
}

Operand ExpressionLowering::unsupported(const Expr &E, Operand Into) {
  if (isa<RecoveryExpr, ParenListExpr, AtomicExpr>(E) || E.isTypeDependent()) {
    std::vector<Operand> Mentioned;
    for (const Stmt *Child : E.children())
      if (const auto *Part = dyn_cast_or_null<Expr>(Child))
        Mentioned.push_back(evaluate(Part));
    F.Calls.emitCall(isa<AtomicExpr>(E)
                         ? F.Unit.libraryCode(ir::Behavior::SignalsThreads)
                         : Operand::unknown(),
                     std::move(Mentioned), Context.VoidTy, Operand::none());
  }
  // The arguments of an initialiser with an error in it have no type at all.
  if (E.getType().isNull())
    return Operand::unknown();
  if (Into)
    F.Calls.handToLibrary({Into, E.getType()});
  // A string literal is never written, so it needs no object.
  if (isa<StringLiteral, PredefinedExpr>(E))
    return Operand::unknown();
  return E.isGLValue() ? B.unknownPointer() : unknown(E.getType());
}

Operand ExpressionLowering::thisPointer() {
  if (Operand Object = F.Objects.beingInitialized())
    return Object;
  if (!CapturedThis)
    return F.This ? F.This : B.unknownPointer();
  Operand Captured = F.Memory.field(F.This, *CapturedThis);
  return CapturedThis->getType()->isPointerType()
             ? B.load(Captured, ir::Pointer)
             : Captured;
}

Operand ExpressionLowering::reference(const DeclRefExpr &Ref) {
  const ValueDecl *D = Ref.getDecl();
  if (Operand Local = Locals.lookup(D))
    return Local;
  if (const FieldDecl *Capture = Captures.lookup(D)) {
    Operand Address = F.Memory.field(F.This, *Capture);
    return Capture->getType()->isReferenceType() ? B.load(Address, ir::Pointer)
                                                 : Address;
  }
  if (const auto *Function = dyn_cast<FunctionDecl>(D))
    return functionAddress(F, *Function);
  if (const auto *Part = dyn_cast<BindingDecl>(D); Part && Part->getBinding())
    return address(Part->getBinding());
  if (const auto *Variable = dyn_cast<VarDecl>(D);
      Variable && Variable->hasGlobalStorage()) {
    Operand Address = F.Unit.variable(*Variable);
    return D->getType()->isReferenceType() ? B.load(Address, ir::Pointer)
                                           : Address;
  }
  if (auto Folded = Ref.isPRValue() ? fold(Ref) : std::nullopt)
    return *Folded;
  return B.unknownPointer();
}

Operand ExpressionLowering::member(const MemberExpr &Member) {
  const ValueDecl *D = Member.getMemberDecl();
  Operand Base =
      Member.isArrow() ? value(Member.getBase()) : address(Member.getBase());
  Operand Address;
  if (const auto *Field = dyn_cast<FieldDecl>(D))
    Address = F.Memory.field(Base, *Field);
  else if (const auto *Static = dyn_cast<VarDecl>(D))
    Address = F.Unit.variable(*Static);
  else if (const auto *Method = dyn_cast<FunctionDecl>(D))
    return F.Unit.function(*Method, F.InLibrary);
  else
    return fold(Member).value_or(Operand::unknown());
  if (D->getType()->isPointerType())
    for (const LibraryModel *Model : F.Models.modelsAt(*D))
      Model->noteField(F, Member, Address);
  return D->getType()->isReferenceType() ? B.load(Address, ir::Pointer)
                                         : Address;
}

Operand ExpressionLowering::cast(const CastExpr &Cast, Operand Into) {
  const Expr *Source = Cast.getSubExpr();
  switch (Cast.getCastKind()) {
  case CK_LValueToRValue: {
    if (auto Folded =
            Source->getType().isConstQualified() ? fold(Cast) : std::nullopt)
      return *Folded;
    Operand Address = address(Source);
    auto Here = F.at(Source->getSourceRange());
    if (!Into)
      return F.Memory.load({Address, Source->getType()});
    F.Memory.copyBits({Into, Cast.getType()}, Address);
    return Into;
  }
  case CK_ArrayToPointerDecay:
    return address(Source);
  case CK_NullToPointer:
  case CK_NullToMemberPointer:
    return constant(0);
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
  case CK_BaseToDerived: {
    bool Down = Cast.getCastKind() == CK_BaseToDerived;
    QualType Derived = Down ? Cast.getType() : Source->getType();
    const CXXRecordDecl *Class = Derived->isPointerType()
                                     ? Derived->getPointeeCXXRecordDecl()
                                     : Derived->getAsCXXRecordDecl();
    int64_t Offset = 0;
    for (const CXXBaseSpecifier *Step : Cast.path()) {
      const CXXRecordDecl *Base = Step->getType()->getAsCXXRecordDecl();
      Offset += baseOffset(Context, *Class, *Base);
      Class = Base;
    }
    Operand Address =
        B.add(evaluate(Source), constant(Down ? -Offset : Offset));
    if (Into)
      F.Memory.copyBits({Into, Cast.getType()}, Address);
    return Address;
  }
  case CK_IntegralToBoolean:
  case CK_MemberPointerToBoolean:
  case CK_PointerToBoolean: {
    Operand Number = value(Source);
    return Number.isConstant() ? constant(Number.Value != 0)
                               : B.compute(Op::Ne, {Number, constant(0)});
  }
  case CK_IntegralCast: {
    Operand Number = value(Source);
    return Number.isConstant() ? fold(Cast).value_or(Number) : Number;
  }
  case CK_NoOp:
  case CK_ConstructorConversion:
  case CK_UserDefinedConversion:
    if (isBuiltInPlace(*Source) == bool(Into))
      return lower(*Source, Into);
    [[fallthrough]];
  case CK_BitCast:
  case CK_LValueBitCast:
  case CK_FunctionToPointerDecay:
  case CK_BuiltinFnToFnPtr:
  case CK_IntegralToPointer:
  case CK_PointerToIntegral:
  case CK_AddressSpaceConversion:
    if (!Into)
      return evaluate(Source);
    [[fallthrough]];
  default:
    if (auto Folded = fold(Cast))
      return *Folded;
    evaluate(Source);
    return unsupported(Cast, Into);
  }
}

/// A pointer to a method is a function's address. One to a field is its offset
/// plus one, so that none is null.
Operand ExpressionLowering::memberPointer(const Expr &Member) {
  const auto *Ref = dyn_cast<DeclRefExpr>(Member.IgnoreParens());
  const ValueDecl *D = Ref ? Ref->getDecl() : nullptr;
  if (const auto *Method = dyn_cast_if_present<CXXMethodDecl>(D))
    return functionAddress(F, *Method);
  const auto *Field = dyn_cast_if_present<FieldDecl>(D);
  if (!Field || !hasLayout(Field->getParent()))
    return Operand::unknown();
  return constant(
      Context.toCharUnitsFromBits(Context.getFieldOffset(Field)).getQuantity() +
      1);
}

Operand ExpressionLowering::unary(const UnaryOperator &Unary) {
  const Expr *Sub = Unary.getSubExpr();
  if (Unary.getOpcode() == UO_AddrOf)
    return Unary.getType()->isMemberPointerType() ? memberPointer(*Sub)
                                                  : evaluate(Sub);
  if (Unary.isIncrementDecrementOp()) {
    Located Target = locate(Sub);
    auto Here = F.at(Unary.getSourceRange());
    Operand Old = F.Memory.load(Target);
    Operand New = arithmetic(Unary.isIncrementOp() ? BO_Add : BO_Sub, Old,
                             Target.Type, constant(1), Context.IntTy);
    F.Memory.store(Target, New, ir::Steps);
    if (Unary.isGLValue())
      return Target.Address;
    return Unary.isPrefix() ? New : Old;
  }

  Operand Value = value(Sub);
  if (Unary.getOpcode() == UO_Deref || Unary.getOpcode() == UO_Plus)
    return Value;
  if (auto Folded = Value.isConstant() ? fold(Unary) : std::nullopt)
    return *Folded;
  if (!isTracked(Sub->getType()))
    return Unary.isGLValue() ? B.unknownPointer() : Operand::unknown();
  if (Unary.getOpcode() == UO_LNot)
    return B.compute(Op::Eq, {Value, constant(0)});
  // ~x is -1 - x.
  return B.compute(Op::Sub,
                   {constant(Unary.getOpcode() == UO_Not ? -1 : 0), Value});
}

Operand ExpressionLowering::binary(const BinaryOperator &Binary, Operand Into) {
  if (Binary.isAssignmentOp()) {
    Operand Result = assign(Binary);
    if (Into)
      F.Memory.copyBits({Into, Binary.getType()}, Result);
    return Result;
  }
  Operand Left = evaluate(Binary.getLHS());
  if (Binary.isCommaOp())
    return lower(*Binary.getRHS(), Into);
  if (Binary.isLogicalOp()) {
    auto Right = [&] {
      Operand Value = value(Binary.getRHS());
      return Binary.getRHS()->isKnownToHaveBooleanValue()
                 ? Value
                 : B.compute(Op::Ne, {Value, constant(0)});
    };
    if (Binary.getOpcode() == BO_LAnd)
      return choose(Left, Binary, Right, [] { return constant(0); });
    return choose(Left, Binary, [] { return constant(1); }, Right);
  }
  Operand Right = evaluate(Binary.getRHS());
  if (Binary.isPtrMemOp() && Binary.isGLValue())
    return B.add(Left, B.add(Right, constant(-1)));
  if (Binary.isPtrMemOp() || Binary.getOpcode() == BO_Cmp)
    return unsupported(Binary, Into);
  if (Left.isConstant() && Right.isConstant())
    if (auto Folded = fold(Binary))
      return *Folded;
  return arithmetic(Binary.getOpcode(), Left, Binary.getLHS()->getType(), Right,
                    Binary.getRHS()->getType());
}

/// Whether \p Assignment reads like `x = x + n`.
static bool advancesItself(const ASTContext &Context,
                           const BinaryOperator &Assignment) {
  const auto *Sum =
      dyn_cast<BinaryOperator>(Assignment.getRHS()->IgnoreParenCasts());
  if (!Sum || !Sum->isAdditiveOp())
    return false;
  llvm::FoldingSetNodeID Target, First;
  Assignment.getLHS()->IgnoreParens()->Profile(Target, Context, true);
  Sum->getLHS()->IgnoreParenCasts()->Profile(First, Context, true);
  return Target == First;
}

Operand ExpressionLowering::assign(const BinaryOperator &Assignment) {
  Operand Value = evaluate(Assignment.getRHS());
  Located Target = locate(Assignment.getLHS());
  auto Here = F.at(Assignment.getSourceRange());
  if (isAggregate(Target.Type)) {
    F.Memory.copyBits(Target, Value);
    return Target.Address;
  }
  bool Steps = advancesItself(Context, Assignment);
  if (Assignment.isCompoundAssignmentOp()) {
    auto Kind =
        BinaryOperator::getOpForCompoundAssignment(Assignment.getOpcode());
    Steps = BinaryOperator::isAdditiveOp(Kind);
    Value = arithmetic(Kind, F.Memory.load(Target), Target.Type, Value,
                       Assignment.getRHS()->getType());
  }
  F.Memory.store(Target, Value, Steps ? ir::Steps : 0);
  return Assignment.isGLValue() ? Target.Address : Value;
}

Operand ExpressionLowering::arithmetic(BinaryOperatorKind Kind, Operand Left,
                                       QualType LeftType, Operand Right,
                                       QualType RightType) {
  if (!isTracked(LeftType) || !isTracked(RightType))
    return Operand::unknown();
  if (Kind == BO_Add && RightType->isPointerType())
    return F.Memory.element(Right, Left, RightType->getPointeeType());
  if (BinaryOperator::isAdditiveOp(Kind) && LeftType->isPointerType()) {
    QualType Element = LeftType->getPointeeType();
    if (RightType->isPointerType())
      return B.compute(Op::Div, {B.compute(Op::Sub, {Left, Right}),
                                 F.Memory.stride(Element)});
    return F.Memory.element(
        Left, B.multiply(Right, constant(Kind == BO_Add ? 1 : -1)), Element);
  }
  // The IR's integers are signed, so they cannot order the top half of the
  // unsigned ones.
  bool Orders = BinaryOperator::isRelationalOp(Kind) || Kind == BO_Div ||
                Kind == BO_Rem || Kind == BO_Shr;
  for (Operand Side : {Left, Right})
    if (Orders && LeftType->isUnsignedIntegerType() && Side.isConstant() &&
        Side.Value < 0)
      return Operand::unknown();

  constexpr std::pair<BinaryOperatorKind, Op> Operations[] = {
      {BO_Add, Op::Add}, {BO_Sub, Op::Sub}, {BO_Mul, Op::Mul},
      {BO_Div, Op::Div}, {BO_Rem, Op::Rem}, {BO_And, Op::And},
      {BO_Or, Op::Or},   {BO_Xor, Op::Xor}, {BO_Shl, Op::Shl},
      {BO_Shr, Op::Shr}, {BO_EQ, Op::Eq},   {BO_NE, Op::Ne},
      {BO_LT, Op::Lt},   {BO_LE, Op::Le},   {BO_GT, Op::Lt},
      {BO_GE, Op::Le}};
  if (Kind == BO_GT || Kind == BO_GE)
    std::swap(Left, Right);
  for (auto [Written, Code] : Operations)
    if (Written == Kind)
      return B.compute(Code, {Left, Right});
  return Operand::unknown();
}

Operand ExpressionLowering::choose(Operand Condition, const Expr &Whole,
                                   llvm::function_ref<Operand()> IfTrue,
                                   llvm::function_ref<Operand()> IfFalse) {
  if (Condition.isConstant())
    return Condition.Value ? IfTrue() : IfFalse();
  Operand Result;
  if (Whole.isGLValue() || isTracked(Whole.getType()))
    Result = B.slot(Builder::WordSize);
  // An arm's temporaries exist only on its path, so they are destroyed there.
  auto Arm = [&](llvm::function_ref<Operand()> Body) {
    F.Cleanups.scope([&] {
      if (Operand Value = Body(); Result)
        B.store(Result, Value);
    });
  };
  B.when(Condition, [&] { Arm(IfTrue); }, [&] { Arm(IfFalse); });
  return Result ? B.load(Result) : Operand::unknown();
}

Operand
ExpressionLowering::conditional(const AbstractConditionalOperator &Choice,
                                Operand Into) {
  if (const auto *Short = dyn_cast<BinaryConditionalOperator>(&Choice))
    bind(*Short->getOpaqueValue(), evaluate(Short->getCommon()));
  auto Arm = [&](const Expr *E) {
    return lower(*E, isBuiltInPlace(*E) ? Into : Operand::none());
  };
  Operand Condition = value(Choice.getCond());
  // The proof of a fix must see the arm that a failed call would choose.
  if (Condition.isConstant() && !Choice.getCond()->isEvaluatable(Context))
    Condition = B.compute(Op::Ne, {Condition, constant(0)});
  return choose(
      Condition, Choice, [&] { return Arm(Choice.getTrueExpr()); },
      [&] { return Arm(Choice.getFalseExpr()); });
}

} // namespace xfer::lower
