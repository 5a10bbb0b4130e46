// Unlike the checks' analysis, this takes the branches of failed CUDA calls,
// and lets any call throw to any handler that stands after it.

#include "driver/fix/proof/Flow.h"

using namespace llvm;

namespace xfer::proof {

Flow::Flow(const Steps &Code, const PointsTo &Memory)
    : Code(Code), Memory(Memory), Callers(Code.Linked.Entities.size()) {
  for (StepId Step : Code.all()) {
    for (EntityId Called : Memory.calleesOf(Step))
      Callers[Called].push_back(Step);
    if (Code[Step].Marks == ir::Mark::Handler)
      Handlers.push_back(Step);
  }
}

ArrayRef<StepId> Flow::handlersOf(StepId Step) const {
  if (Code[Step].Code != Op::Call)
    return {};
  return Handlers.within({Step, Code.body(Code.functionOf(Step)).End});
}

SmallVector<StepId, 3> Flow::successors(StepId Step) const {
  SmallVector<StepId, 3> Next(handlersOf(Step));
  const ir::Instruction &I = Code[Step];
  if (I.Code < Op::Jump)
    Next.push_back(Step + 1);
  for (const ir::Operand &To : I.Operands)
    if (To.Is == ir::Operand::Kind::Block)
      Next.push_back(Code.block(Code.functionOf(Step), To.Value).Begin);
  return Next;
}

StepSet Flow::leadingTo(ArrayRef<StepId> Targets, EntityId Within) const {
  StepSet Found;
  append_range(Found, Targets);
  SmallDenseSet<EntityId> Seen{Within};
  for (size_t Next = 0; Next < Found.size(); ++Next)
    if (EntityId Function = Code.functionOf(Found[Next]);
        Seen.insert(Function).second)
      append_range(Found, Callers[Function]);
  sort(Found);
  Found.erase(unique(Found), Found.end());
  return Found;
}

DenseSet<StepId> Flow::after(ArrayRef<StepId> Sources, EntityId Within) const {
  DenseSet<StepId> Found;
  // A function that was entered returns to a call that is followed already.
  DenseSet<StepId> Returning;
  SmallVector<std::pair<StepId, bool>> Pending;
  auto Reach = [&](StepId Step, bool MayReturn) {
    bool IsNew = Found.insert(Step).second;
    if (MayReturn ? Returning.insert(Step).second : IsNew)
      Pending.emplace_back(Step, MayReturn);
  };
  auto Pass = [&](StepId Step, bool MayReturn) {
    for (StepId Next : successors(Step))
      Reach(Next, MayReturn);
  };
  for (StepId Source : Sources)
    Pass(Source, true);
  for (StepId Call : leadingTo(Sources, Within))
    for (StepId Handler : handlersOf(Call))
      Reach(Handler, true);

  bool HasLeft = false;
  while (!Pending.empty()) {
    auto [Step, MayReturn] = Pending.pop_back_val();
    Pass(Step, MayReturn);
    for (EntityId Called : Memory.calleesOf(Step))
      Reach(Code.body(Called).Begin, false);
    EntityId Function = Code.functionOf(Step);
    if (Code[Step].Code != Op::Return || !MayReturn || Function == Within)
      continue;
    for (StepId Call : Callers[Function])
      Pass(Call, true);
    if (Memory.IsEntry[Function] && Function != Code.Linked.Main &&
        !std::exchange(HasLeft, true))
      for (EntityId Entry : Memory.IsEntry.set_bits())
        Reach(Code.body(Entry).Begin, false);
  }
  return Found;
}

StepId Flow::findAside(const StepSet &Leading, EntityId Within) const {
  for (StepId Step : Leading) {
    EntityId Function = Code.functionOf(Step);
    if (Memory.IsCallback[Function] && Function != Within)
      return Step;
    for (StepId Begin = Code.sectionOf(Step); Begin != NoStep;
         Begin = Code.sectionOf(Begin))
      if (!startsTeam(Begin))
        return Step;
  }
  return NoStep;
}

bool Flow::runsOnce(StepId Step) const {
  SmallDenseSet<EntityId> Seen;
  while (Code.loopsAround(Step).empty() && Code.sectionOf(Step) == NoStep) {
    EntityId Function = Code.functionOf(Step);
    if (Function == Code.Linked.Main)
      return Callers[Function].empty();
    if (Memory.IsEntry[Function] || Callers[Function].size() != 1 ||
        !Seen.insert(Function).second)
      break;
    Step = Callers[Function][0];
  }
  return false;
}

} // namespace xfer::proof
