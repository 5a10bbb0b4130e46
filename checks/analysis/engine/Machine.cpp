// Sites of the current frame, and states on their way between blocks.

#include "checks/analysis/engine/Machine.h"

using namespace llvm;

namespace xfer::analysis {

const Site *Machine::site(ir::SpanId Span) const {
  return Sites.intern(
      {Top->Caller, Top->Unit.Code, Span, Code.Entities[Top->Id].Symbol->Name});
}

const Site *Machine::site(const ir::Instruction &I) const {
  return Sites.intern({site(I.Where), Top->Unit.Code, I.InMacro,
                       Code.Entities[Top->Id].Symbol->Name, /*InMacro=*/true});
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
    if (Local)
      Locals.push_back(*Local);
  forget(In, Locals);
}

} // namespace xfer::analysis
