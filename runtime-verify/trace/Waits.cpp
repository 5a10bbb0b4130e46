// A call has waited from its start until the last earlier kernel that ended in
// it.

#include "runtime-verify/trace/Waits.h"
#include <algorithm>

using namespace xfer;

WaitLedger::Ticket WaitLedger::begin(Totals &Account, uint32_t Correlation,
                                     uint64_t Now) {
  Ticket AfterOpen = Next;
  while (AfterOpen > oldest() && at(AfterOpen - 1).End != UINT64_MAX)
    AfterOpen = at(AfterOpen - 1).AfterOpen;
  at(Next) = {&Account, Correlation, Now, AfterOpen};
  return Next++;
}

void WaitLedger::settle(Call &C) {
  uint64_t Until = std::min({C.KernelEnd, C.TransferStart, C.End});
  uint64_t Waited = Until - std::min(Until, C.Begin);
  C.Account->WaitNanoseconds += Waited - C.Charged;
  C.Charged = Waited;
}

void WaitLedger::end(Ticket Which, uint64_t Now) {
  if (Which < oldest())
    return;
  at(Which).End = Now;
  settle(at(Which));
}

void WaitLedger::noteTransfer(Ticket Which, uint64_t Start) {
  if (Which < oldest())
    return;
  Call &C = at(Which);
  C.TransferStart = std::min(C.TransferStart, Start);
  settle(C);
}

void WaitLedger::noteKernel(uint32_t Correlation, uint64_t End) {
  // How far the device's clock may be off.
  constexpr uint64_t Skew = 5000;
  Ticket Low = oldest(), High = Next;
  while (Low < High) {
    Ticket Middle = Low + ((High - Low) / 2);
    if (at(Middle).Begin < End)
      Low = Middle + 1;
    else
      High = Middle;
  }
  for (; High > oldest(); High = at(High - 1).AfterOpen) {
    Call &C = at(High - 1);
    if (C.Correlation > Correlation && End - std::min(End, Skew) <= C.End) {
      C.KernelEnd = std::max(C.KernelEnd, End);
      settle(C);
    }
  }
}
