// Sorts what each step touches by the objects that its operands point to.

#include "driver/fix/proof/Usage.h"

using namespace llvm;

namespace xfer::proof {

Usage::Usage(const Steps &Code, const PointsTo &Memory, const Flow &Order)
    : Code(Code), Memory(Memory), Order(Order), Touches(Memory.Objects.size()),
      Holders(Memory.Objects.size()) {
  std::vector<StepId> Blind, Exposed;
  for (StepId Step : Code.all()) {
    if (Memory.Calls[Step] >= Callee::Foreign)
      Blind.push_back(Step);
    for (Touch Each : touchesBy(Step))
      for (CellId Target : Memory.targets(Step, Each.Operand)) {
        Each.First = Target;
        if (Target != Outside)
          Touches[Memory.Cells[Target].Of].push_back(Each);
        if (Each.How == Touch::Writes && Memory.objectOf(Target).IsExposed)
          (Target == Outside ? Blind : Exposed).push_back(Step);
      }
  }
  append_range(Exposed, Blind);
  BlindWrites = Order.leadingTo(Blind);
  ExposedWrites = Order.leadingTo(Exposed);
  for (CellId Holder : seq<CellId>(Memory.Cells.size()))
    for (CellId Held : Memory.contents(Holder))
      Holders[Memory.Cells[Held].Of].push_back(Holder);
}

SmallVector<Touch, 2> Usage::touchesBy(StepId Step) const {
  const ir::Instruction &I = Code[Step];
  auto Size = [&](size_t Index) {
    return I.Operands[Index].isConstant() ? I.Operands[Index].Value : 0;
  };
  SmallVector<Touch, 2> Found;
  switch (I.Code) {
  case Op::Load:
    return {{Step, 0, Touch::Reads, Size(1)}};
  case Op::Store:
    return {{Step, 0, Touch::Writes, Size(1)}};
  case Op::Access:
    return {{Step, 0,
             I.has(ir::Touches)  ? Touch::WritesData
             : I.has(ir::Writes) ? Touch::Writes
                                 : Touch::Reads,
             Size(1)}};
  case Op::Copy:
    if (const ir::Operand &Way = I.Operands[ir::CopyWay];
        Way.isConstant() &&
        is_contained({Direction::HostToDevice, Direction::DeviceToDevice},
                     Direction(Way.Value)))
      return {{Step, 0, Touch::WritesData, Size(2)},
              {Step, 1, Touch::Reads, Size(2)}};
    [[fallthrough]];
  case Op::Move:
    return {{Step, 0, Touch::Writes, Size(2)},
            {Step, 1, Touch::Reads, Size(2)}};
  case Op::Resize:
    return {{Step, 0, Touch::Writes}};
  case Op::Release:
  case Op::Inspect:
  case Op::Register:
  case Op::Unregister:
  case Op::Map:
  case Op::Fill:
    return {{Step, 0, Touch::Handles}};
  case Op::Launch:
    for (uint32_t Index = ir::LaunchArguments; Index < I.Operands.size();
         ++Index)
      Found.push_back({Step, Index, Touch::Handles});
    return Found;
  default:
    if (Memory.Calls[Step] != Callee::Seen)
      for (auto [Index, Given] : drop_begin(enumerate(I.Operands)))
        Found.push_back({Step, uint32_t(Index),
                         Given.ReadOnly ? Touch::Reads : Touch::Writes,
                         Given.Extent});
    return Found;
  }
}

const Usage::Changes &Usage::changesOf(CellId Part) const {
  auto [Entry, IsNew] = Known.try_emplace(Part);
  Changes &Result = Entry->second;
  if (!IsNew)
    return Result;
  auto [Of, Offset] = Memory.Cells[Part];
  const Object &Whole = Memory.Objects[Of];
  SmallVector<StepId> Direct;
  for (const Touch &Each : Touches[Of]) {
    int64_t Begin = Memory.Cells[Each.First].Offset;
    if (Each.How == Touch::Writes && Begin <= Offset &&
        (!Each.Bytes || Offset < Begin + Each.Bytes))
      Direct.push_back(Each.Step);
  }
  EntityId Within = Whole.isLocal() ? Whole.Entity : 0;
  Result.Writers = Order.leadingTo(Direct, Within);
  Result.IsVolatile = Whole.IsRetained || !isPlainHostMemory(Whole.Memory) ||
                      Order.findAside(Result.Writers, Within) != NoStep ||
                      (!Within && any_of(Result.Writers, [&](StepId Step) {
                        return Code.sectionOf(Step) != NoStep;
                      }));
  return Result;
}

bool Usage::mayChange(ArrayRef<CellId> Parts, Span Range) const {
  return any_of(Parts, [&](CellId Part) {
    if (Part == Outside)
      return ExposedWrites.meets(Range);
    const Changes &Of = changesOf(Part);
    return Of.IsVolatile || Of.Writers.meets(Range) ||
           (Memory.objectOf(Part).IsExposed && BlindWrites.meets(Range));
  });
}

} // namespace xfer::proof
