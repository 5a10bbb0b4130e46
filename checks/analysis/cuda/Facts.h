// What the interpreter found to hold at each site, in each calling context.
// This is all that the checks see.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_FACTS_H
#define XFER_CHECKS_ANALYSIS_CUDA_FACTS_H

#include "checks/analysis/engine/Exploration.h"
#include "checks/analysis/link/Site.h"
#include <deque>
#include <string_view>

namespace xfer::analysis {

/// A count of bytes or of iterations.
struct Amount {
  std::optional<uint64_t> Exactly, AtMost;

  bool isAtMost(uint64_t Limit) const { return AtMost && *AtMost <= Limit; }
  bool isBelow(uint64_t Limit) const { return AtMost && *AtMost < Limit; }
};

enum class Residence : uint8_t { Unknown, Pageable, Pinned, Managed, Device };

Residence residenceOf(Allocator Memory);

/// What all the buffers that a pointer may point to have in common.
struct Buffer {
  /// A registered buffer is Pinned, and one that may be registered is Unknown.
  Residence Lives = Residence::Unknown;
  Allocator Memory = Allocator::Unknown;
  bool Registered = false;
  /// Where it was allocated or declared, and by which function or name.
  const Site *Origin = nullptr;
  std::string_view Name;
  std::optional<int> Device;

  /// It is not device memory, whether or not it is registered.
  bool isOnHost() const {
    return Lives == Residence::Pageable || Lives == Residence::Pinned ||
           residenceOf(Memory) == Residence::Pageable;
  }
};

/// A test whose outcome the analysis cannot relate to anything else, so that it
/// may stand for what a buffer is, or for what the devices can do.
struct OpaqueGuard {
  enum class Kind : uint8_t {
    /// It reads a flag that was stored out of sight.
    StoredFlag,
    /// It reads what was worked out for the occasion, as by a lookup.
    Computed,
  };

  Kind Is;
  /// Equal for the calls that one test chooses between.
  uint32_t Id = 0;

  friend auto operator<=>(OpaqueGuard, OpaqueGuard) = default;
};

/// A call of an API function.
struct Call {
  const Site *Where = nullptr;
  std::string_view Name;
  std::optional<OpaqueGuard> Guard;
};

struct Loop {
  const Site *Where = nullptr;
  /// How many loops lie around it.
  unsigned Depth = 0;
  Amount Iterations;
  /// It selects another device in each iteration, and not in a cycle.
  bool OverDevices = false;
  bool ChangesDevice = false;
  bool Launches = false;
  /// Its step multiplies or divides, so it runs a few dozen times at most.
  bool Geometric = false;
  /// Work that goes to another stream from one iteration to the next.
  const Site *FanOut = nullptr;
  /// Those streams are known to wait for the legacy default stream.
  bool FansOutToBlockingStreams = false;
};

/// How something recurs in one of the loops around it.
struct Recurrence {
  const Loop *In;
  /// What the branches on the way say of how often.
  std::optional<uint64_t> AtMostHere;
  /// Only in some iterations, as under `if (i % 8 == 0)`.
  bool Periodic = false;
  /// For a copy: one of its sides moves on with the loop.
  bool Moves = false;
  /// The size of the buffer that it moves through, at most.
  std::optional<uint64_t> Through;

  /// Whether it happens fewer than \p Count times in one run of the loop.
  bool isFewerThan(uint64_t Count) const {
    return In->Iterations.isBelow(Count) || AtMostHere.value_or(Count) < Count;
  }
};

/// Innermost first. Empty if it happens once.
using Recurrences = std::vector<Recurrence>;

enum class Relation : uint8_t { Same, Unclear, Different };

/// The devices that a program lets reach each other. An empty side is any.
struct PeerAccess {
  std::vector<std::pair<std::optional<int>, std::optional<int>>> Pairs;
  bool Pools = false;
  /// The program asks cudaDeviceCanAccessPeer somewhere.
  bool IsQueried = false;
};

/// What happened between an async copy and the wait for it.
struct CopyWindow {
  const Site *Wait = nullptr;
  const Site *HostRead = nullptr, *HostWrite = nullptr;
  const Site *WorkOnOtherStream = nullptr;
  bool WorkOnSameStream = false;
  /// Unknown code ran, which may have waited.
  bool HostWork = false;
  /// The analysed code ended first.
  bool NeverAwaited = false;

  bool isAwaitedAtOnce() const {
    return Wait && !HostRead && !WorkOnOtherStream && !WorkOnSameStream &&
           !HostWork;
  }
};

struct Copy : Call {
  Buffer To, From;
  /// What the call says, and what it does as far as that is known.
  std::optional<Direction> Stated, Way;
  Amount Bytes;
  bool Async = false, Captured = false;
  /// It is on the legacy default stream.
  bool Legacy = false;
  /// It names its two devices, as cudaMemcpyPeer does.
  bool NamesDevices = false;
  Relation Devices = Relation::Unclear;
  const PeerAccess *Peers = nullptr;
  Recurrences Loops;
  CopyWindow After;
  /// For a download: the host reads or writes the bytes at some time.
  bool Examined = false;

  const Buffer &hostSide() const {
    return Way == Direction::DeviceToHost ? To : From;
  }
};

/// An upload of bytes that a download brought from another device buffer.
struct StagedCopy {
  const Copy *Down, *Up;
  std::optional<int> FromDevice, ToDevice;
  Relation Devices;
  /// It runs only where cudaDeviceCanAccessPeer has said no.
  bool PeerAccessDenied;
  /// The host looks at the bytes, before or after.
  bool Examined = false;
};

struct Registration : Call {
  Buffer Memory;
  Amount Bytes;
  bool Untouched = false;
  Recurrences Loops;
  /// The next thing to use the buffer, if that is a team of threads writing it.
  const Site *ParallelFill = nullptr;
};

/// Memory, or a registration, that a loop acquires and releases each time.
struct Churn : Call {
  Recurrence Repeats;
  Allocator Memory;
  bool IsRegistration;
  /// It is the temporary memory of a library's algorithm.
  bool IsScratch;
  Amount Bytes;
  bool SizeVaries;
  Call Release;
  /// It is released by the next iteration.
  bool Lingers;
  /// The inner loops of launches that run while it is held.
  std::vector<const Loop *> Outlasts;
};

struct Release : Call {
  Allocator Family;
  Buffer Memory;
  /// The registration that still stands.
  const Site *Registered;
};

/// The host uses one side of an async copy that may still be running.
struct Race {
  enum class Use : uint8_t { Read, Write, Unregister };

  const Site *Where;
  Use How;
  const Copy *With;
};

/// A wait for the whole device.
struct DeviceWait : Call {
  Recurrences Loops;
};

/// The whole life of pinned memory or of a registration, once it is released.
struct Pinning : Call {
  bool IsRegistration;
  Amount Bytes;
  /// Its transfer, if it had one and no more.
  const Copy *OnlyCopy;
  /// A kernel or unknown code was handed it.
  bool Shared;
  Call Release;
};

/// Records refer to each other, so they are kept where they do not move.
struct Records {
  /// Where the analysis started.
  std::string_view Function;
  std::deque<Loop> Loops;
  std::deque<Copy> Copies;
  std::deque<StagedCopy> StagedCopies;
  std::deque<Registration> Registrations;
  std::deque<Churn> Churns;
  std::deque<Release> Releases;
  std::deque<Race> Races;
  std::deque<DeviceWait> DeviceWaits;
  std::deque<Pinning> Pinnings;
};

struct Facts {
  Facts() = default;
  Facts(Facts &&) noexcept = default;
  Facts &operator=(Facts &&) noexcept = default;

  /// One for each function that the analysis started from.
  std::deque<Records> Starts;
  SiteTable Sites;
  std::deque<PeerAccess> Peers;
  Statistics Stats;

  /// The records of one kind, as in `all(&Records::Copies)`.
  template <typename T>
  std::vector<const T *> all(std::deque<T> Records::*Kind) const {
    std::vector<const T *> Found;
    for (const Records &Start : Starts)
      llvm::append_range(Found, llvm::make_pointer_range(Start.*Kind));
    return Found;
  }
};

} // namespace xfer::analysis

#endif
