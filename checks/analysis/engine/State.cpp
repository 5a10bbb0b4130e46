// Applies an operation on states to memory and to each part.

#include "checks/analysis/engine/State.h"

using namespace llvm;

namespace xfer::analysis {

State::Part &State::own(size_t Index) {
  IntrusiveRefCntPtr<Part> &Shared = Parts[Index];
  if (Shared->UseCount() > 1)
    Shared = Shared->clone();
  return *Shared;
}

void State::join(const State &Other, Heap &H, Joiner::Meeting Is) {
  assert(Parts.size() == Other.Parts.size() && "states of different starts");
  Joiner Both(H, *this, Other, Is);
  for (auto [Index, Theirs] : enumerate(Other.Parts))
    if (Parts[Index] != Theirs)
      own(Index).join(*Theirs, Both);
  Both.finish(*this);
}

bool State::widenParts(const State &Back, Widening &Guess) {
  bool Changed = false;
  for (auto [Index, Theirs] : enumerate(Back.Parts))
    if (Parts[Index] != Theirs)
      Changed |= own(Index).widen(*Theirs, Guess);
  return Changed;
}

void State::print(Printer &Out) const {
  Out.print(*this);
  for (const auto &Each : Parts)
    Each->print(Out);
}

void merge(std::optional<State> &Into, State From, Heap &H) {
  if (Into)
    Into->join(From, H);
  else
    Into = std::move(From);
}

} // namespace xfer::analysis
