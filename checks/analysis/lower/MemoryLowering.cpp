// Integers and addresses are loaded and stored. For other types the IR records
// only that the bytes were accessed.

#include "checks/analysis/lower/MemoryLowering.h"
#include "checks/analysis/lower/FunctionLowering.h"
#include "clang/AST/RecordLayout.h"

using namespace clang;

namespace xfer::lower {

/// A copy of a larger object is one instruction.
constexpr uint64_t MostBytesByMember = 64;

/// Whether it is a pointer or a library's object. The user's own classes name
/// their fields themselves.
bool MemoryLowering::holdsAddress(QualType Type) const {
  Type = Context.getBaseElementType(Type);
  const RecordDecl *Record = Type->getAsRecordDecl();
  return isAddress(Type) || (Record && F.Models.isLibrary(*Record));
}

/// Without the padding at its end, where a derived class may keep its members.
Operand MemoryLowering::dataSize(QualType Type) const {
  if (!sizeOf(Context, Type))
    return Operand::unknown();
  return constant(Context.getTypeInfoDataSizeInChars(Type).Width.getQuantity());
}

Operand MemoryLowering::stride(QualType Element) const {
  if (Element->isVariablyModifiedType())
    return Operand::unknown();
  return constant(std::max<uint64_t>(sizeOf(Context, Element), 1));
}

const FieldDecl *MemoryLowering::bitFieldAt(Operand Address) const {
  return Address.Is == Operand::Kind::Temp ? BitFields.lookup(Address.Value)
                                           : nullptr;
}

/// The size of a load or a store.
Operand MemoryLowering::width(Located Scalar) const {
  return bitFieldAt(Scalar.Address) ? constant(1) : size(Scalar.Type);
}

/// What \p Field holds once \p Value is stored in it.
Operand MemoryLowering::truncate(Operand Value, const FieldDecl &Field) {
  unsigned Bits = Field.getBitWidthValue();
  if (Field.getType()->isBooleanType())
    return Value;
  if (Field.getType()->isUnsignedIntegerOrEnumerationType())
    return B.compute(Op::And,
                     {Value, constant(llvm::maxUIntN(std::min(Bits, 64U)))});
  return Value.isConstant() && llvm::isIntN(Bits, Value.Value)
             ? Value
             : Operand::unknown();
}

Operand MemoryLowering::load(Located From) {
  // A volatile read may see a write by another thread or by a kernel.
  if (From.Type.isVolatileQualified() && isTracked(From.Type) &&
      From.Address.Is != Operand::Kind::Slot)
    B.emit(Op::Call, {F.Unit.libraryCode(ir::Behavior::SignalsThreads)});
  if (isTracked(From.Type))
    return B.compute(Op::Load, {From.Address, width(From)},
                     isAddress(From.Type) ? ir::Pointer : 0);
  B.emit(Op::Access, {From.Address, size(From.Type)}, ir::Reads);
  return Operand::unknown();
}

Operand MemoryLowering::decay(Located From) {
  return From.Type->isFunctionType() || From.Type->isArrayType() ? From.Address
                                                                 : load(From);
}

void MemoryLowering::store(Located To, Operand Value, uint16_t Flags) {
  if (const FieldDecl *Field = bitFieldAt(To.Address)) {
    Value = truncate(Value, *Field);
    Flags &= ~ir::Steps;
  }
  if (isTracked(To.Type))
    B.emit(Op::Store, {To.Address, width(To), Value},
           Flags | (isAddress(To.Type) ? ir::Pointer : 0));
  else
    B.emit(Op::Access, {To.Address, size(To.Type)}, ir::Writes | ir::Touches);
}

static int64_t byteOffset(const FieldDecl &Field) {
  const ASTContext &Context = Field.getASTContext();
  return Context.toCharUnitsFromBits(Context.getFieldOffset(&Field))
      .getQuantity();
}

/// The IR addresses whole bytes, so each bit-field of a run gets a byte of its
/// own. The offset is unknown if that byte would overlap the next member.
static Operand byteOfBitField(const FieldDecl &Field) {
  const ASTContext &Context = Field.getASTContext();
  const RecordDecl &Record = *Field.getParent();
  int64_t Byte = 0,
          End = Context.getASTRecordLayout(&Record).getDataSize().getQuantity();
  bool InRun = false;
  for (const FieldDecl *Other : Record.fields()) {
    if (Other->getFieldIndex() <= Field.getFieldIndex())
      Byte = InRun && Other->isBitField() ? Byte + 1 : byteOffset(*Other);
    else if (!Other->isBitField())
      End = std::min(End, byteOffset(*Other));
    InRun = Other->isBitField();
  }
  // Another member of a union sees the real layout.
  const auto *Outer = dyn_cast<RecordDecl>(Record.getLexicalParent());
  bool InUnion = Record.isUnion() || (Outer && Outer->isUnion());
  return Byte < End && !InUnion ? constant(Byte) : Operand::unknown();
}

Operand MemoryLowering::field(Operand Base, const FieldDecl &Field) {
  const RecordDecl &Record = *Field.getParent();
  if (!hasLayout(&Record))
    return B.add(Base, Operand::unknown());
  if (Field.isBitField()) {
    Operand Address = B.compute(Op::Add, {Base, byteOfBitField(Field)});
    BitFields[Address.Value] = &Field;
    return Address;
  }
  Operand Offset = constant(byteOffset(Field));
  bool HoldsAddress = holdsAddress(Field.getType());
  ir::StringId Name = F.Models.isLibrary(Record) ? 0 : F.Unit.fieldName(Field);
  if (!HoldsAddress && !(Name && isTracked(Field.getType())))
    return B.add(Base, Offset);
  return B.compute({.Code = Op::Field,
                    .Flags = uint16_t(HoldsAddress ? ir::Pointer : 0),
                    .Name = Name,
                    .Operands = {Base, Offset}});
}

Operand MemoryLowering::element(Operand Base, Operand Index, QualType Element) {
  Operand Offset = B.multiply(Index, stride(Element));
  return holdsAddress(Element)
             ? B.compute(Op::Field, {Base, Offset}, ir::Pointer)
             : B.add(Base, Offset);
}

SmallVector<Located, 2> MemoryLowering::bases(Located Object) {
  SmallVector<Located, 2> Bases;
  const CXXRecordDecl *Class = Object.Type->getAsCXXRecordDecl();
  if (!hasLayout(Class))
    return Bases;
  for (const CXXBaseSpecifier &Base : Class->bases())
    if (const CXXRecordDecl *Parent = Base.getType()->getAsCXXRecordDecl())
      Bases.push_back({B.add(Object.Address,
                             constant(baseOffset(Context, *Class, *Parent))),
                       Base.getType()});
  return Bases;
}

/// An empty base shares its address with other members, and has no bytes.
static bool isEmpty(QualType Type) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  return hasLayout(Class) && Class->isEmpty();
}

void MemoryLowering::zero(Located Object) {
  if (!isEmpty(Object.Type))
    B.emit(Op::Access, {Object.Address, size(Object.Type)},
           ir::Writes | ir::Zeroes |
               (mayHoldPointers(Object.Type) ? ir::Pointer : 0));
}

// A small object goes member by member, which is more exact in a loop.
void MemoryLowering::copyBits(Located To, Operand From) {
  if (isEmpty(To.Type))
    return;
  if (!isAggregate(To.Type))
    return store(To, load({From, To.Type}));

  const RecordDecl *Record = To.Type->getAsRecordDecl();
  if (hasLayout(Record) && !Record->isUnion() &&
      sizeOf(Context, To.Type) <= MostBytesByMember) {
    for (auto [Target, Source] : llvm::zip(bases(To), bases({From, To.Type})))
      copyBits(Target, Source.Address);
    for (const FieldDecl *Field : Record->fields()) {
      Operand Source = field(From, *Field);
      copyBits({field(To.Address, *Field), Field->getType()}, Source);
    }
    return;
  }
  if (Record && sizeOf(Context, To.Type) == Builder::WordSize)
    return B.store(To.Address, B.load(From, ir::Pointer));

  const ConstantArrayType *Array = Context.getAsConstantArrayType(To.Type);
  if (Array && Array->getZExtSize() <= MostElements &&
      Array->getElementType()->isScalarType() &&
      !Array->getElementType()->isFloatingType()) {
    QualType Element = Array->getElementType();
    for (uint64_t Index = 0; Index < Array->getZExtSize(); ++Index) {
      Operand Source = element(From, constant(Index), Element);
      copyBits({element(To.Address, constant(Index), Element), Element},
               Source);
    }
    return;
  }
  if (mayHoldPointers(To.Type))
    return B.emit(Op::Move, {To.Address, From, dataSize(To.Type)});
  B.emit(Op::Access, {From, size(To.Type)}, ir::Reads);
  B.emit(Op::Access, {To.Address, size(To.Type)}, ir::Writes);
}

Operand MemoryLowering::temporary(QualType Type) {
  return B.slot(sizeOf(Context, Type));
}

Located MemoryLowering::spill(Operand Value, QualType Type) {
  Located Home{temporary(Type), Type};
  store(Home, Value);
  return Home;
}

Operand MemoryLowering::allocate(Allocator Memory, Operand Size, uint16_t Flags,
                                 StringRef Name) {
  return B.compute({.Code = Op::Allocate,
                    .Memory = Memory,
                    .Flags = Flags,
                    .Name = F.Unit.string(Name),
                    .Operands = {Size, Operand::none()}});
}

void MemoryLowering::release(Allocator Memory, Operand Pointer, StringRef Name,
                             uint16_t Flags) {
  B.emit({.Code = Op::Release,
          .Memory = Memory,
          .Flags = Flags,
          .Name = F.Unit.string(Name),
          .Operands = {Pointer}});
}

Operand MemoryLowering::describe(Operand Pointer, Allocator Memory,
                                 StringRef Name) {
  B.emit({.Code = Op::Describe,
          .Memory = Memory,
          .Name = F.Unit.string(Name),
          .Operands = {Pointer}});
  return Pointer;
}

void MemoryLowering::transfer(Operand To, Operand From, Operand Size,
                              Operand Way, Operand Stream, bool IsAsync,
                              StringRef Name) {
  B.emit({.Code = Op::Copy,
          .Flags = uint16_t(IsAsync ? ir::Async : 0),
          .Name = F.Unit.string(Name),
          .Operands = {To, From, Size, Way, Stream, Operand::none(),
                       Operand::none()}});
}

} // namespace xfer::lower
