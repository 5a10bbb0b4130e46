// Unwinding takes microseconds, and comparing a stack's slots nanoseconds.

#include "runtime-verify/trace/Stacks.h"
#include <bit>
#include <unwind.h>

using namespace xfer;

Stack::Stack(const void *Base) {
  struct Walk {
    Stack &Result;
    /// The end of the last frame.
    void *const *Below;
  } State{*this, static_cast<void *const *>(Base)};

  auto Visit = [](_Unwind_Context *Frame, void *Argument) {
    auto &[Result, Below] = *static_cast<Walk *>(Argument);
    void *Return = std::bit_cast<void *>(_Unwind_GetIP(Frame));
    auto *End = std::bit_cast<void *const *>(_Unwind_GetCFA(Frame));
    if (Result.Returns.empty() && End <= Below)
      return _URC_NO_REASON;
    if (!Return || Result.Returns.size() == Recording::MaxFrames)
      return _URC_END_OF_STACK;
    Result.Returns.push_back(Return);
    // The callee's frame holds it, on most processors at the very top.
    constexpr ptrdiff_t MostWords = 512;
    for (ptrdiff_t Depth = 1; Depth <= std::min(End - Below, MostWords);
         ++Depth)
      if (End[-Depth] == Return) {
        Result.Slots.push_back(End - Depth);
        break;
      }
    Below = End;
    return _URC_NO_REASON;
  };
  _Unwind_Backtrace(Visit, &State);
}

bool Stack::isCurrent() const {
  for (size_t I = 0; I < Slots.size(); ++I)
    if (*Slots[I] != Returns[I])
      return false;
  return true;
}

Recording::Site *StackCache::find(const void *Base, const void *Function) {
  if (auto Known = ByBase.find(Base); Known != ByBase.end())
    for (const Entry &Each : Known->second)
      if (Each.Function == Function && Each.Calls.isCurrent())
        return Each.Site;
  return nullptr;
}

void StackCache::add(const void *Base, const void *Function, Stack Calls,
                     Recording::Site &Site) {
  if (!Calls.canBeRecognised())
    return;
  // Each new thread brings its own bases.
  if (++Size > Recording::MaxSites) {
    ByBase.clear();
    Size = 1;
  }
  ByBase[Base].push_back({Function, std::move(Calls), &Site});
}
