// Each of these classes keeps its address in its first word.

#include "checks/analysis/lower/models/Ranges.h"
#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/models/IteratorModel.h"
#include "checks/analysis/lower/models/SequenceModel.h"

using namespace clang;

namespace xfer::lower {

bool isContiguous(FunctionLowering &F, const Expr *Iterator) {
  QualType Type = Iterator->getType();
  return Type->isPointerType() || (F.Models.modelOf<IteratorModel>(Type) &&
                                   !F.Models.elementType(Type).isNull());
}

Operand pointerIn(FunctionLowering &F, const Expr *E) {
  QualType Type = E->getType();
  if (Type->isArrayType())
    return F.Exprs.address(E);
  return Type->isRecordType() ? F.B.load(F.Exprs.address(E), ir::Pointer)
                              : F.Exprs.value(E);
}

Operand returnPointer(FunctionLowering &F, const CallSite &Site,
                      Operand Pointer) {
  if (Site.Result)
    F.B.store(Site.Result, Pointer, ir::Pointer);
  return Pointer;
}

Located Row::at(FunctionLowering &F, Operand Index) const {
  return {F.Memory.element(Begin, Index, Element), Element};
}

Operand Row::bytes(FunctionLowering &F) const {
  return Bytes ? Bytes : F.B.multiply(Count, F.Memory.stride(Element));
}

Row Row::like(FunctionLowering &F, Operand Start, QualType Type) const {
  bool IsAsLarge = sizeOf(F.Context, Type) == sizeOf(F.Context, Element);
  return {Start, Count, Type, IsAsLarge ? Bytes : Operand::none()};
}

bool isRow(FunctionLowering &F, const Expr *Container) {
  QualType Type = Container->getType();
  return Type->isConstantArrayType() || className(Type) == "std::array" ||
         (F.Models.modelOf<SequenceModel>(Type) &&
          outermostNamespace(*Type->getAsCXXRecordDecl()) == "std");
}

Row rowOf(FunctionLowering &F, const Expr *Container) {
  auto [Address, Type] = F.Exprs.locate(Container);
  if (F.Models.modelOf(Type))
    return {F.B.load(Address, ir::Pointer), F.B.load(F.B.word(Address, 1)),
            F.Models.elementType(Type)};
  QualType Element = Type->isArrayType()
                         ? F.Context.getAsArrayType(Type)->getElementType()
                         : templateArgument(Type, 0);
  return {Address,
          F.B.compute(Op::Div, {F.Memory.size(Type), F.Memory.stride(Element)}),
          Element};
}

Row rowOf(FunctionLowering &F, const Expr *First, const Expr *LastOrCount) {
  QualType Element = F.Models.elementType(First->getType());
  Operand Begin = pointerIn(F, First);
  if (!isContiguous(F, LastOrCount))
    return {Begin, F.Exprs.value(LastOrCount), Element};
  Operand Bytes = F.B.compute(Op::Sub, {pointerIn(F, LastOrCount), Begin});
  return {Begin, F.B.compute(Op::Div, {Bytes, F.Memory.stride(Element)}),
          Element, Bytes};
}

static void copyOnHost(FunctionLowering &F, const Row &To, const Row &From) {
  if (F.Models.isPlainData(To.Element)) {
    F.B.emit(Op::Access, {From.Begin, From.bytes(F)}, ir::Reads);
    F.B.emit(Op::Access, {To.Begin, To.bytes(F)}, ir::Writes);
  } else if (To.Element.isTriviallyCopyableType(F.Context) &&
             (F.Context.hasSameUnqualifiedType(To.Element, From.Element) ||
              (To.Element->isPointerType() && From.Element->isPointerType()))) {
    F.B.emit(Op::Move, {To.Begin, From.Begin, From.bytes(F)});
  } else {
    F.B.repeat(From.Count, [&](Operand Index) {
      F.Objects.assignFrom(To.at(F, Index), From.at(F, Index), /*Moves=*/false);
    });
  }
}

Operand copyRange(FunctionLowering &F, const CallSite &Site, Arguments Given) {
  Row From = rowOf(F, Given[0], Given[1]);
  Row To = From.like(F, pointerIn(F, Given[2]),
                     F.Models.elementType(Given[2]->getType()));
  bool FromDevice = F.Models.isOnDevice(Given[0]->getType()),
       ToDevice = F.Models.isOnDevice(Given[2]->getType());
  if (FromDevice || ToDevice)
    copyAcross(F, To, ToDevice, From, FromDevice, "thrust::copy");
  else
    copyOnHost(F, To, From);
  return returnPointer(F, Site, F.B.add(To.Begin, To.bytes(F)));
}

// Where the types differ, the host converts each value, and the copy itself
// uses a buffer of Thrust's own.
void copyAcross(FunctionLowering &F, const Row &To, bool ToDevice,
                const Row &From, bool FromDevice, StringRef Name) {
  if ((ToDevice && FromDevice) ||
      F.Context.hasSameUnqualifiedType(To.Element, From.Element))
    return blockingCopy(F, To.Begin, ToDevice, From.Begin, FromDevice,
                        To.bytes(F), Name);
  if (ToDevice) {
    F.B.emit(Op::Access, {From.Begin, From.bytes(F)}, ir::Reads);
    blockingCopy(F, To.Begin, true, F.B.unknownPointer(), false, To.bytes(F),
                 Name);
  } else {
    blockingCopy(F, F.B.unknownPointer(), false, From.Begin, true,
                 From.bytes(F), Name);
    F.B.emit(Op::Access, {To.Begin, To.bytes(F)}, ir::Writes);
  }
}

void blockingCopy(FunctionLowering &F, Operand To, bool ToDevice, Operand From,
                  bool FromDevice, Operand Size, StringRef Name) {
  Direction Way = ToDevice ? Direction::HostToDevice : Direction::DeviceToHost;
  if (ToDevice && FromDevice)
    Way = Direction::DeviceToDevice;
  F.Memory.transfer(To, From, Size, constant(static_cast<int64_t>(Way)),
                    constant(0), /*IsAsync=*/false, Name);
}

} // namespace xfer::lower
