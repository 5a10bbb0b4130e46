// Each of these classes keeps its address in its first word.

#include "checks/analysis/lower/models/Ranges.h"
#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/models/IteratorModel.h"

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

std::pair<Operand, Operand> rangeOf(FunctionLowering &F, Arguments Given) {
  Operand Begin = pointerIn(F, Given[0]);
  if (isContiguous(F, Given[1]))
    return {Begin, F.B.compute(Op::Sub, {pointerIn(F, Given[1]), Begin})};
  return {Begin, F.B.multiply(F.Exprs.value(Given[1]),
                              F.Memory.stride(
                                  F.Models.elementType(Given[0]->getType())))};
}

Operand copyRange(FunctionLowering &F, const CallSite &Site) {
  Arguments Given = Site.Arguments;
  auto [From, Bytes] = rangeOf(F, Given);
  Operand To = pointerIn(F, Given[2]);
  bool FromDevice = F.Models.isOnDevice(Given[0]->getType()),
       ToDevice = F.Models.isOnDevice(Given[2]->getType());
  if (FromDevice || ToDevice) {
    blockingCopy(F, To, ToDevice, From, FromDevice, Bytes, "thrust::copy");
  } else {
    F.B.emit(Op::Access, {From, Bytes}, ir::Reads);
    F.B.emit(Op::Access, {To, Bytes}, ir::Writes);
  }
  return returnPointer(F, Site, F.B.add(To, Bytes));
}

void blockingCopy(FunctionLowering &F, Operand To, bool ToDevice, Operand From,
                  bool FromDevice, Operand Size, StringRef Name) {
  Direction Way = ToDevice ? Direction::HostToDevice : Direction::DeviceToHost;
  if (ToDevice && FromDevice)
    Way = Direction::DeviceToDevice;
  F.B.emit({.Code = Op::Copy,
            .Name = F.Unit.string(Name),
            .Operands = {To, From, Size, constant(static_cast<int64_t>(Way)),
                         constant(0), Operand::none(), Operand::none()}});
}

} // namespace xfer::lower
