// Lowers the methods of a sequence. A list or a deque is treated as an array
// whose start can move.

#include "checks/analysis/lower/models/SequenceModel.h"
#include "checks/analysis/lower/Callbacks.h"
#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/Overloads.h"
#include "checks/analysis/lower/models/MemoryResources.h"
#include "checks/analysis/lower/models/Ranges.h"
#include "checks/analysis/lower/models/Text.h"
#include "checks/analysis/lower/models/Threads.h"

using namespace clang;
using llvm::is_contained;

namespace xfer::lower {

namespace {

/// Emits the operations on one object.
class Sequence {
public:
  Sequence(FunctionLowering &F, Located Object)
      : F(F), B(F.B), Model(*F.Models.modelOf<SequenceModel>(Object.Type)),
        Self(Object.Address), Type(Object.Type),
        Element(Model.elementType(Type)), Shape(Model.shapeOf(Type)),
        Memory(F.Models.memoryOf(Shape.AllocatorType)), Name(className(Type)) {}

  bool hasStatefulAllocator() const {
    const CXXRecordDecl *Class = Shape.AllocatorType->getAsCXXRecordDecl();
    return usesResource() || (Class && Class->hasDefinition() &&
                              !Class->isEmpty() && !F.Models.isLibrary(*Class));
  }

  Located allocator() { return {B.word(Self, 3), Shape.AllocatorType}; }

  /// \p Own is the allocator to copy, or empty for a default one. With
  /// `std::allocator` the buffer is allocated once, here, and later only
  /// resized.
  void create(ArrayRef<Located> Own) {
    B.store(Self,
            isStock() ? F.Memory.allocate(Memory, constant(0), 0, Name)
                      : constant(0),
            ir::Pointer);
    B.store(lengthWord(), constant(0));
    if (!isStock())
      B.store(capacityWord(), constant(0));
    if (hasStatefulAllocator())
      F.Objects.constructFrom(allocator(), Own);
  }

  bool needsDestruction() const {
    return !isStock() || Shape.ReleasesStock ||
           F.Objects.needsDestruction(Element);
  }

  void destroy() {
    destroyElements();
    if (!isStock() || Shape.ReleasesStock)
      release();
  }

  void copy(Located Other) {
    Sequence Source(F, Other);
    Operand Data = Source.data();
    copyFrom({Data, Source.length(), Source.Element}, Source.isOnDevice());
    if (hasDigest(F.Models, Type))
      setDigest(hasDigest(F.Models, Other.Type)
                    ? B.load(digestWord(B, Other.Address))
                    : Operand::unknown());
  }

  void createCopy(Operand From) {
    // A copy gets the default resource, and not that of its source.
    if (usesResource())
      create({});
    else
      create(Sequence(F, {From, Type}).allocator());
    copy({From, Type});
  }

  void construct(const CallSite &Site) {
    if (isMoveOf(Site) && Site.Arguments.size() == 1)
      return Model.move(F, {Self, Type}, F.Exprs.address(Site.Arguments[0]));
    Arguments Given = Site.Arguments;
    SmallVector<Located, 1> Own;
    if (hasStatefulAllocator() && !Given.empty()) {
      QualType Last = Given.back()->getType();
      if (F.Context.hasSameUnqualifiedType(Last, Type))
        return createCopy(F.Exprs.address(Given.back()));
      if (F.Context.hasSameUnqualifiedType(Last, Shape.AllocatorType))
        Own.push_back(F.Exprs.locate(Given.consume_back()));
    }
    create(Own);
    setDigest(digestOf(""));
    assign(Given);
  }

  Operand call(const CallSite &Site) {
    Arguments Given = Site.Arguments;
    std::string Method = Site.Callee.getNameAsString();
    auto Is = [&](std::initializer_list<StringRef> Names) {
      return is_contained(Names, Method);
    };
    if (!llvm::cast<CXXMethodDecl>(Site.Callee).isConst())
      setDigest(Operand::unknown());
    if (Is({"data", "c_str", "begin", "cbegin", "front"}))
      return returnPointer(F, Site, data());
    if (Is({"operator[]", "at"}))
      return returnPointer(F, Site, at(F.Exprs.value(Given[0])));
    if (Is({"end", "cend"}))
      return returnPointer(F, Site, at(length()));
    if (Is({"back"}))
      return returnPointer(F, Site, at(B.add(length(), constant(-1))));
    if (Is({"capacity"}))
      return Operand::unknown();
    if (Is({"size", "length"}))
      return observedLength();
    if (Is({"empty"}))
      return B.compute(Op::Le, {observedLength(), constant(0)});
    if (Is({"push_back", "emplace_back"}))
      return append(Given);
    if (Is({"push_front", "emplace_front"}))
      return prepend(Given);

    if (Is({"pop_front", "pop_back"})) {
      pop(/*First=*/Is({"pop_front"}));
    } else if (Is({"clear"})) {
      destroyElements();
      B.store(lengthWord(), constant(0));
    } else if (Is({"reserve"})) {
      reserve(F.Exprs.value(Given[0]), /*Flags=*/0);
    } else if (Is({"resize"})) {
      resize(Given);
    } else if (Is({"shrink_to_fit"})) {
      shrink();
    } else if (Is({"swap"})) {
      Model.swap(F, {Self, Type}, F.Exprs.address(Given[0]));
    } else if (Is({"operator="}) && isMoveOf(Site) && !usesResource()) {
      Operand Source = F.Exprs.address(Given[0]);
      destroy();
      Model.move(F, {Self, Type}, Source);
    } else if (Is({"operator=", "assign"})) {
      assign(Given);
    } else {
      other(Site);
      if (!Site.ResultType->isReferenceType())
        return F.Exprs.unknown(Site.ResultType);
    }
    return Self;
  }

private:
  bool isStock() const { return Memory == Allocator::Container; }
  bool usesResource() const {
    return isPolymorphicAllocator(Shape.AllocatorType);
  }
  bool isOnDevice() const {
    return Memory == Allocator::Device || Memory == Allocator::Pool ||
           Shape.OnDevice;
  }
  bool isMoveOf(const CallSite &Site) const {
    return !Site.Arguments.empty() && Site.Arguments[0]->isXValue() &&
           F.Context.hasSameUnqualifiedType(Site.Arguments[0]->getType(), Type);
  }

  Operand lengthWord() { return B.word(Self, 1); }
  Operand capacityWord() { return B.word(Self, 2); }
  Operand length() { return B.load(lengthWord()); }
  /// The length, as the user's code reads it.
  Operand observedLength() {
    return B.load(lengthWord(), Shape.IsQueue ? ir::Contended : 0);
  }
  Operand bytes(Operand Count) {
    return B.multiply(Count, F.Memory.stride(Element));
  }
  Operand at(Operand Index) { return F.Memory.element(data(), Index, Element); }

  void setDigest(Operand Digest) {
    if (hasDigest(F.Models, Type))
      B.store(digestWord(B, Self), Digest);
  }

  /// The data pointer. It is described by the type, for when the object was
  /// made elsewhere.
  Operand data() {
    Operand Data = B.load(Self, ir::Pointer);
    if (Memory != Allocator::Unknown)
      F.Memory.describe(Data, Memory, Name);
    return Data;
  }

  void destroyElements() {
    if (F.Objects.needsDestruction(Element))
      B.repeat(length(),
               [&](Operand Index) { F.Objects.destroy({at(Index), Element}); });
  }

  /// Calls a method of the user's allocator, if it can be found.
  Operand callAllocator(StringRef Method, ArrayRef<Located> Values) {
    if (usesResource())
      return callPolymorphicAllocator(F, allocator(), Method, Values);
    QualType Own = Shape.AllocatorType;
    const FunctionDecl *Callee = nullptr;
    if (Shape.CallsAllocator && Own->getAsCXXRecordDecl())
      Callee = bestFor(methodsNamed(*Own->getAsCXXRecordDecl(),
                                    &F.Context.Idents.get(Method)),
                       Values);
    if (!Callee || isAggregate(Callee->getReturnType()))
      return B.unknownPointer();
    return F.Calls.callWith(*Callee,
                            hasStatefulAllocator() ? allocator().Address
                                                   : B.unknownPointer(),
                            Values);
  }

  void release() {
    Operand Data = B.load(Self, ir::Pointer);
    if (Memory != Allocator::Unknown)
      return F.Memory.release(Memory, Data, Name);
    B.when(Data, [&] {
      callAllocator("deallocate", {F.Memory.spill(Data, F.Context.VoidPtrTy),
                                   {capacityWord(), F.Context.getSizeType()}});
    });
  }

  void reserve(Operand Count, uint16_t Flags) {
    if (isStock())
      return B.emit(Op::Resize, {data(), bytes(Count)}, Flags);
    B.when(B.compute(Op::Lt, {B.load(capacityWord()), Count}), [&] {
      release();
      B.store(capacityWord(), Count);
      B.store(Self,
              Memory == Allocator::Unknown
                  ? callAllocator("allocate",
                                  {{capacityWord(), F.Context.getSizeType()}})
                  : F.Memory.allocate(Memory, bytes(Count), Flags, Name),
              ir::Pointer);
    });
    if (Flags && Memory == Allocator::Unknown)
      B.emit(Op::Access, {data(), bytes(Count)}, ir::Touches);
  }

  void shrink() {
    if (isStock())
      return;
    Operand Count = length();
    B.when(B.compute(Op::Lt, {Count, B.load(capacityWord())}), [&] {
      release();
      B.store(Self, constant(0), ir::Pointer);
      B.store(capacityWord(), constant(0));
      reserve(Count, ir::Writes);
    });
  }

  void setLength(Operand Count) {
    reserve(Count, ir::Writes);
    B.store(lengthWord(), Count);
  }

  /// `resize(n)`, `resize(n, value)` and the constructors with those arguments.
  void resize(Arguments Given) {
    Operand Count = F.Exprs.value(Given[0]);
    SmallVector<Located, 1> Value;
    if (Given.size() > 1 &&
        F.Context.hasSameUnqualifiedType(Given[1]->getType(), Element))
      Value.push_back(F.Exprs.locate(Given[1]));
    Operand Old = length();
    setLength(Count);
    if (isOnDevice())
      return;
    Operand Added = B.compute(Op::Sub, {Count, Old});
    bool Zeroes = Value.empty() && Element.isTrivialType(F.Context);
    if (Zeroes && isStock())
      return B.emit(Op::Resize, {data(), bytes(Count)}, ir::Zeroes);
    if (Zeroes || Element->isArithmeticType() || hasDigest(F.Models, Element))
      return B.emit(Op::Access, {at(Old), bytes(Added)},
                    ir::Writes | (Zeroes ? ir::Zeroes : 0));
    B.repeat(Added, [&](Operand Index) {
      F.Objects.constructFrom({at(B.add(Old, Index)), Element}, Value);
    });
  }

  /// Takes the arguments of a constructor, of `assign` or of `operator=`.
  void assign(Arguments Given) {
    if (Given.empty() || isa<CXXDefaultArgExpr>(Given[0]) ||
        F.Context.hasSameUnqualifiedType(Given[0]->getType(),
                                         Shape.AllocatorType))
      return;
    QualType First = Given[0]->getType();
    bool IsAlone = Given.size() == 1 || isa<CXXDefaultArgExpr>(Given[1]);
    if (const auto *Text =
            dyn_cast<StringLiteral>(Given[0]->IgnoreParenImpCasts());
        Text && IsAlone) {
      setDigest(digestOf(Text->getBytes()));
      return setLength(constant(Text->getLength()));
    }
    setDigest(Operand::unknown());
    if (First->isIntegralOrEnumerationType()) {
      B.store(lengthWord(), constant(0));
      return resize(Given);
    }
    if (F.Models.modelOf<SequenceModel>(First) && IsAlone)
      return copy(F.Exprs.locate(Given[0]));
    if (const auto *List =
            dyn_cast<CXXStdInitializerListExpr>(Given[0]->IgnoreImplicit())) {
      Operand Items = F.Exprs.address(List);
      auto Count =
          F.Context.getAsConstantArrayType(List->getSubExpr()->getType())
              ->getZExtSize();
      return copyFrom({B.load(Items), constant(Count), Element},
                      /*FromDevice=*/false);
    }
    if (Given.size() > 1 && isContiguous(F, Given[0]) &&
        F.Context.hasSameUnqualifiedType(First, Given[1]->getType())) {
      Row Source = rowOf(F, Given[0], Given[1]);
      Source.Bytes = Operand::none();
      return copyFrom(Source, F.Models.isOnDevice(First));
    }
    handOver(Given);
  }

  void copyFrom(const Row &Source, bool FromDevice) {
    Operand Count = Source.Count;
    setLength(Count);
    if (isOnDevice() || FromDevice)
      return copyAcross(F, {data(), Count, Element}, isOnDevice(), Source,
                        FromDevice, Name);
    // Elements are copied one by one if there are few, as in a list of devices,
    // or if they may hold pointers.
    constexpr int64_t ShortList = 8;
    auto CopyOne = [&](Operand Index) {
      F.Objects.constructFrom({at(Index), Element}, Source.at(F, Index));
    };
    if (Count.isConstant() && Count.Value <= ShortList) {
      for (int64_t Index = 0; Index < Count.Value; ++Index)
        CopyOne(constant(Index));
    } else if ((isAddress(Element) || Element->isRecordType()) &&
               !hasDigest(F.Models, Element)) {
      B.repeat(Count, CopyOne);
    } else {
      B.emit(Op::Access, {Source.Begin, Source.bytes(F)}, ir::Reads);
      B.emit(Op::Access, {data(), bytes(Count)}, ir::Writes);
    }
  }

  /// Constructs an element at the address that \p MakeRoom returns.
  Operand insert(Arguments Given, llvm::function_ref<Operand()> MakeRoom) {
    bool IsThread = startsThread(Element, Given);
    SmallVector<Located> Values;
    if (IsThread)
      startThread(F, Given);
    else
      for (const Expr *E : Given)
        Values.push_back(F.Exprs.locate(E));
    Operand Place = MakeRoom();
    if (isOnDevice() && Values.size() == 1)
      blockingCopy(F, Place, true, Values[0].Address, false,
                   F.Memory.size(Element), Name);
    else if (!isOnDevice() && !IsThread)
      F.Objects.constructFrom({Place, Element}, Values,
                              /*Moves=*/Given.size() == 1 &&
                                  !Given[0]->isLValue());
    return Place;
  }

  /// Adds one to the length, and returns the old length.
  Operand grow() {
    Operand Old = length(), New = B.add(Old, constant(1));
    // Another allocator is called only for the first element. Capacity doubles,
    // so a loop does not allocate in each iteration.
    if (isStock())
      reserve(New, ir::Writes);
    else
      B.when(B.compute(Op::Eq, {B.load(Self), constant(0)}),
             [&] { reserve(Operand::unknown(), ir::Writes); });
    B.store(lengthWord(), New, ir::Steps);
    return Old;
  }

  void moveStartTo(int64_t Index) {
    B.store(Self, at(constant(Index)), ir::Pointer | ir::Steps);
  }

  Operand append(Arguments Given) {
    return insert(Given, [&] { return at(grow()); });
  }

  Operand prepend(Arguments Given) {
    return insert(Given, [&] {
      grow();
      moveStartTo(-1);
      return data();
    });
  }

  void pop(bool First) {
    Operand Left = B.add(length(), constant(-1));
    F.Objects.destroy({First ? data() : at(Left), Element});
    if (First)
      moveStartTo(1);
    B.store(lengthWord(), Left, ir::Steps);
  }

  /// Passes the elements to library code, for a method that has no model. The
  /// length becomes unknown, and the kind of memory stays.
  void handOver(Arguments Given, bool ReadOnly = false) {
    std::vector<Operand> Operands;
    for (const Expr *E : Given)
      Operands.push_back(F.Calls.argument(E));
    if (!ReadOnly)
      setLength(Operand::unknown());
    Operands.push_back(data());
    Operands.back().ReadOnly = ReadOnly;
    Callbacks Held(F, *Type->getAsCXXRecordDecl());
    for (const Expr *E : Given)
      Held.addArgument(*E);
    Held.addObject(Element, !ReadOnly);
    Held.appendTo(Operands);
    bool Reorders = !ReadOnly && !Element->isArithmeticType();
    F.Calls.emitCall(F.Unit.libraryCode(Reorders ? ir::Behavior::Reorders
                                                 : ir::Behavior::None),
                     std::move(Operands), F.Context.VoidTy, Operand::none());
  }

  void other(const CallSite &Site) {
    handOver(Site.Arguments, llvm::cast<CXXMethodDecl>(Site.Callee).isConst());
    if (Site.Result)
      F.Calls.handToLibrary({Site.Result, Site.ResultType});
  }

  FunctionLowering &F;
  Builder &B;
  const SequenceModel &Model;
  Operand Self;
  QualType Type, Element;
  SequenceModel::Shape Shape;
  Allocator Memory;
  std::string Name;
};

} // namespace

char SequenceModel::ID;

Modelled SequenceModel::callOnObject(FunctionLowering &F,
                                     const CallSite &Site) const {
  // A free operator, such as `==` or `+`, is plain library code.
  const auto *Method = dyn_cast<CXXMethodDecl>(&Site.Callee);
  if (!Method || Method->isStatic())
    return std::nullopt;
  Sequence Object(F, {F.Calls.objectOf(Site), Site.ObjectType});
  if (!Site.isConstruction())
    return Object.call(Site);
  Object.construct(Site);
  return Operand::none();
}

void SequenceModel::create(FunctionLowering &F, Located Object) const {
  Sequence(F, Object).create({});
}

bool SequenceModel::copy(FunctionLowering &F, Located To, Operand From) const {
  Sequence(F, To).createCopy(From);
  return true;
}

void SequenceModel::move(FunctionLowering &F, Located To, Operand From) const {
  LibraryModel::move(F, To, From);
  if (Sequence Target(F, To); Target.hasStatefulAllocator())
    F.Memory.copyBits(Target.allocator(),
                      Sequence(F, {From, To.Type}).allocator().Address);
}

bool SequenceModel::needsDestruction(FunctionLowering &F,
                                     QualType Class) const {
  return Sequence(F, {Operand::none(), Class}).needsDestruction();
}

void SequenceModel::destroy(FunctionLowering &F, Located Object) const {
  Sequence(F, Object).destroy();
}

} // namespace xfer::lower
