// A team is run once, by a thread that stands for each of its members.

#include "checks/analysis/engine/Threads.h"

using namespace llvm;

namespace xfer::analysis {

void Threads::begin(const ir::Instruction &I) {
  Value Number = nullptr;
  if (I.Operands[0]) {
    Range Members{0,
                  (M.path().range(Names.operand(I, 0)) + Range::of(-1)).High};
    Number = A.binder(Atom::Kind::Thread, Members);
    M.H.close(Number, Members);
    if (Number->atom())
      A.Binders.push_back(Number);
  }
  M.Threads.push_back({Number, M.Top, M.OpenLoops.size()});
  M.notify(event::BeginThread{Number});
}

void Threads::end() {
  if (M.Threads.empty() || M.Threads.back().StartedIn != M.Top)
    return;
  barrier();
  Value Number = M.Threads.pop_back_val().Number;
  if (!A.Binders.empty() && A.Binders.back() == Number)
    A.Binders.pop_back();
  M.notify(event::EndThread{Number});
}

void Threads::barrier() {
  if (!M.Threads.empty() && M.Threads.back().Number)
    M.notify(event::Barrier{M.Threads.back().Number});
}

Value Threads::number() {
  return !M.Threads.empty() && M.Threads.back().Number
             ? M.Threads.back().Number
             : A.unknown(IsImprecise, Range::atLeast(0));
}

bool Threads::isStarting() const {
  return !M.Threads.empty() && M.Threads.back().StartedIn == M.Top &&
         !M.Threads.back().Number;
}

void Threads::share(ArrayRef<Value> Given) {
  for (Value Each : Given)
    if (const Atom *Function = Each->atom(Atom::Kind::Code))
      SharedGlobals |= M.summary(Function->Id).Globals;
    else if (Each->has(IsPointer))
      Shared.insert(Each);
}

void Threads::meetAt(ArrayRef<Value> Signal) {
  auto Expose = [&](const Target &T) {
    if (!M.H[T.Object].IsOpaque)
      M.notify(event::Access{T, nullptr, ir::Reads | ir::Writes, nullptr});
  };
  A.Effort += Shared.size();
  for (Value Pointer : concat<const Value>(Signal, Shared))
    M.H.forEachReachable(*M.Now, Pointer, Expose);
  for (auto [Id, Storage] : Names.namedBy({.Globals = SharedGlobals}))
    M.H.forEachReachable(*M.Now, M.H[Storage].Base, Expose);
  M.notify(event::Signal{});
}

} // namespace xfer::analysis
