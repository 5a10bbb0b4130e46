// std::unique_ptr and std::shared_ptr. The first word of both is the pointer.

#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/Overloads.h"
#include "checks/analysis/lower/Thunks.h"
#include "checks/analysis/lower/models/ControlBlock.h"
#include "checks/analysis/lower/models/Models.h"
#include "checks/analysis/lower/models/Ranges.h"

using namespace clang;

namespace xfer::lower {

static bool ownsArray(QualType Owner) {
  return templateArgument(Owner, 0)->isArrayType();
}

/// A null type stands for no deleter.
static bool isDefaultDeleter(QualType Deleter) {
  return Deleter.isNull() || className(Deleter) == "std::default_delete";
}

namespace {

class SmartPointerModel : public LibraryModel {
public:
  using LibraryModel::LibraryModel;

  QualType elementType(QualType Class) const override {
    QualType First = templateArgument(Class, 0);
    return First->isArrayType()
               ? First->getAsArrayTypeUnsafe()->getElementType()
               : First;
  }

  Modelled callOnObject(FunctionLowering &F,
                        const CallSite &Site) const override {
    QualType Type = Site.ObjectType;
    Arguments Given = Site.Arguments;
    std::string Method = Site.Callee.getNameAsString();
    OverloadedOperatorKind Kind = Site.Callee.getOverloadedOperator();
    if (Site.isConstruction()) {
      own(F, {Site.Result, Type}, Given);
      return Operand::none();
    }
    if (Kind == OO_Equal || Method == "reset") {
      Located Self{F.Calls.objectOf(Site), Type},
          Next{F.Memory.temporary(Type), Type};
      // `reset` keeps the deleter of a unique_ptr.
      F.Memory.copyBits(Next, Self.Address);
      own(F, Next, Given);
      destroy(F, Self);
      move(F, Self, Next.Address);
      return Self.Address;
    }

    bool Reads = Method == "get" || Method == "release" || Kind == OO_Star ||
                 Kind == OO_Arrow || Kind == OO_Subscript;
    bool Tests = isa<CXXConversionDecl>(Site.Callee) || Kind == OO_EqualEqual ||
                 Kind == OO_ExclaimEqual;
    if (!Reads && !Tests)
      return std::nullopt;
    Operand Self = F.Calls.objectOf(Site);
    Operand Pointer = F.B.load(Self, ir::Pointer);
    QualType Element = elementType(Type);
    if (Tests)
      return F.B.compute(
          Kind == OO_EqualEqual ? Op::Eq : Op::Ne,
          {Pointer, Given.empty() ? constant(0) : pointerIn(F, Given[0])});
    describe(F, Type, Pointer);
    if (Method == "release")
      F.B.store(Self, constant(0), ir::Pointer);
    return Kind == OO_Subscript
               ? F.Memory.element(Pointer, F.Exprs.value(Given[0]), Element)
               : Pointer;
  }

protected:
  /// Makes \p Owner empty, without releasing anything.
  virtual void clear(Builder &B, Operand Owner) const = 0;
  /// Makes an empty \p Owner the first owner of \p Pointer. \p Deleter may be
  /// null.
  virtual void adopt(FunctionLowering &F, Located Owner, Operand Pointer,
                     const Expr *Deleter) const = 0;
  /// Fills an empty \p Owner from a smart pointer of the same kind.
  virtual void takeFrom(FunctionLowering &F, Located Owner,
                        const Expr *Other) const = 0;
  /// Says what the type tells of the memory behind \p Pointer.
  virtual void describe(FunctionLowering &, QualType /*Owner*/,
                        Operand /*Pointer*/) const {}

  /// Runs \p Deleter on \p Pointer.
  void dispose(FunctionLowering &F, QualType Owner, Operand Pointer,
               Located Deleter) const {
    QualType Element = elementType(Owner);
    if (isDefaultDeleter(Deleter.Type))
      return F.Objects.deleteObject(
          {Pointer, Element}, ownsArray(Owner) || (!Deleter.Type.isNull() &&
                                                   ownsArray(Deleter.Type)));
    F.Calls.invoke(
        Deleter, {F.Memory.spill(Pointer, F.Context.getPointerType(Element))});
  }

  /// Lowers `make_unique` or `make_shared`. Only the first uses a class's own
  /// `operator new`.
  Operand make(FunctionLowering &F, const CallSite &Site,
               bool UsesOwnNew) const {
    Located Owner{Site.Result, Site.ResultType};
    QualType Element = elementType(Owner.Type);
    bool IsArray = ownsArray(Owner.Type) && !Site.Arguments.empty();
    SmallVector<Located> Values;
    for (const Expr *E : Site.Arguments)
      Values.push_back(F.Exprs.locate(E));
    Operand Count = IsArray ? F.Memory.load(Values[0]) : constant(1);
    Operand Bytes = F.B.multiply(Count, F.Memory.stride(Element));

    const FunctionDecl *Own =
        UsesOwnNew ? findOwnOperator(Element, IsArray ? OO_Array_New : OO_New)
                   : nullptr;
    bool Initializes = !StringRef(Site.Name).ends_with("overwrite");
    Operand Memory =
        Own ? F.Calls.callWith(*Own, {},
                               {F.Memory.spill(Bytes, F.Context.getSizeType())})
            : F.Memory.allocate(
                  IsArray ? Allocator::NewArray : Allocator::New, Bytes,
                  Initializes ? ir::Writes | ir::Zeroes : 0, Site.Name);
    if (!IsArray)
      F.Objects.constructFrom({Memory, Element}, Values,
                              Values.size() == 1 &&
                                  !Site.Arguments[0]->isLValue());
    else if (!Element.isTrivialType(F.Context))
      F.B.repeat(Count, [&](Operand Index) {
        F.Objects.constructFrom(
            {F.Memory.element(Memory, Index, Element), Element}, {});
      });
    adopt(F, Owner, Memory, nullptr);
    return Site.Result;
  }

private:
  /// Fills an empty \p Owner from the arguments of a constructor or of `reset`.
  void own(FunctionLowering &F, Located Owner, Arguments Given) const {
    if (Given.empty() ||
        (Given.size() == 1 && Given[0]->getType()->isNullPtrType())) {
      clear(F.B, Owner.Address);
    } else if (!Given[0]->getType()->isRecordType()) {
      adopt(F, Owner, pointerIn(F, Given[0]),
            Given.size() > 1 ? Given[1] : nullptr);
    } else if (Given.size() == 1 &&
               Models.modelOf(Given[0]->getType()) == this) {
      takeFrom(F, Owner, Given[0]);
    } else {
      for (const Expr *E : Given)
        F.Calls.handToLibrary(F.Exprs.locate(E));
      F.Calls.handToLibrary(Owner);
    }
  }
};

/// The deleter follows the pointer.
class UniquePointerModel final : public SmartPointerModel {
public:
  using SmartPointerModel::SmartPointerModel;

  bool claims(QualType Class) const override {
    return nameOf(Class) == "unique_ptr";
  }

  Modelled call(FunctionLowering &F, const CallSite &Site) const override {
    if (Site.Name == "std::make_unique" ||
        Site.Name == "std::make_unique_for_overwrite")
      return make(F, Site, /*UsesOwnNew=*/true);
    return std::nullopt;
  }

  void move(FunctionLowering &F, Located To, Operand From) const override {
    moveWords(F, To, From, /*Cleared=*/1);
  }

  void destroy(FunctionLowering &F, Located Owner) const override {
    Operand Pointer = F.B.load(Owner.Address, ir::Pointer);
    Located Deleter = deleterOf(F.B, Owner);
    if (isDefaultDeleter(Deleter.Type))
      return dispose(F, Owner.Type, Pointer, Deleter);
    // Unlike a shared_ptr, it does not give a null pointer to its deleter.
    F.B.when(Pointer, [&] { dispose(F, Owner.Type, Pointer, Deleter); });
  }

private:
  static Located deleterOf(Builder &B, Located Owner) {
    return {B.word(Owner.Address, 1),
            templateArgument(Owner.Type, 1).getNonReferenceType()};
  }

  void clear(Builder &B, Operand Owner) const override {
    B.store(Owner, constant(0), ir::Pointer);
  }

  void adopt(FunctionLowering &F, Located Owner, Operand Pointer,
             const Expr *Deleter) const override {
    F.B.store(Owner.Address, Pointer, ir::Pointer);
    if (!Deleter)
      return;
    Located Given = keepCallable(F, Deleter), Home = deleterOf(F.B, Owner);
    if (Home.Type->isPointerType() && Given.Type->isPointerType())
      F.B.store(Home.Address, F.Memory.load(Given));
    else if (F.Context.hasSameUnqualifiedType(Home.Type, Given.Type))
      F.Memory.copyBits(Home, Given.Address);
  }

  void takeFrom(FunctionLowering &F, Located Owner,
                const Expr *Other) const override {
    move(F, Owner, F.Exprs.address(Other));
  }

  void describe(FunctionLowering &F, QualType Owner,
                Operand Pointer) const override {
    if (!elementType(Owner)->isRecordType() &&
        isDefaultDeleter(templateArgument(Owner, 1)))
      F.Memory.describe(Pointer, Allocator::Container, "std::unique_ptr");
  }
};

/// The address of a control block follows the pointer.
class SharedPointerModel final : public SmartPointerModel {
public:
  using SmartPointerModel::SmartPointerModel;

  bool claims(QualType Class) const override {
    return nameOf(Class) == "shared_ptr";
  }

  Modelled call(FunctionLowering &F, const CallSite &Site) const override {
    if (Site.Name == "std::make_shared")
      return make(F, Site, /*UsesOwnNew=*/false);
    if (Site.Name == "std::weak_ptr::lock")
      return lock(F, Site);
    return std::nullopt;
  }

  void destroy(FunctionLowering &F, Located Owner) const override {
    dropOwner(F.B, F.B.load(F.B.word(Owner.Address, 1)));
  }

  bool copy(FunctionLowering &F, Located To, Operand From) const override {
    Builder &B = F.B;
    Operand Control = B.load(B.word(From, 1));
    B.store(To.Address, B.load(From, ir::Pointer), ir::Pointer);
    B.store(B.word(To.Address, 1), Control);
    addOwner(B, Control);
    return true;
  }

private:
  /// `weak_ptr::lock` is assumed to succeed. Otherwise a cache of weak pointers
  /// would seem to miss each time.
  static Operand lock(FunctionLowering &F, const CallSite &Site) {
    F.Exprs.evaluate(Site.Object);
    F.Calls.handToLibrary({Site.Result, Site.ResultType});
    Operand Pointer = F.B.load(Site.Result, ir::Pointer);
    F.B.when(F.B.compute(Op::Eq, {Pointer, constant(0)}),
             [&] { F.B.emit(Op::Stop, {}); });
    return Site.Result;
  }

  void clear(Builder &B, Operand Owner) const override {
    B.store(Owner, constant(0), ir::Pointer);
    B.store(B.word(Owner, 1), constant(0));
  }

  void adopt(FunctionLowering &F, Located Owner, Operand Pointer,
             const Expr *Deleter) const override {
    Builder &B = F.B;
    B.store(Owner.Address, Pointer, ir::Pointer);
    Located Kept =
        Deleter ? keepCallable(F, Deleter) : Located{constant(0), QualType()};
    Operand Control = createControlBlock(
        F, Kept.Address, Pointer,
        [&](FunctionLowering &Thunk, Operand Self, Operand Target) {
          dispose(Thunk, Owner.Type, Target, {Self, Kept.Type});
        });
    B.store(B.word(Owner.Address, 1), Control);
  }

  void takeFrom(FunctionLowering &F, Located Owner,
                const Expr *Other) const override {
    Operand From = F.Exprs.address(Other);
    if (Other->isXValue())
      move(F, Owner, From);
    else
      copy(F, Owner, From);
  }
};

} // namespace

std::unique_ptr<LibraryModel>
createUniquePointerModel(const ModelRegistry &Models) {
  return std::make_unique<UniquePointerModel>(Models);
}

std::unique_ptr<LibraryModel>
createSharedPointerModel(const ModelRegistry &Models) {
  return std::make_unique<SharedPointerModel>(Models);
}

} // namespace xfer::lower
