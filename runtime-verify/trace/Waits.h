// Works out how much of each call was spent waiting for earlier kernels.

#ifndef XFER_VERIFY_TRACE_WAITS_H
#define XFER_VERIFY_TRACE_WAITS_H

#include "runtime-verify/trace/Recording.h"
#include <vector>

namespace xfer {

/// CUPTI reports kernels and transfers late and in no order, so the recent
/// calls are kept, and each report corrects the totals. Times are in
/// nanoseconds.
class WaitLedger {
public:
  using Ticket = uint64_t;

  WaitLedger() : Calls(1 << 17) {}

  /// \p Now must never decrease. Correlation IDs rise with each call of CUDA.
  Ticket begin(Totals &Account, uint32_t Correlation, uint64_t Now);
  void end(Ticket Which, uint64_t Now);
  void noteKernel(uint32_t Correlation, uint64_t End);
  /// A call did not wait for a kernel that ended after its transfer began.
  void noteTransfer(Ticket Which, uint64_t Start);

private:
  struct Call {
    Totals *Account = nullptr;
    uint32_t Correlation = 0;
    uint64_t Begin = 0;
    /// Behind the latest call that other threads were in at that time.
    Ticket AfterOpen = 0;
    uint64_t End = UINT64_MAX;
    uint64_t KernelEnd = 0, TransferStart = UINT64_MAX;
    /// What the account holds of it.
    uint64_t Charged = 0;
  };

  Ticket oldest() const { return Next - std::min<Ticket>(Next, Calls.size()); }
  Call &at(Ticket Which) { return Calls[Which % Calls.size()]; }
  static void settle(Call &C);

  std::vector<Call> Calls;
  Ticket Next = 0;
};

} // namespace xfer

#endif
