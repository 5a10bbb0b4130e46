// What the copies from each call stack have been like so far.

#ifndef XFER_VERIFY_TRACE_COPYHABITS_H
#define XFER_VERIFY_TRACE_COPYHABITS_H

#include "runtime-verify/trace/Recording.h"
#include <thread>
#include <vector>

namespace xfer {

/// The arguments of a copy of one contiguous range.
struct PlainCopy {
  uintptr_t To, From;
  uint64_t Bytes;
};

class CopyHabits {
public:
  CopyHabits() : Sites(Recording::MaxSites), Buffers(1 << 14) {}

  /// Adds what it can tell of a copy to \p Sum, which is that of \p Site.
  /// Returns whether the device must time it. That slows each copy by more than
  /// a microsecond, so a long run of like copies is timed only in part, and the
  /// others count as the last that was.
  bool note(size_t Site, Totals &Sum, uint32_t Correlation,
            const std::optional<PlainCopy> &Copy);
  void noteTransfer(size_t Site, Route Way, const Traffic &Transfer);

private:
  struct Habit {
    uint32_t Correlation = 0;
    /// The size of the last copies, and how many they were.
    uint64_t Bytes = 0, Streak = 0;
    /// The last transfer of that size.
    std::optional<Route> Way;
    Traffic Transfer{};
    bool HasSeveralRoutes = false;
  };
  struct Buffer {
    uint64_t Key = 0, Bytes = 0;
  };

  uint64_t newBytes(size_t Site, uintptr_t Address, uint64_t Bytes);

  std::vector<Habit> Sites;
  /// A cache. A buffer that drops out of it counts again.
  std::vector<Buffer> Buffers;
  /// How many like copies one thread has made in a row.
  uint64_t Routine = 0;
  std::thread::id Copier;
};

} // namespace xfer

#endif
