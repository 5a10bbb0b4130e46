// An object of a modelled class is created, copied, moved and destroyed by its
// LibraryModel. Any other runs its own constructors and destructor.

#include "checks/analysis/lower/ObjectLowering.h"
#include "checks/analysis/lower/Callbacks.h"
#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/Overloads.h"
#include "checks/analysis/lower/Thunks.h"
#include "llvm/ADT/ScopeExit.h"

using namespace clang;

namespace xfer::lower {

void ObjectLowering::initialize(Located Object, const Expr *Init) {
  if (Object.Type->isReferenceType())
    B.store(Object.Address, F.Exprs.address(Init), ir::Pointer);
  else if (!isAggregate(Object.Type))
    F.Memory.store(Object, F.Exprs.value(Init));
  else if (Init->isGLValue())
    F.Memory.copyBits(Object, F.Exprs.address(Init));
  else if (!Init->getType().isNull() && isAggregate(Init->getType()))
    F.Exprs.lower(*Init, Object.Address);
  else
    F.Exprs.unsupported(*Init, Object.Address);
}

bool ObjectLowering::lowerAggregate(const Expr &E, Located Object) {
  if (const auto *Construction = dyn_cast<CXXConstructExpr>(&E)) {
    construct(Object, *Construction);
  } else if (const auto *List = dyn_cast<InitListExpr>(&E)) {
    initializeList(Object, *List);
  } else if (const auto *Parens = dyn_cast<CXXParenListInitExpr>(&E);
             Parens && Object.Type->isRecordType()) {
    initializeRecord(Object, Parens->getInitExprs(),
                     Parens->getInitializedFieldInUnion());
  } else if (const auto *Lambda = dyn_cast<LambdaExpr>(&E)) {
    closure(Object.Address, *Lambda);
  } else if (const auto *Copy = dyn_cast<ArrayInitLoopExpr>(&E)) {
    F.Memory.copyBits(Object, F.Exprs.address(Copy->getCommonExpr()));
  } else if (const auto *Braces = dyn_cast<CXXStdInitializerListExpr>(&E)) {
    const Expr *Array = Braces->getSubExpr();
    B.store(Object.Address, F.Exprs.address(Array));
    B.store(
        B.word(Object.Address, 1),
        constant(
            Context.getAsConstantArrayType(Array->getType())->getZExtSize()));
  } else if (const auto *Inherited = dyn_cast<CXXInheritedCtorInitExpr>(&E)) {
    std::vector<Operand> Forwarded = F.Parameters;
    Forwarded.front() = Object.Address;
    F.Calls.emitCall(F.Unit.function(*Inherited->getConstructor(), F.InLibrary),
                     std::move(Forwarded), Context.VoidTy, Operand::none());
  } else {
    return false;
  }
  return true;
}

void ObjectLowering::initializeList(Located Object, const InitListExpr &List) {
  if (Object.Type->isRecordType())
    return initializeRecord(Object, List.inits(),
                            List.getInitializedFieldInUnion());
  QualType Element = Context.getAsArrayType(Object.Type)->getElementType();
  if (List.getNumInits() > MemoryLowering::MostElements && !isAddress(Element))
    return B.emit(Op::Access, {Object.Address, F.Memory.size(Object.Type)},
                  ir::Writes);
  if (List.hasArrayFiller())
    F.Memory.zero(Object);
  for (auto [Index, Init] : llvm::enumerate(List.inits()))
    if (Init)
      initialize(
          {F.Memory.element(Object.Address, constant(Index), Element), Element},
          Init);
}

void ObjectLowering::initializeRecord(Located Object, Arguments Members,
                                      const FieldDecl *OfUnion) {
  const RecordDecl *Record = Object.Type->getAsRecordDecl();
  auto Next = [&](Operand Address, QualType Type) {
    const Expr *Init = Members.consume_front();
    llvm::SaveAndRestore Self(BeingInitialized,
                              isa_and_nonnull<CXXDefaultInitExpr>(Init)
                                  ? Object.Address
                                  : BeingInitialized);
    if (Init)
      initialize({Address, Type}, Init);
  };
  if (Record->isUnion() && !OfUnion)
    return F.Memory.zero(Object);
  for (Located Base : F.Memory.bases(Object))
    if (!Members.empty())
      Next(Base.Address, Base.Type);
  for (const FieldDecl *Field : Record->fields())
    if (!Members.empty() && !Field->isUnnamedBitField() &&
        (!OfUnion || Field == OfUnion))
      Next(F.Memory.field(Object.Address, *Field), Field->getType());
}

void ObjectLowering::construct(Located Object,
                               const CXXConstructExpr &Construction) {
  const CXXConstructorDecl &Constructor = *Construction.getConstructor();
  if (Construction.requiresZeroInitialization())
    F.Memory.zero(Object);
  if (Constructor.isTrivial() && Constructor.isDefaultConstructor())
    return;
  if (Object.Type->isArrayType())
    return eachElement(Object,
                       [&](Located Part) { construct(Part, Construction); });
  Arguments Given(Construction.getArgs(), Construction.getNumArgs());
  if (Construction.isElidable())
    if (const auto *Temporary =
            dyn_cast<MaterializeTemporaryExpr>(Given[0]->IgnoreImpCasts()))
      return initialize(Object, Temporary->getSubExpr());

  auto Here = F.at(Construction.getSourceRange());
  CallSite Site{.Callee = Constructor,
                .Name = qualifiedName(Constructor),
                .Arguments = Given,
                .ResultType = Object.Type,
                .Result = Object.Address};
  if (F.Calls.modelledCall(Site))
    return;
  if (Constructor.isTrivial())
    return F.Memory.copyBits(Object, F.Exprs.address(Given[0]));
  std::vector<Operand> Operands{Object.Address};
  Operands[0].Extent = sizeOf(Context, Object.Type);
  for (const Expr *E : Given)
    Operands.push_back(F.Calls.argument(E));
  F.Calls.appendCallbacks(Site, Operands);
  F.Exceptions.call(&Constructor, F.Unit.function(Constructor, F.InLibrary),
                    Operands, Context.VoidTy, Operand::none());
  F.Exceptions.afterLibraryCall(Constructor);
}

void ObjectLowering::eachElement(Located Array,
                                 llvm::function_ref<void(Located)> Visit) {
  const ConstantArrayType *Type = Context.getAsConstantArrayType(Array.Type);
  QualType Element = Context.getBaseElementType(Array.Type);
  B.repeat(Type ? constant(Context.getConstantArrayElementCount(Type))
                : Operand::unknown(),
           [&](Operand Index) {
             Visit({F.Memory.element(Array.Address, Index, Element), Element});
           });
}

void ObjectLowering::constructFrom(Located Object, ArrayRef<Located> Values,
                                   bool Moves) {
  const CXXRecordDecl *Class = Object.Type->getAsCXXRecordDecl();
  bool Copies = Values.size() == 1 &&
                Context.hasSameUnqualifiedType(Values[0].Type, Object.Type);
  if (!isAggregate(Object.Type))
    return F.Memory.store(Object, Values.empty() ? constant(0)
                                                 : F.Memory.decay(Values[0]));
  const LibraryModel *Model = F.Models.modelOf(Object.Type);
  if (Values.empty() && Model)
    return Model->create(F, Object);
  if (Values.empty() &&
      (!hasLayout(Class) || Class->hasTrivialDefaultConstructor()))
    return F.Memory.zero(Object);
  if (Copies && Object.Type.isTriviallyCopyableType(Context))
    return F.Memory.copyBits(Object, Values[0].Address);
  if (Copies && Moves && Model)
    return Model->move(F, Object, Values[0].Address);
  if (Copies && Model && Model->copy(F, Object, Values[0].Address))
    return;
  if (!Copies && Values.size() == 1 && Model &&
      Model->convert(F, Object, Values[0], Moves))
    return;
  if (const auto *Constructor =
          hasLayout(Class) ? findConstructor(*Class, Values, Moves) : nullptr) {
    F.Calls.callWith(*Constructor, Object.Address, Values);
    return;
  }
  F.Calls.handToLibrary(Object);
  for (Located Value : Values)
    F.Calls.handToLibrary(Value);
}

void ObjectLowering::assignFrom(Located Object, Located Value, bool Moves) {
  if (!isAggregate(Object.Type) || Object.Type.isTriviallyCopyableType(Context))
    return constructFrom(Object, Value, Moves);
  const CXXRecordDecl *Class = Object.Type->getAsCXXRecordDecl();
  if (F.Models.modelOf(Object.Type) &&
      (Moves || F.Models.erasesType(Object.Type))) {
    destroy(Object);
    return constructFrom(Object, Value, Moves);
  }
  if (const FunctionDecl *Operator =
          hasLayout(Class)
              ? bestFor(methodsNamed(*Class, Context.DeclarationNames
                                                 .getCXXOperatorName(OO_Equal)),
                        Value, Moves)
              : nullptr) {
    F.Calls.callWith(*Operator, Object.Address, Value);
    return;
  }
  F.Calls.handToLibrary(Object);
  F.Calls.handToLibrary(Value);
}

void ObjectLowering::constructBasesAndMembers(
    const CXXConstructorDecl &Constructor) {
  const CXXRecordDecl &Class = *Constructor.getParent();
  bool NeedsTable = Class.isDynamicClass() && !F.InLibrary;
  auto SetTable = [&] {
    if (!std::exchange(NeedsTable, false))
      return;
    // Only the table at offset 0 is tracked. A call through another base would
    // have to adjust `this`.
    for (Located Base :
         F.Memory.bases({F.This, Context.getCanonicalTagType(&Class)}))
      if (Base.Type->getAsCXXRecordDecl()->isDynamicClass())
        B.store(Base.Address, Operand::unknown());
    B.store(F.This, F.Unit.classTable(Class));
  };
  for (const CXXCtorInitializer *Init : Constructor.inits()) {
    auto Here = F.at(Init->getSourceRange());
    Located Part{F.This, Init->getInit()->getType()};
    if (Init->isAnyMemberInitializer())
      SetTable();
    if (const IndirectFieldDecl *Nested = Init->getIndirectMember())
      for (const NamedDecl *Step : Nested->chain())
        Part.Address =
            F.Memory.field(Part.Address, *llvm::cast<FieldDecl>(Step));
    else if (Init->isMemberInitializer())
      Part.Address = F.Memory.field(F.This, *Init->getMember());
    else if (const auto *Base = Init->isBaseInitializer()
                                    ? Init->getBaseClass()->getAsCXXRecordDecl()
                                    : nullptr)
      Part.Address = B.add(F.This, constant(baseOffset(Context, Class, *Base)));
    if (Init->isAnyMemberInitializer())
      Part.Type = Init->getAnyMember()->getType();
    if (Part.Type.isNull())
      continue;
    F.Cleanups.scope([&] { initialize(Part, Init->getInit()); });
    F.Cleanups.pushPart(Part);
  }
  SetTable();
}

bool ObjectLowering::needsDestruction(QualType Type) {
  if (Type.isNull() || !Type.isDestructedType())
    return false;
  Type = Context.getBaseElementType(Type);
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  const CXXDestructorDecl *Destructor =
      hasLayout(Class) ? Class->getDestructor() : nullptr;
  if (!Destructor || !Examining.insert(Class).second)
    return false;
  llvm::scope_exit Done([&] { Examining.erase(Class); });
  if (const LibraryModel *Model = F.Models.modelOf(Type))
    return Model->needsDestruction(F, Type);
  if (F.Models.isLibrary(*Class)) {
    Callbacks Held(F, *Class);
    Held.addObject(Type, /*MayChange=*/true);
    return !Held.empty() || F.Models.isFollowed(*Destructor, F.InLibrary);
  }
  auto Needs = [&](const auto &Part) {
    return needsDestruction(Part.getType());
  };
  return Destructor->isUserProvided() || Destructor->isVirtual() ||
         llvm::any_of(Class->bases(), Needs) ||
         llvm::any_of(llvm::make_pointee_range(Class->fields()), Needs);
}

void ObjectLowering::destroy(Located Object, bool Virtually) {
  if (!needsDestruction(Object.Type))
    return;
  if (Object.Type->isArrayType())
    return eachElement(Object, [&](Located Part) { destroy(Part); });
  llvm::SaveAndRestore Here(B.Where, B.declarationOf(Object.Address));
  if (const LibraryModel *Model = F.Models.modelOf(Object.Type))
    return Model->destroy(F, Object);
  const CXXRecordDecl &Class = *Object.Type->getAsCXXRecordDecl();
  const CXXDestructorDecl &Destructor = *Class.getDestructor();
  Object.Address.Extent = sizeOf(Context, Object.Type);
  std::vector<Operand> Operands{Object.Address};
  if (F.Models.isLibrary(Class) &&
      !F.Models.isFollowed(Destructor, F.InLibrary)) {
    Callbacks Held(F, Class);
    Held.addObject(Object.Type, /*MayChange=*/true);
    Held.appendTo(Operands);
  }
  F.Calls.emitCall(
      Virtually && Destructor.isVirtual() && !Class.isEffectivelyFinal()
          ? F.Calls.virtualCallee(Object.Address, Class, Destructor)
          : F.Unit.function(Destructor, F.InLibrary),
      std::move(Operands), Context.VoidTy, Operand::none());
}

void ObjectLowering::cleanUp(Located Variable, const FunctionDecl &Function) {
  llvm::SaveAndRestore Here(B.Where, B.declarationOf(Variable.Address));
  Variable.Address.Extent = sizeOf(Context, Variable.Type);
  F.Calls.emitCall(functionAddress(F, Function), {Variable.Address},
                   Function.getReturnType(), Operand::none());
}

void ObjectLowering::destroyMembersAndBases(const CXXRecordDecl &Class) {
  if (Class.isUnion())
    return;
  auto Fields = llvm::to_vector(Class.fields());
  for (const FieldDecl *Field : llvm::reverse(Fields))
    if (needsDestruction(Field->getType()))
      destroy({F.Memory.field(F.This, *Field), Field->getType()});
  auto Bases = F.Memory.bases({F.This, Context.getCanonicalTagType(&Class)});
  for (Located Base : llvm::reverse(Bases))
    destroy(Base);
}

Operand ObjectLowering::newExpression(const CXXNewExpr &New) {
  QualType Type = New.getAllocatedType();
  auto Length = New.getArraySize();
  Operand Count = Length && *Length ? F.Exprs.value(*Length) : constant(1);
  Operand Bytes = B.multiply(Count, F.Memory.stride(Type));
  auto Here = F.at(New.getSourceRange());

  const FunctionDecl *Operator = New.getOperatorNew();
  Operand Memory;
  if (Operator && Operator->isReservedGlobalPlacementOperator()) {
    Memory = F.Exprs.value(New.getPlacementArg(0));
  } else if (Operator && !F.Models.isLibrary(*Operator) &&
             !Operator->isImplicit()) {
    std::vector<Operand> Operands{Bytes};
    for (const Expr *E : New.placement_arguments())
      Operands.push_back(F.Calls.argument(E));
    Memory = F.Calls.emitCall(F.Unit.function(*Operator), std::move(Operands),
                              Context.VoidPtrTy, Operand::none());
  } else {
    Memory =
        F.Memory.allocate(New.isArray() ? Allocator::NewArray : Allocator::New,
                          Bytes, 0, New.isArray() ? "new[]" : "new");
  }

  const Expr *Init = New.getInitializer();
  const auto *Construction = dyn_cast_or_null<CXXConstructExpr>(Init);
  if (Init && !New.isArray())
    initialize({Memory, Type}, Init);
  else if (Construction && !Construction->getConstructor()->isTrivial())
    B.repeat(Count, [&](Operand Index) {
      construct({F.Memory.element(Memory, Index, Type), Type}, *Construction);
    });
  else if (Init &&
           (!Construction || Construction->requiresZeroInitialization()))
    B.emit(Op::Access, {Memory, Bytes},
           ir::Writes | (isa<InitListExpr>(Init) ? 0 : ir::Zeroes));
  return Memory;
}

void ObjectLowering::deleteObject(Located Object, bool IsArray) {
  if (needsDestruction(Object.Type))
    B.when(Object.Address, [&] {
      if (IsArray)
        eachElement(Object, [&](Located Part) { destroy(Part); });
      else
        destroy(Object, /*Virtually=*/true);
    });
  if (const FunctionDecl *Own =
          findOwnOperator(Object.Type, IsArray ? OO_Array_Delete : OO_Delete))
    F.Calls.emitCall(F.Unit.function(*Own), {Object.Address}, Context.VoidTy,
                     Operand::none());
  else
    F.Memory.release(IsArray ? Allocator::NewArray : Allocator::New,
                     Object.Address, IsArray ? "delete[]" : "delete");
}

void ObjectLowering::closure(Operand Into, const LambdaExpr &Lambda) {
  const CXXRecordDecl &Class = *Lambda.getLambdaClass();
  for (auto [Field, Init] : llvm::zip(Class.fields(), Lambda.capture_inits()))
    if (Init)
      initialize({F.Memory.field(Into, *Field), Field->getType()}, Init);
  // The body is lowered even if only unknown code calls it.
  for (const FunctionDecl *Body : methodsNamed(
           Class, Context.DeclarationNames.getCXXOperatorName(OO_Call)))
    F.Unit.function(*Body, F.InLibrary);
}

} // namespace xfer::lower
