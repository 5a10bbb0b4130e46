// Sites of the current frame, and states on their way between blocks.

#include "checks/analysis/engine/Machine.h"

using namespace llvm;

namespace xfer::analysis {

/// In steps of Algebra::Effort. The plan keeps nearly all starts far below it.
constexpr uint64_t StepBudget = 2'000'000;

bool Machine::hasSpent(uint64_t Budgets) const {
  return A.Effort > Budgets * StepBudget * Code.Effort;
}

const Site *Machine::site(ir::SpanId Span) {
  return Sites.intern({Top->Caller, &Code.Entities[Top->Id], Span});
}

const Site *Machine::site(const ir::Instruction &I) {
  return Sites.intern(
      {site(I.Where), &Code.Entities[Top->Id], I.InMacro, /*InMacro=*/true});
}

Value Machine::unknownResult(const ir::Instruction &I) {
  if (I.Result == ir::NoResult)
    return nullptr;
  return A.unknown(IsImprecise | (I.has(ir::Pointer) ? IsPointer : 0));
}

void Machine::reportFields(const State &In, const Target &Bytes, Value Size,
                           Holder Is) {
  for (const Cell &C : H.cellsIn(In, Bytes, Size))
    if (C.Key && C.Content->has(IsPointer))
      notify(event::StoreField{C.Key, H.resolve(In, C.Content), Is});
}

void Machine::send(Edges &To, uint32_t Block, State From) {
  if (auto Waiting = To.find(Block); Waiting != To.end())
    Waiting->second.join(From, H);
  else
    To.emplace(Block, std::move(From));
}

void Machine::forget(State &In, ArrayRef<ObjectId> Variables) {
  notify(event::Forget{In, Variables});
  for (ObjectId Id : Variables)
    In.Objects.erase(Id);
}

void Machine::endScope(State &In, uint32_t First, uint32_t End) {
  SmallVector<ObjectId, 16> Locals;
  for (std::optional<ObjectId> Local :
       ArrayRef(Top->Slots).slice(First, End - First))
    if (Local) {
      reportFields(In, H.startOf(*Local), nullptr, Holder::Local);
      Locals.push_back(*Local);
    }
  forget(In, Locals);
}

} // namespace xfer::analysis
