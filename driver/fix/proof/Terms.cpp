// A variable with one store stands for what was stored, and a parameter for its
// argument, wherever the memory that those read is still the same.

#include "driver/fix/proof/Terms.h"

using namespace llvm;

namespace xfer::proof {

constexpr unsigned MostOperations = 400;
constexpr size_t MostProducts = 64;

Term Term::number(int64_t Value) {
  Term Result;
  if (Value)
    Result[{}] = Value;
  return Result;
}

Term Term::of(AtomId Atom) {
  Term Result;
  Result[{Atom}] = 1;
  return Result;
}

std::optional<int64_t> Term::asNumber() const {
  if (empty())
    return 0;
  return size() == 1 && begin()->first.empty() ? std::optional(begin()->second)
                                               : std::nullopt;
}

std::optional<AtomId> Term::asAtom() const {
  return size() == 1 && begin()->first.size() == 1 && begin()->second == 1
             ? std::optional(begin()->first[0])
             : std::nullopt;
}

Term Term::plus(const Term &Other, int64_t Times) const {
  Term Result = *this;
  // Numbers wrap around, as the program's do.
  for (const auto &[Product, Factor] : Other) {
    int64_t &Sum = Result[Product];
    Sum = int64_t(Sum + (uint64_t(Factor) * Times));
    if (Sum == 0)
      Result.erase(Product);
  }
  return Result;
}

Term Term::times(const Term &Other) const {
  Term Result;
  for (const auto &[Left, Factor] : *this)
    for (const auto &[Right, OtherFactor] : Other) {
      std::vector<AtomId> Product;
      std::ranges::merge(Left, Right, std::back_inserter(Product));
      Term Part;
      Part[Product] = OtherFactor;
      Result = Result.plus(Part, Factor);
    }
  return Result;
}

std::optional<Term> Term::slope(AtomId Atom) const {
  Term Result;
  for (const auto &[Product, Factor] : *this) {
    std::vector<AtomId> Others = Product;
    size_t Degree = std::erase(Others, Atom);
    if (Degree > 1)
      return std::nullopt;
    if (Degree == 1)
      Result[Others] = Factor;
  }
  return Result;
}

std::vector<CellId> Terms::readsOf(const Term &Value) const {
  std::vector<CellId> Reads;
  for (const auto &[Product, Factor] : Value)
    for (AtomId Each : Product)
      append_range(Reads, Atoms[Each].Reads);
  sort(Reads);
  Reads.erase(unique(Reads), Reads.end());
  return Reads;
}

bool Terms::isOpaque(const Term &Value) const {
  return any_of(make_first_range(Value), [&](ArrayRef<AtomId> Product) {
    return any_of(Product, [&](AtomId Each) { return Atoms[Each].IsOpaque; });
  });
}

Term Terms::make(Atom New) {
  auto [Known, IsNew] =
      Index.try_emplace({New.Code, New.Number, New.Operands}, Atoms.size());
  if (IsNew) {
    for (const Term &Each : New.Operands) {
      append_range(New.Reads, readsOf(Each));
      New.IsOpaque |= isOpaque(Each);
    }
    Atoms.push_back(std::move(New));
  }
  return Term::of(Known->second);
}

Term Terms::of(StepId Step, size_t Operand, const Frame *In) {
  // A stream or an event that is made once needs no name.
  if (auto Targets = P.Memory.targets(Step, Operand);
      Targets.size() == 1 && !P.Memory.mayBeNull(Step, Operand))
    if (const Object &Only = P.Memory.objectOf(Targets[0]);
        Only.Memory >= Allocator::Stream && P.Order.runsOnce(Only.Made))
      return make(
          {.Code = Op::Allocate, .Number = P.Memory.Cells[Targets[0]].Of});
  Budget = MostOperations;
  return evaluate(Code.operand(Step, Operand), Step, In);
}

Term Terms::parameter(size_t Index, StepId User, const Frame *In) {
  EntityId Function = Code.functionOf(User);
  if (!In)
    return make({.Code = Op::Call,
                 .Number = Function,
                 .Operands = {Term::number(int64_t(Index))}});
  Term Given =
      evaluate(Code.operand(In->Call, Index + 1), In->Call, In->Caller);
  return P.Uses.mayChange(readsOf(Given), Code.body(Function)) ? opaque()
                                                               : Given;
}

Term Terms::evaluate(const ir::Operand &O, StepId User, const Frame *In) {
  EntityId Function = Code.functionOf(User);
  if (O.isConstant())
    return Term::number(O.Value);
  if (O.Is == ir::Operand::Kind::Slot || O.Is == ir::Operand::Kind::Symbol)
    return make(
        {.Code = Op::Allocate, .Number = P.Memory.objectAt(Function, O)});
  if (O.Is != ir::Operand::Kind::Temp || !Budget)
    return opaque();
  --Budget;
  StepId Source = Code.definition(Function, O);
  Term Value = Source == NoStep ? parameter(O.Value, User, In)
                                : compute(Source, User, In);
  return Value.size() > MostProducts ? opaque() : Value;
}

Term Terms::compute(StepId Step, StepId User, const Frame *In) {
  const ir::Instruction &I = Code[Step];
  if (I.Code == Op::Load)
    return load(Step, User, In);
  if (I.Code == Op::Call)
    return result(Step, User, In);
  if (I.Code < Op::Add || I.Code > Op::Field)
    return opaque();
  std::vector<Term> Operands;
  Operands.reserve(I.Operands.size());
  for (const ir::Operand &Each : I.Operands)
    Operands.push_back(evaluate(Each, User, In));
  switch (I.Code) {
  case Op::Add:
  case Op::Field:
    return Operands[0].plus(Operands[1]);
  case Op::Sub:
    return Operands[0].plus(Operands[1], -1);
  case Op::Mul:
    return Operands[0].times(Operands[1]);
  default:
    return make({.Code = I.Code, .Operands = std::move(Operands)});
  }
}

/// Follows a function that only computes its result, as a getter does.
Term Terms::result(StepId Call, StepId User, const Frame *In) {
  ArrayRef<EntityId> Callees = P.Memory.calleesOf(Call);
  if (Callees.size() != 1 || P.Memory.Calls[Call] != Callee::Seen)
    return opaque();
  Span Body = Code.body(Callees[0]);
  for (StepId Step : seq(Body.Begin, Body.End - 1))
    if (Op Does = Code[Step].Code;
        Does > Op::Load && Does != Op::Jump &&
        !(Does == Op::Store &&
          Code.operand(Step, 0).Is == ir::Operand::Kind::Slot))
      return opaque();
  Term Value =
      evaluate(Code.operand(Body.End - 1, 0), Body.End - 1, enter(Call, In));
  std::vector<CellId> Reads = readsOf(Value);
  return P.Uses.mayChange(Reads, Body) || P.Uses.mayChange(Reads, {Call, User})
             ? opaque()
             : Value;
}

std::optional<Term> Terms::onlyValue(CellId Variable, StepId User,
                                     const Frame *In) {
  const Object &Whole = P.Memory.objectOf(Variable);
  EntityId Function = Code.functionOf(User);
  if (!Whole.isLocal() || Whole.Entity != Function || Whole.IsExposed)
    return std::nullopt;
  const StepSet &Writers = P.Uses.writersOf(Variable);
  if (Writers.size() != 1 || Writers[0] >= User ||
      Code[Writers[0]].Code != Op::Store ||
      Code.functionOf(Writers[0]) != Function ||
      Code.operand(Writers[0], 0).Is != ir::Operand::Kind::Slot)
    return std::nullopt;
  // A variable that outlives an iteration may hold what an earlier one stored.
  StepId Store = Writers[0];
  if (auto Loops = Code.loopsAround(Store);
      !Loops.empty() &&
      (Whole.Slot < Loops[0]->FirstSlot || Whole.Slot >= Loops[0]->EndSlot))
    return std::nullopt;
  Span Since{Store + 1, User};
  for (const ir::Loop *Loop : Code.loopsAround(User))
    if (Span Repeated = Code.extent(Function, *Loop); !Repeated.contains(Store))
      Since.End = Repeated.End;
  Term Value = evaluate(Code.operand(Store, 2), Store, In);
  if (isOpaque(Value) || P.Uses.mayChange(readsOf(Value), Since))
    return std::nullopt;
  return Value;
}

Term Terms::load(StepId Step, StepId User, const Frame *In) {
  SmallVector<CellId, 4> Sources = P.Memory.targets(Step, 0);
  if (P.Uses.mayChange(Sources, {Step, User}))
    return opaque();
  ir::Operand Address = Code.operand(Step, 0);
  int64_t Bytes = Code.operand(Step, 1).Value;
  if (Address.Is == ir::Operand::Kind::Slot &&
      Code.owner(Step).Body->Slots[Address.Value].Size == uint64_t(Bytes))
    if (std::optional<Term> Stored = onlyValue(Sources[0], User, In))
      return *Stored;
  return make({.Code = Op::Load,
               .Number = Bytes,
               .Operands = {evaluate(Address, User, In)},
               .Reads = {Sources.begin(), Sources.end()}});
}

std::optional<std::pair<AtomId, Term>> Terms::stepOf(StepId Store,
                                                     const Frame *In) {
  if (Code[Store].Code != Op::Store ||
      Code.operand(Store, 0).Is != ir::Operand::Kind::Slot)
    return std::nullopt;
  Term Address = of(Store, 0, In);
  Term Old = make({.Code = Op::Load,
                   .Number = Code.operand(Store, 1).Value,
                   .Operands = {Address},
                   .Reads = {P.Memory.targets(Store, 0)[0]}});
  Term Growth = of(Store, 2, In).plus(Old, -1);
  if (isOpaque(Growth) ||
      is_contained(readsOf(Growth), P.Memory.targets(Store, 0)[0]))
    return std::nullopt;
  return std::pair(*Old.asAtom(), Growth);
}

std::optional<Terms::Sweep>
Terms::sweepOf(EntityId Function, const ir::Loop &Loop, const Frame *In) {
  Span Whole = Code.extent(Function, Loop);
  StepId Test = Code.block(Function, Loop.Header).End - 1,
         Increment = Whole.End - 2;
  if (!Loop.Counted || Loop.Body != Loop.Header + 1 ||
      Code[Test].Code != Op::Branch || Code.operand(Test, 1).Value != Loop.Body)
    return std::nullopt;
  auto Step = stepOf(Increment, In);
  std::optional<AtomId> Condition = of(Test, 0, In).asAtom();
  if (!Step || Step->second.asNumber() != 1 || !Condition ||
      Atoms[*Condition].Code != Op::Lt || Atoms[*Condition].IsOpaque ||
      Atoms[*Condition].Operands[0] != Term::of(Step->first))
    return std::nullopt;

  Sweep Result{Step->first, Atoms[*Condition].Operands[1]};
  CellId Counter = Atoms[Result.Counter].Reads[0];
  const StepSet &Writers = P.Uses.writersOf(Counter);
  ArrayRef<StepId> Before =
      Writers.within(Code.block(Function, Loop.Header - 1));
  if (P.Memory.objectOf(Counter).IsExposed ||
      Writers.within(Whole).size() != 1 || Before.empty() ||
      Code[Before.back()].Code != Op::Store ||
      of(Before.back(), 2, In).asNumber() != 0 ||
      P.Uses.mayChange(readsOf(Result.Count), Whole))
    return std::nullopt;
  return Result;
}

} // namespace xfer::proof
