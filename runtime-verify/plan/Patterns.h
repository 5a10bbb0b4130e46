// The table of checks that have a pattern program, and of how each is run.

#ifndef XFER_VERIFY_PLAN_PATTERNS_H
#define XFER_VERIFY_PLAN_PATTERNS_H

#include "runtime-verify/patterns/Vocabulary.h"
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace xfer {

constexpr uint64_t KiB = 1 << 10, MiB = 1 << 20, GiB = 1 << 30;

enum class Check {
  AsyncPageable,
  RegisterUntouched,
  AllocInLoop,
  HostStagedCopy,
  MissingPeerAccess,
  SmallCopiesInLoop,
  PinForOneCopy,
  SyncInPipeline,
  StreamRace,
  RedundantCopy,
  PageableInLoop,
  NeedlessWait,
};

constexpr auto words(Check) {
  return std::array{"xfer-async-pageable",      "xfer-register-untouched",
                    "xfer-alloc-in-loop",       "xfer-host-staged-copy",
                    "xfer-missing-peer-access", "xfer-small-copies-in-loop",
                    "xfer-pin-for-one-copy",    "xfer-sync-in-pipeline",
                    "xfer-stream-race",         "xfer-redundant-copy",
                    "xfer-pageable-in-loop",    "xfer-needless-wait"};
}

/// Each list holds the settings that the program tells apart, the default
/// first; it is empty if the program ignores that setting.
struct Pattern {
  Check Id;
  std::vector<Direction> Directions;
  std::vector<Memory> Memories;
  std::vector<CallStyle> Styles;
  std::vector<Variant> Variants;
  /// The sizes to measure when the finding knows none.
  std::vector<uint64_t> Sweep;
  /// How many buffers of the measured size the program holds at once.
  unsigned HostBuffers, DeviceBuffers;
  /// For a program that times a whole loop: the most iterations that it runs,
  /// and how many when the finding does not know.
  uint64_t MaxPieces = 1, DefaultPieces = 1;

  /// What to do where a trace shows the pattern, and no finding says.
  const char *Remedy = "";

  /// The name of its source file in patterns/, without the extension.
  std::string program() const;
  bool pinsBuffer() const {
    return Id == Check::AsyncPageable || Id == Check::PageableInLoop;
  }
  bool isBetweenGpus() const {
    return Id == Check::HostStagedCopy || Id == Check::MissingPeerAccess;
  }
};

std::span<const Pattern> allPatterns();
const Pattern &patternFor(Check Id);

/// Whether the check finds wrong results, and so has nothing to time.
bool concernsCorrectness(std::string_view CheckName);

} // namespace xfer

#endif
