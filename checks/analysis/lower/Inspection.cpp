// Only the type of memory is answered. The other attributes are unknown.

#include "checks/analysis/lower/Inspection.h"
#include "checks/analysis/lower/FunctionLowering.h"

using namespace clang;

namespace xfer::lower {

// From cudaMemoryType. CUmemorytype has the same number for the device.
constexpr int64_t UnregisteredMemory = 0, DeviceMemory = 2, ManagedMemory = 3;
// From CUpointer_attribute.
constexpr int64_t MemoryTypeAttribute = 2, IsManagedAttribute = 8;

Operand lowerInspection(FunctionLowering &F, Located Answer, Operand Pointer,
                        Operand Attribute) {
  Builder &B = F.B;
  Operand Type = B.compute(Op::Inspect, {Pointer});
  auto Is = [&](int64_t Wanted) {
    return B.compute(Op::Eq, {Type, constant(Wanted)});
  };
  // The answer may hold another address of the same buffer, so that escapes.
  Operand Filled = Answer.Address;
  Filled.Extent = sizeOf(F.Context, Answer.Type);
  Pointer.ReadOnly = true;
  B.emit(Op::Call, {F.Unit.libraryCode(), Filled, Pointer});

  if (!Attribute) {
    const RecordDecl *Record = Answer.Type->getAsRecordDecl();
    if (const FieldDecl *Field =
            Record ? Record->lookup(&F.Context.Idents.get("type"))
                         .find_first<FieldDecl>()
                   : nullptr)
      F.Memory.store({F.Memory.field(Answer.Address, *Field), Field->getType()},
                     Type);
    return constant(0);
  }

  if (Attribute.isConstant() && Answer.Type->isIntegralOrEnumerationType()) {
    // To the driver, managed memory is the device's.
    if (Attribute.Value == MemoryTypeAttribute)
      F.Memory.store(
          Answer, B.compute(Op::Select,
                            {Is(ManagedMemory), constant(DeviceMemory), Type}));
    else if (Attribute.Value == IsManagedAttribute)
      F.Memory.store(Answer, Is(ManagedMemory));
  }
  // The driver refuses memory that it does not know with
  // CUDA_ERROR_INVALID_VALUE, which is 1.
  return Is(UnregisteredMemory);
}

} // namespace xfer::lower
