// The file in which the trace library counts one process's calls. It is mapped
// into memory, so it outlives a crash, and it holds totals, so it never grows.

#ifndef XFER_VERIFY_TRACE_RECORDING_H
#define XFER_VERIFY_TRACE_RECORDING_H

#include "runtime-verify/patterns/Vocabulary.h"
#include <cstdint>

namespace xfer {

/// The variables through which the library is told what to do.
constexpr const char *RecordingsVariable = "XFER_TRACE_DIRECTORY";
constexpr const char *CuptiVariable = "XFER_TRACE_CUPTI";

enum class CallKind : uint8_t { Copy, Allocate, Register, EnablePeer, Wait };

constexpr auto words(CallKind) {
  return std::array{"copy", "allocate", "register", "enable-peer", "wait"};
}

/// The way that a transfer really took.
enum class Route {
  FromPageable,
  FromPinned,
  ToPageable,
  ToPinned,
  WithinGpu,
  Peer,
  Other,
};

constexpr auto words(Route) {
  return std::array{"from-pageable", "from-pinned", "to-pageable", "to-pinned",
                    "within-gpu",    "peer",        "other"};
}

struct Traffic {
  uint64_t Count, Bytes, DeviceNanoseconds;

  Traffic &operator+=(const Traffic &More) {
    Count += More.Count;
    Bytes += More.Bytes;
    DeviceNanoseconds += More.DeviceNanoseconds;
    return *this;
  }
};

/// What the calls from one call stack add up to.
struct Totals {
  uint64_t Calls;
  /// What was allocated or registered. Copies count theirs in `Routes`.
  uint64_t Bytes;
  uint64_t CallNanoseconds;
  /// The time that releasing these allocations took, wherever that was done.
  uint64_t ReleaseNanoseconds;
  /// Registrations whose pages were present already.
  uint64_t TouchedCalls;
  /// The part of the calls and releases that went to waiting for the device.
  uint64_t WaitNanoseconds;
  /// Copies that followed one from the same stack, with no call of CUDA
  /// between.
  uint64_t BackToBackCalls;
  /// The size of all the buffers that were copied to and from, or 0 if the
  /// arguments do not tell it.
  uint64_t DistinctToBytes, DistinctFromBytes;
  std::array<Traffic, words(Route()).size()> Routes;

  Traffic &on(Route Way) { return Routes[static_cast<size_t>(Way)]; }
  const Traffic &on(Route Way) const {
    return Routes[static_cast<size_t>(Way)];
  }

  uint64_t ownNanoseconds() const {
    uint64_t All = CallNanoseconds + ReleaseNanoseconds;
    return All > WaitNanoseconds ? All - WaitNanoseconds : 0;
  }

  Traffic transfers() const {
    Traffic All{};
    for (const Traffic &Part : Routes)
      All += Part;
    return All;
  }

  Totals &operator+=(const Totals &More) {
    Calls += More.Calls;
    Bytes += More.Bytes;
    CallNanoseconds += More.CallNanoseconds;
    ReleaseNanoseconds += More.ReleaseNanoseconds;
    TouchedCalls += More.TouchedCalls;
    WaitNanoseconds += More.WaitNanoseconds;
    BackToBackCalls += More.BackToBackCalls;
    DistinctToBytes += More.DistinctToBytes;
    DistinctFromBytes += More.DistinctFromBytes;
    for (size_t I = 0; I < Routes.size(); ++I)
      Routes[I] += More.Routes[I];
    return *this;
  }
};

struct Recording {
  static constexpr uint32_t CurrentVersion = 2;
  static constexpr size_t MaxFrames = 64, MaxSites = 8192, MaxModules = 128;

  /// A return address, as the module's own file counts addresses.
  struct Frame {
    uint64_t Module : 8, Address : 56;
  };

  struct Site {
    char Call[48];
    CallKind Kind;
    /// For allocations and registrations.
    Memory Allocates;
    uint32_t Depth;
    Frame Stack[MaxFrames];
    Totals Sum;
  };

  uint32_t Version;
  /// Why nothing was recorded, if so.
  char Failure[512];
  /// Whether the process lived to deliver its last transfers.
  bool Finished;
  /// Calls that found `Sites` full.
  uint64_t DroppedCalls;
  uint32_t ModuleCount, SiteCount;
  char Modules[MaxModules][4096];
  Site Sites[MaxSites];
};

} // namespace xfer

#endif
