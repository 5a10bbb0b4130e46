// Adds calls and transfers to a recording. It runs inside the traced program,
// on any of its threads.

#ifndef XFER_VERIFY_TRACE_RECORDER_H
#define XFER_VERIFY_TRACE_RECORDER_H

#include "runtime-verify/trace/CopyHabits.h"
#include "runtime-verify/trace/Stacks.h"
#include "runtime-verify/trace/TracedCalls.h"
#include "runtime-verify/trace/Waits.h"
#include <functional>
#include <mutex>
#include <unordered_map>
#include <vector>

namespace xfer {

class Recorder {
public:
  /// A call in progress.
  struct Call {
    /// For a release, that of the allocation.
    Recording::Site *Site;
    uint64_t Begin;
    /// Only for a call that may wait in passing.
    std::optional<WaitLedger::Ticket> Ticket;
  };

  /// \p Now reads the clock by which kernels and transfers are reported.
  Recorder(Recording &File, std::function<uint64_t()> Now);

  /// The site of the calling thread's stack; null if there is no room for it.
  Recording::Site *findSite(const TracedCall &Function);
  /// The site that allocated or registered \p Address, or null.
  Recording::Site *findAcquirer(uintptr_t Address);

  /// Returns whether the device must report the copy's transfers.
  bool noteCopy(Recording::Site &Site, uint32_t Correlation,
                const std::optional<PlainCopy> &Copy);
  Call begin(Recording::Site &Site, uint32_t Correlation, bool MayWait);
  /// Returns the nanoseconds that it took.
  uint64_t end(const Call &Open);

  /// `Acquired` is the address that the call allocated or registered, or 0.
  void addCall(Recording::Site &Site, const Totals &Made, uintptr_t Acquired);
  void addRelease(uintptr_t Released, uint64_t Nanoseconds);

  /// CUPTI reports a transfer later, with the correlation ID of its call.
  void expectTransfers(uint32_t Correlation, const Call &Open);
  /// \p Start is 0 if it is not known.
  void addTransfer(uint32_t Correlation, Route Way, const Traffic &Transfer,
                   uint64_t Start);
  void addKernel(uint32_t Correlation, uint64_t End);

private:
  struct Expected {
    uint32_t Correlation, Site;
    WaitLedger::Ticket Ticket;
  };

  Recording::Site *siteOf(const TracedCall &Function, const Stack &Calls);
  std::optional<uint32_t> findModule(std::string_view Path);

  Recording &File;
  std::function<uint64_t()> Now;
  std::mutex Lock;
  StackCache Recent;
  /// By the bytes of the stack and of the function's name.
  std::unordered_map<std::string, Recording::Site *> Sites;
  std::unordered_map<uintptr_t, Recording::Site *> Live;
  /// A ring by correlation ID. Transfers are collected long before it wraps.
  std::vector<Expected> Pending;
  CopyHabits Habits;
  WaitLedger Waits;
};

/// Whether most of the pages are in memory, judged by a sample of them.
bool isResident(uintptr_t Start, size_t Bytes);

} // namespace xfer

#endif
