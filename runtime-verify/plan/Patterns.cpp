// The table of patterns.

#include "runtime-verify/plan/Patterns.h"
#include <algorithm>

using namespace xfer;

std::span<const Pattern> xfer::allPatterns() {
  using enum Direction;
  using enum Memory;
  using enum CallStyle;
  using enum Variant;
  static const Pattern Table[] = {
      {.Id = Check::AsyncPageable,
       .Directions = {ToDevice, ToHost},
       .Variants = {Plain, Threads},
       .Sweep = {4 * KiB, 64 * KiB, MiB, 16 * MiB, 256 * MiB},
       .HostBuffers = 2,
       .DeviceBuffers = 1,
       .Remedy = "pin the buffer once, and wait for each copy before the host "
                 "uses the buffer"},
      {.Id = Check::RegisterUntouched,
       .Sweep = {4 * MiB, 32 * MiB, 256 * MiB},
       .HostBuffers = 1,
       .DeviceBuffers = 1,
       .Remedy = "fill the buffer from several threads before registering it"},
      {.Id = Check::AllocInLoop,
       .Memories = {Device, Pinned, Registered, Managed},
       .Variants = {Plain, Handle},
       .Sweep = {4 * KiB, MiB, 64 * MiB},
       .HostBuffers = 2,
       .DeviceBuffers = 3,
       .Remedy = "allocate once, and reuse the buffer"},
      {.Id = Check::HostStagedCopy,
       .Memories = {Pageable, Pinned},
       .Sweep = {4 * KiB, MiB, 64 * MiB},
       .HostBuffers = 2,
       .DeviceBuffers = 2},
      {.Id = Check::MissingPeerAccess,
       .Sweep = {4 * KiB, MiB, 64 * MiB},
       .HostBuffers = 2,
       .DeviceBuffers = 2},
      {.Id = Check::SmallCopiesInLoop,
       .Directions = {ToDevice, ToHost, DeviceToDevice},
       .Memories = {Pageable, Pinned},
       .Styles = {Blocking, Async},
       .Variants = {Plain, Rows},
       .Sweep = {4, 128, 4 * KiB},
       .HostBuffers = 2,
       .DeviceBuffers = 2,
       .MaxPieces = 4096,
       .DefaultPieces = 1024,
       .Remedy = "copy the pieces in one call"},
      {.Id = Check::PinForOneCopy,
       .Directions = {ToDevice, ToHost},
       .Memories = {Pinned, Registered},
       .Sweep = {64 * KiB, 4 * MiB, 64 * MiB},
       .HostBuffers = 2,
       .DeviceBuffers = 1},
      {.Id = Check::SyncInPipeline,
       .Directions = {ToDevice, ToHost},
       .Styles = {DeviceWait, Blocking, Async},
       .Sweep = {64 * KiB, MiB, 16 * MiB},
       .HostBuffers = 2,
       .DeviceBuffers = 2,
       .MaxPieces = 64,
       .DefaultPieces = 16},
      {.Id = Check::StreamRace,
       .Sweep = {64 * KiB, MiB, 64 * MiB},
       .HostBuffers = 2,
       .DeviceBuffers = 4},
      {.Id = Check::RedundantCopy,
       .Directions = {ToDevice, ToHost},
       .Memories = {Pageable, Pinned},
       .Sweep = {4 * KiB, MiB, 64 * MiB},
       .HostBuffers = 1,
       .DeviceBuffers = 1},
      {.Id = Check::PageableInLoop,
       .Directions = {ToDevice, ToHost},
       .Sweep = {256 * KiB, 4 * MiB, 64 * MiB},
       .HostBuffers = 2,
       .DeviceBuffers = 1,
       .Remedy =
           "pin the buffer once, with cudaMallocHost or cudaHostRegister"},
      {.Id = Check::NeedlessWait,
       .Variants = {InOrder, OtherStreams},
       .Sweep = {4 * KiB, MiB, 64 * MiB},
       .HostBuffers = 1,
       .DeviceBuffers = 2},
  };
  return Table;
}

const Pattern &xfer::patternFor(Check Id) {
  return allPatterns()[static_cast<size_t>(Id)];
}

std::string Pattern::program() const {
  return std::string(toWord(Id)).substr(std::string_view("xfer-").size());
}

bool xfer::concernsCorrectness(std::string_view CheckName) {
  constexpr std::string_view Names[] = {
      "xfer-forbidden-call", "xfer-mismatched-free", "xfer-stream-dropped",
      "xfer-stream-race",    "xfer-use-in-flight",   "xfer-wrong-direction",
      "xfer-wrong-size",     "xfer-wrong-space"};
  return std::ranges::count(Names, CheckName) > 0;
}
