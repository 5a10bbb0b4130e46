// What a project may tune in the checks.

#ifndef XFER_CHECKS_SETTINGS_H
#define XFER_CHECKS_SETTINGS_H

#include <cstdint>
#include <string>
#include <vector>

namespace xfer {

struct Settings {
  /// xfer-async-pageable: a copy of at most this size is a small one.
  uint64_t SmallAsyncBytes = 64 << 10;
  /// xfer-register-untouched: a smaller registration is let be.
  uint64_t MinRegisterBytes = 1 << 20;
  /// xfer-alloc-in-loop: a loop of fewer iterations is let be.
  uint64_t MinAllocIterations = 3;
  /// xfer-host-staged-copy: one detour of at most this size is let be.
  uint64_t SmallStagedBytes = 64;
  /// xfer-small-copies-in-loop: the largest piece, and the fewest of them.
  uint64_t SmallCopyBytes = 4 << 10;
  uint64_t MinSmallCopies = 16;
  /// xfer-pageable-in-loop: a smaller copy is let be.
  uint64_t MinPageableBytes = 256 << 10;
  /// xfer-pin-for-one-copy: a larger registration may pay for itself.
  uint64_t MaxRegisterOnceBytes = 4 << 20;
  /// xfer-missing-peer-access: code that is not linted enables it.
  bool PeerAccessEnabledElsewhere = false;
  /// Globs of the functions and paths that do a program's work, and of those
  /// that do not. If there are any, paths are named from `Directory`.
  std::vector<std::string> Hot, Cold;
  std::string Directory;

  friend bool operator==(const Settings &, const Settings &) = default;
};

} // namespace xfer

#endif
