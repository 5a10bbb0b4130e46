// Steps are numbered by function, and within one in source order.

#include "driver/fix/proof/Steps.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace xfer::proof {

Steps::Steps(const analysis::Program &Linked)
    : Linked(Linked), Bodies(Linked.Entities.size()) {
  for (auto [Id, Each] : enumerate(Linked.Entities))
    if (Each.Body)
      add(Id);
}

void Steps::add(EntityId Function) {
  const analysis::Entity &Self = Linked.Entities[Function];
  const ir::Module &Unit = *Self.Home->Code;
  Body &Own = Bodies[Function];
  Own.Definitions.assign(Self.Body->Temps, NoStep);
  SmallVector<StepId> Sections{NoStep};
  for (auto [Index, Block] : enumerate(Self.Body->Blocks)) {
    Own.BlockStarts.push_back(All.size());
    for (const ir::Instruction &I : Block.Instructions) {
      StepId Step = All.size();
      All.push_back({&I, Function, uint32_t(Index), Sections.back()});
      if (I.Result != ir::NoResult)
        Own.Definitions[I.Result] = Step;
      if (is_contained({Op::BeginThread, Op::BeginCallback}, I.Code))
        Sections.push_back(Step);
      if (is_contained({Op::EndThread, Op::EndCallback}, I.Code) &&
          Sections.size() > 1)
        Sections.pop_back();
      if (!I.Where ||
          !is_contained({Op::Allocate, Op::Release, Op::Register, Op::Copy,
                         Op::Fill, Op::Launch, Op::Wait, Op::Call},
                        I.Code))
        continue;
      const ir::Span &At = Unit.Spans[I.InMacro ? I.InMacro : I.Where];
      ByPlace[{At.Line, At.Column, At.EndLine, At.EndColumn,
               Unit.Strings[At.File]}]
          .push_back(Step);
    }
  }
  Own.BlockStarts.push_back(All.size());

  Own.Innermost.resize(Self.Body->Blocks.size());
  for (const ir::Loop &Loop : Self.Body->Loops) {
    Own.Outer.push_back(Own.Innermost[Loop.Header]);
    for (uint32_t Block : seq(Loop.Header, Loop.End))
      Own.Innermost[Block] = &Loop;
  }
}

ir::Operand Steps::operand(StepId Step, size_t Index) const {
  ArrayRef<ir::Operand> Operands = (*this)[Step].Operands;
  return Index < Operands.size() ? Operands[Index] : ir::Operand::none();
}

StringRef Steps::nameOf(StepId Step) const {
  const ir::Instruction &I = (*this)[Step];
  if (I.Code == Op::Call && I.Operands[0].Is == ir::Operand::Kind::Symbol)
    return Linked.Entities[owner(Step).resolve(I.Operands[0])].name();
  return owner(Step).Home->Code->Strings[I.Name];
}

Span Steps::body(EntityId Function) const {
  ArrayRef<StepId> Starts = Bodies[Function].BlockStarts;
  return {Starts.front(), Starts.back()};
}

Span Steps::block(EntityId Function, uint32_t Block) const {
  ArrayRef<StepId> Starts = Bodies[Function].BlockStarts;
  return {Starts[Block], Starts[Block + 1]};
}

Span Steps::extent(EntityId Function, const ir::Loop &Loop) const {
  ArrayRef<StepId> Starts = Bodies[Function].BlockStarts;
  return {Starts[Loop.Header], Starts[Loop.End]};
}

SmallVector<const ir::Loop *> Steps::loopsAround(StepId Step) const {
  const Body &Own = Bodies[functionOf(Step)];
  SmallVector<const ir::Loop *> Found;
  for (const ir::Loop *Loop = Own.Innermost[blockOf(Step)]; Loop;
       Loop = Own.Outer[Loop - owner(Step).Body->Loops.data()])
    Found.push_back(Loop);
  return Found;
}

bool Steps::leadsToStop(StepId Step) const {
  return (*this)[block(functionOf(Step), blockOf(Step)).End - 1].Code ==
         Op::Stop;
}

Place Steps::placeOf(StepId Step) const {
  const ir::Instruction &I = (*this)[Step];
  return owner(Step).Home->Code->place(I.InMacro ? I.InMacro : I.Where);
}

std::string Steps::describe(StepId Step) const {
  Place Where = owner(Step).Home->Code->place((*this)[Step].Where);
  if (!Where.isValid())
    return ("in '" + owner(Step).name() + "'").str();
  return ("in line " + Twine(Where.Line) + " of " +
          sys::path::filename(Where.File))
      .str();
}

ArrayRef<StepId> Steps::at(const Place &Where) const {
  auto Found = ByPlace.find(
      {Where.Line, Where.Column, Where.EndLine, Where.EndColumn, Where.File});
  return Found == ByPlace.end() ? ArrayRef<StepId>() : Found->second;
}

ArrayRef<StepId> StepSet::within(Span Range) const {
  ArrayRef<StepId> All(data(), size());
  return {lower_bound(All, Range.Begin),
          lower_bound(All, std::max(Range.Begin, Range.End))};
}

} // namespace xfer::proof
