// A block is four words on the heap.

#include "checks/analysis/lower/models/ControlBlock.h"
#include "checks/analysis/lower/FunctionLowering.h"

namespace xfer::lower {

namespace {
enum ControlWord { UseCount, Disposer, DeleterWord, OwnedWord, ControlWords };
} // namespace

Operand createControlBlock(FunctionLowering &F, Operand Deleter, Operand Owned,
                           Disposal Dispose) {
  FunctionLowering Thunk(F.Unit);
  Operand First = Thunk.B.parameter(/*IsPointer=*/true);
  Dispose(Thunk, First, Thunk.B.parameter(/*IsPointer=*/true));

  Builder &B = F.B;
  Operand Control = F.Memory.allocate(
      Allocator::Container, constant(ControlWords * Builder::WordSize), 0,
      "std::shared_ptr");
  B.store(B.word(Control, UseCount), constant(1));
  B.store(B.word(Control, Disposer), F.Unit.addThunk(std::move(Thunk.B)));
  B.store(B.word(Control, DeleterWord), Deleter);
  B.store(B.word(Control, OwnedWord), Owned);
  return Control;
}

// A store through a null pointer is ignored, so this needs no branch.
void addOwner(Builder &B, Operand Control) {
  B.store(Control, B.add(B.load(Control), constant(1)));
}

void dropOwner(Builder &B, Operand Control) {
  B.when(Control, [&] {
    Operand Left = B.add(B.load(Control), constant(-1));
    B.store(Control, Left);
    B.when(B.compute(Op::Eq, {Left, constant(0)}), [&] {
      B.emit(Op::Call, {B.load(B.word(Control, Disposer)),
                        B.load(B.word(Control, DeleterWord)),
                        B.load(B.word(Control, OwnedWord))});
    });
  });
}

} // namespace xfer::lower
