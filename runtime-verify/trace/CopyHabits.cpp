// Tells routine copies from the others, and new buffers from known ones.

#include "runtime-verify/trace/CopyHabits.h"
#include <utility>

using namespace xfer;

uint64_t CopyHabits::newBytes(size_t Site, uintptr_t Address, uint64_t Bytes) {
  uint64_t Key = (Address ^ (uint64_t(Site) << 48)) * 0x9e3779b97f4a7c15;
  Buffer &Known = Buffers[(Key >> 40) % Buffers.size()];
  if (Known.Key != Key)
    Known = {Key};
  uint64_t Before = std::exchange(Known.Bytes, std::max(Known.Bytes, Bytes));
  return Known.Bytes - Before;
}

bool CopyHabits::note(size_t Site, Totals &Sum, uint32_t Correlation,
                      const std::optional<PlainCopy> &Copy) {
  // Of so many routine copies, so many are timed.
  constexpr uint64_t Period = 8192, Timed = 128;
  Habit &Own = Sites[Site];
  Sum.BackToBackCalls +=
      Correlation == std::exchange(Own.Correlation, Correlation) + 1;
  if (Copy) {
    Sum.DistinctToBytes += newBytes(Site, Copy->To, Copy->Bytes);
    Sum.DistinctFromBytes += newBytes(Site, Copy->From, Copy->Bytes);
    Own.Streak = Copy->Bytes == Own.Bytes ? Own.Streak + 1 : 0;
    Own.Bytes = Copy->Bytes;
  }

  bool IsSameThread = std::exchange(Copier, std::this_thread::get_id()) ==
                      std::this_thread::get_id();
  bool IsRoutine = IsSameThread && Own.Streak >= Timed && Own.Way &&
                   Own.Transfer.Bytes == Own.Bytes && !Own.HasSeveralRoutes;
  Routine = IsRoutine ? Routine + 1 : 0;
  if (Routine % Period < Timed)
    return true;
  Sum.on(*Own.Way) += Own.Transfer;
  return false;
}

void CopyHabits::noteTransfer(size_t Site, Route Way, const Traffic &Transfer) {
  Habit &Own = Sites[Site];
  Own.HasSeveralRoutes |= Own.Way && Own.Way != Way;
  Own.Way = Way;
  Own.Transfer = Transfer;
}
