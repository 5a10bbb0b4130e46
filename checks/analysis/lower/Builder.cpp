// Blocks are numbered as they are placed, which gives the IR its source order.

#include "checks/analysis/lower/Builder.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace llvm;

namespace xfer::lower {

constexpr uint32_t Unplaced = UINT32_MAX;

static Operand target(Builder::Label Block) {
  return {.Is = Operand::Kind::Block, .Value = Block};
}

static bool isConstant(Operand O, int64_t Number) {
  return O.isConstant() && O.Value == Number;
}

Builder::Builder() {
  F.Blocks.emplace_back();
  BlockSpans.push_back(0);
}

Operand Builder::parameter(bool IsPointer) {
  F.Parameters.push_back(IsPointer);
  return {.Is = Operand::Kind::Temp, .Value = F.Temps++};
}

Operand Builder::slot(uint64_t Size, ir::StringId Name) {
  F.Slots.push_back({Name, Where, Size});
  return {.Is = Operand::Kind::Slot,
          .Value = static_cast<int64_t>(F.Slots.size() - 1)};
}

bool Builder::isTerminated() const {
  const auto &Current = F.Blocks.back().Instructions;
  return !Current.empty() && Current.back().Code >= Op::Jump;
}

void Builder::emit(ir::Instruction I) {
  if (isTerminated())
    place(label());
  while (I.Code != Op::Call && I.Operands.size() > ir::fewestOperands(I.Code) &&
         !I.Operands.back())
    I.Operands.pop_back();
  // Arithmetic and jumps get no place, since no message refers to them.
  if (I.Code > Op::Field && I.Code < Op::Jump) {
    I.Where = Where;
    I.InMacro = InMacro;
  }
  F.Blocks.back().Instructions.push_back(std::move(I));
}

Operand Builder::compute(ir::Instruction I) {
  I.Result = F.Temps;
  emit(std::move(I));
  return {.Is = Operand::Kind::Temp, .Value = F.Temps++};
}

Operand Builder::add(Operand Left, Operand Right) {
  return isConstant(Right, 0) ? Left : compute(Op::Add, {Left, Right});
}

Operand Builder::multiply(Operand Left, Operand Right) {
  if (Left.isConstant() && Right.isConstant())
    if (auto Product = checkedMul(Left.Value, Right.Value))
      return constant(*Product);
  if (isConstant(Left, 1))
    return Right;
  return isConstant(Right, 1) ? Left : compute(Op::Mul, {Left, Right});
}

Builder::Label Builder::label() {
  BlockOfLabel.push_back(Unplaced);
  return BlockOfLabel.size() - 1;
}

void Builder::place(Label Block) {
  jump(Block);
  BlockOfLabel[Block] = F.Blocks.size();
  F.Blocks.emplace_back();
  BlockSpans.push_back(Where);
}

void Builder::jump(Label Target) {
  if (!isTerminated())
    emit(Op::Jump, {target(Target)});
}

void Builder::branch(Operand Condition, Label IfTrue, Label IfFalse) {
  if (!Condition.isConstant())
    return emit(Op::Branch, {Condition, target(IfTrue), target(IfFalse)});
  if (!Condition.Value)
    std::swap(IfTrue, IfFalse);
  // No failure makes `do { } while (0)` go round again.
  if (isTerminated() || BlockOfLabel[IfFalse] != Unplaced)
    return jump(IfTrue);
  emit(Op::Jump, {target(IfTrue), target(IfFalse)});
}

// One branch would leave a condition at the target, which the analysis takes
// for a test that the program made. Where two meet, none is left.
void Builder::mayJump(Label Target) {
  for (Label Next : {label(), label()}) {
    branch(Operand::unknown(), Target, Next);
    place(Next);
  }
}

void Builder::when(Operand Condition, Code Then, Code Else) {
  Label IfTrue = label(), End = label(), IfFalse = Else ? label() : End;
  branch(Condition, IfTrue, IfFalse);
  place(IfTrue);
  Then();
  if (Else) {
    jump(End);
    place(IfFalse);
    Else();
  }
  place(End);
}

void Builder::loop(ir::SpanId Written, bool Counted,
                   function_ref<Operand()> Test,
                   function_ref<void(Label)> Body) {
  Label Header = label(), Exit = label();
  place(Header);
  ir::Loop L{.Header = BlockOfLabel[Header],
             .FirstSlot = static_cast<uint32_t>(F.Slots.size()),
             .Counted = Counted,
             .Where = Written};
  // The body starts a new block, so that a nested loop has its own header.
  Label Start = label();
  if (Test)
    branch(Test(), Start, Exit);
  place(Start);
  L.Body = Test ? BlockOfLabel[Start] : L.Header;
  Body(Exit);
  jump(Header);
  place(Exit);
  L.End = BlockOfLabel[Exit];
  L.EndSlot = F.Slots.size();
  F.Loops.push_back(L);
}

void Builder::repeat(Operand Count, function_ref<void(Operand)> Body,
                     ir::SpanId Written) {
  constexpr int64_t MostUnrolled = 2;
  if (Count.isConstant() && Count.Value <= MostUnrolled) {
    for (int64_t Index = 0; Index < Count.Value; ++Index)
      Body(constant(Index));
    return;
  }
  Operand Counter = slot(WordSize);
  store(Counter, constant(0));
  loop(
      Written, /*Counted=*/true,
      [&] { return compute(Op::Lt, {load(Counter), Count}); },
      [&](Label) {
        Operand Index = load(Counter);
        Body(Index);
        store(Counter, add(Index, constant(1)), ir::Steps);
      });
}

void Builder::assumeAscending(Operand Test) {
  auto &Current = F.Blocks.back().Instructions;
  if (Test.Is == Operand::Kind::Temp && !Current.empty() &&
      Current.back().Result == Test.Value && Current.back().Code == Op::Ne)
    Current.back().Code = Op::Lt;
}

/// Makes a loop of each backward `goto`, growing it until it nests with the
/// others. One that leads into the middle of another loop stays a bare edge,
/// which the interpreter does not follow.
void Builder::findGotoLoops() {
  for (auto [From, Block] : enumerate(F.Blocks)) {
    const ir::Instruction &Last = Block.Instructions.back();
    if (Last.Code != Op::Jump || Last.Operands[0].Value > int64_t(From))
      continue;
    uint32_t Header = Last.Operands[0].Value, End = From + 1;
    for (const ir::Loop &L : F.Loops)
      if (L.Header >= Header && L.Header <= From)
        End = std::max(End, L.End);
    if (any_of(F.Loops, [&](const ir::Loop &L) {
          return L.Header < Header && Header < L.End && L.End < End;
        }))
      continue;
    auto Same =
        find_if(F.Loops, [&](const ir::Loop &L) { return L.Header == Header; });
    if (Same != F.Loops.end())
      Same->End = End;
    else
      F.Loops.push_back({.Header = Header,
                         .Body = Header,
                         .End = End,
                         .Where = BlockSpans[Header]});
  }
}

/// Drops the accesses to slots, such as a float's, whose address has no other
/// use.
void Builder::dropPrivateAccesses() {
  BitVector Exposed(F.Slots.size());
  for (const ir::Block &Block : F.Blocks)
    for (const ir::Instruction &I : Block.Instructions)
      for (const Operand &O : I.Operands)
        if (O.Is == Operand::Kind::Slot && I.Code != Op::Access)
          Exposed.set(O.Value);
  for (ir::Block &Block : F.Blocks)
    llvm::erase_if(Block.Instructions, [&](const ir::Instruction &I) {
      return I.Code == Op::Access && I.Operands[0].Is == Operand::Kind::Slot &&
             !Exposed[I.Operands[0].Value];
    });
}

ir::Function Builder::finish(uint32_t Symbol) && {
  if (!isTerminated())
    emit(Op::Return, {Operand::none()});
  for (ir::Block &Block : F.Blocks) {
    ir::Instruction &Last = Block.Instructions.back();
    bool Lost = false;
    for (Operand &O : Last.Operands)
      if (O.Is == Operand::Kind::Block) {
        O.Value = BlockOfLabel[O.Value];
        Lost |= O.Value == Unplaced;
      }
    // A jump to an undeclared label, in code with errors, ends the path.
    if (Lost)
      Last = {.Code = Op::Stop};
  }
  findGotoLoops();
  dropPrivateAccesses();
  sort(F.Loops, [](const ir::Loop &A, const ir::Loop &B) {
    return A.Header < B.Header;
  });
  F.Symbol = Symbol;
  return std::move(F);
}

} // namespace xfer::lower
