// Assembles one IR function. It knows nothing of Clang.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_BUILDER_H
#define XFER_CHECKS_ANALYSIS_LOWER_BUILDER_H

#include "checks/analysis/ir/Module.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace xfer::lower {

using ir::Op;
using ir::Operand;

inline Operand constant(int64_t Number) { return Operand::constant(Number); }

class Builder {
public:
  /// A block that may be jumped to before it is placed.
  using Label = uint32_t;

  Builder();

  /// Where the instructions that follow were written.
  ir::SpanId Where = 0, InMacro = 0;

  Operand parameter(bool IsPointer);
  Operand slot(uint64_t Size, ir::StringId Name = 0);

  /// Where the variable at \p Address is declared, or else `Where`.
  ir::SpanId declarationOf(Operand Address) const {
    return Address.Is == Operand::Kind::Slot ? F.Slots[Address.Value].Where
                                             : Where;
  }

  void emit(ir::Instruction I);
  void emit(Op Code, std::vector<Operand> Operands, uint16_t Flags = 0) {
    emit({.Code = Code, .Flags = Flags, .Operands = std::move(Operands)});
  }
  void mark(ir::Mark What, Operand Subject = {}) {
    emit({.Code = Op::Mark, .Marks = What, .Operands = {Subject}});
  }
  /// Emits an instruction that has a result.
  Operand compute(ir::Instruction I);
  Operand compute(Op Code, std::vector<Operand> Operands, uint16_t Flags = 0) {
    return compute(
        {.Code = Code, .Flags = Flags, .Operands = std::move(Operands)});
  }

  Operand add(Operand Left, Operand Right);
  Operand multiply(Operand Left, Operand Right);
  Operand unknownPointer() { return compute(Op::Unknown, {}, ir::Pointer); }
  /// Loads and stores of one word.
  Operand load(Operand Address, uint16_t Flags = 0) {
    return compute(Op::Load, {Address, constant(WordSize)}, Flags);
  }
  void store(Operand Address, Operand Value, uint16_t Flags = 0) {
    emit(Op::Store, {Address, constant(WordSize), Value}, Flags);
  }
  /// The address of the word with this index.
  Operand word(Operand Base, int64_t Index) {
    return add(Base, constant(Index * WordSize));
  }

  Label label();
  /// Starts the block, and falls into it from the one before.
  void place(Label Block);
  void jump(Label Target);
  void branch(Operand Condition, Label IfTrue, Label IfFalse);
  /// Jumps to \p Target or goes on, as chance has it.
  void mayJump(Label Target);

  using Code = llvm::function_ref<void()>;
  void when(Operand Condition, Code Then, Code Else = nullptr);
  /// `while (Test()) Body(Exit)`, and with no test a loop that only a jump to
  /// `Exit` leaves. \p Written is its place.
  void loop(ir::SpanId Written, bool Counted,
            llvm::function_ref<Operand()> Test,
            llvm::function_ref<void(Label Exit)> Body);
  /// Runs \p Body for each index below \p Count.
  void repeat(Operand Count, llvm::function_ref<void(Operand Index)> Body,
              ir::SpanId Written = 0);
  /// If \p Test was just computed as `a != b`, makes it `a < b`.
  void assumeAscending(Operand Test);

  ir::Function finish(uint32_t Symbol) &&;

  static constexpr int64_t WordSize = 8;

private:
  bool isTerminated() const;
  void findGotoLoops();
  void dropPrivateAccesses();

  ir::Function F;
  std::vector<uint32_t> BlockOfLabel;
  /// The source place of each block, for the loops that `goto` makes.
  std::vector<ir::SpanId> BlockSpans;
};

} // namespace xfer::lower

#endif
