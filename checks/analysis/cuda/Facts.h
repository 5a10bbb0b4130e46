// What the interpreter found to hold at each site, in each calling context.
// This is all that the checks see.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_FACTS_H
#define XFER_CHECKS_ANALYSIS_CUDA_FACTS_H

#include "checks/analysis/link/LinkedProgram.h"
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

/// Why it is not known where a buffer lives.
struct Ignorance {
  enum class Kind : uint8_t {
    /// The analysis lost track of the pointer.
    Lost,
    /// It comes from a caller of the function `Name`, outside the run.
    Parameter,
    /// The stores to the field or global `Name` do not agree, or are not seen.
    Field,
    /// It comes from the function `Name`, which has no body in the run.
    UnseenFunction,
    /// It is of one kind on some paths, and of another on others.
    Varies,
    MayBeRegistered,
    /// The code asks what it is, and acts on the answer.
    Inspected,
  };

  Kind Why = Kind::Lost;
  std::string_view Name;
};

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
  Ignorance Unknown;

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
  enum class Kind : uint8_t {
    Statement,
    /// `Where` is a call by which a function calls itself.
    Recursion,
    /// It has no site, and stands for the loops around the calls of the start.
    /// `Ways` puts those loops in its place, so that checks see one only in
    /// `Records::ChurnsOfCalls`.
    Callers,
  };

  Kind Is = Kind::Statement;
  const Site *Where = nullptr;
  /// How many loops lie around it.
  unsigned Depth = 0;
  Amount Iterations;
  /// It selects another device in each iteration, and not in a cycle.
  bool OverDevices = false;
  bool ChangesDevice = false;
  bool Launches = false;
  /// Each iteration acquires memory from CUDA that outlasts it, and that takes
  /// the place of none.
  bool Builds = false;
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
  /// Only in some iterations, as under `if (i % 8 == 0)` or in one state of a
  /// state machine.
  bool Periodic = false;
  /// For a copy: one of its sides moves on with the loop.
  bool Moves = false, HostMoves = false;
  /// Both do, each by a fixed stride, and no iteration leaves it out.
  bool Rows = false;
  /// The size of the buffer that it moves through, at most.
  std::optional<uint64_t> Through;

  /// Whether it happens fewer than \p Count times in one run of the loop.
  bool isFewerThan(uint64_t Count) const {
    return In->Iterations.isBelow(Count) || AtMostHere.value_or(Count) < Count;
  }
  bool isOfCallers() const { return In->Is == Loop::Kind::Callers; }
  /// Whether it matters enough that the loops around it can be passed over.
  bool isSubstantial() const { return !In->OverDevices && !isFewerThan(3); }
};

/// Innermost first. Empty if it happens once.
using Recurrences = std::vector<Recurrence>;

enum class Relation : uint8_t { Same, Unclear, Different };

/// The devices that a program lets reach each other. An empty side is any.
struct PeerAccess {
  std::vector<std::pair<std::optional<int>, std::optional<int>>> Pairs;
  bool Pools = false;
};

/// What holds of a whole program.
struct ProgramFacts {
  PeerAccess Peers;
  /// It asks cudaDeviceCanAccessPeer somewhere.
  bool AsksAboutPeers = false;
  /// All of it is in the run, and nothing in it pins or manages host memory.
  bool NothingPins = false;
  /// It calls mlockall, which faults in each page as it is mapped.
  bool LocksAllPages = false;
  /// It asks whether a device can reach pageable memory.
  bool AsksPageableAccess = false;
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

/// Why a copy need not happen.
struct Redundancy {
  enum class Kind : uint8_t {
    AlreadyThere,
    ComesBack,
    Overwritten,
    DiesUnread
  };
  Kind Is;
  /// What brought the bytes there, or what replaces or releases them.
  const Site *Other = nullptr;
};

/// Scalars that adjoin on the device, and are copied one after the other.
struct ScalarRun {
  /// Null in the record of the first.
  const Site *First = nullptr;
  /// Up to the copy at hand.
  unsigned Length = 1;
};

struct Copy {
  Call At;
  Buffer To, From;
  /// What the call says, and what it does as far as that is known.
  std::optional<Direction> Stated, Way;
  Amount Bytes;
  bool Async = false, Captured = false;
  /// It is on the legacy default stream.
  bool Legacy = false;
  /// Several threads make it on one device, each on a stream of its own.
  bool AmongThreads = false;
  /// A test of some remainder leads to it, as for every hundredth step.
  bool IsSampled = false;
  /// Its two sides have the same address.
  bool OntoItself = false;
  /// It names its two devices, as cudaMemcpyPeer does.
  bool NamesDevices = false;
  Relation Devices = Relation::Unclear;
  const ProgramFacts *Program = nullptr;
  Recurrences Loops;
  CopyWindow After;
  /// For a download: the host reads or writes the bytes at some time.
  bool Examined = false;
  std::optional<Redundancy> Needless;
  ScalarRun Run;

  const Buffer &hostSide() const {
    return Way == Direction::DeviceToHost ? To : From;
  }
  bool crossesBus() const {
    return Way == Direction::HostToDevice || Way == Direction::DeviceToHost;
  }
  /// Where the host side lives, by what is known of it or of the whole program.
  Residence hostMemory() const {
    const Buffer &Host = hostSide();
    return Host.Lives == Residence::Unknown && Program->NothingPins &&
                   Host.Unknown.Why != Ignorance::Kind::Inspected
               ? Residence::Pageable
               : Host.Lives;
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

struct Registration {
  Call At;
  Buffer Memory;
  Amount Bytes;
  bool Untouched = false;
  Recurrences Loops;
  /// The next thing to use the buffer, if that is a team of threads writing it.
  const Site *ParallelFill = nullptr;
  /// The code has asked for huge pages for the buffer.
  bool HasHugePages = false;
  const ProgramFacts *Program = nullptr;
};

/// Memory, or a registration, that a loop acquires and releases each time.
struct Churn {
  Call At;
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

struct Release {
  Call At;
  Allocator Family;
  Buffer Memory;
  /// The registration that still stands.
  const Site *Registered;
  /// All that is known of the memory is what other code stores in its field.
  bool IsKnownByField = false;
};

enum class StreamKind : uint8_t {
  Unknown,
  Legacy,
  Blocking,
  NonBlocking,
  PerThread
};

/// Work that is put on a stream.
struct Operation {
  enum class Kind : uint8_t {
    /// A library's work too.
    Kernel,
    PageableUpload,
    Upload,
    Download,
    DeviceCopy,
    Fill,
    Release,
  };
  Call At;
  Kind Is = Kind::Kernel;
  StreamKind On = StreamKind::Unknown;
};

/// The words of the findings format.
llvm::StringRef spelling(StreamKind Kind);
llvm::StringRef spelling(Operation::Kind Kind);

/// The host uses memory that work on a stream may still be using.
struct Race {
  /// `Replay` launches a graph whose copy has lost its host side.
  enum class Use : uint8_t { Read, Write, Unregister, Replay };
  const Site *Where;
  Use How;
  Operation With;
  bool WithWrites;
  Buffer Memory;
  /// Set if that work is an async copy, of which this is the host side.
  std::optional<Copy> Transfer;

  /// Takes what lasts of \p Record, whose pass may be dropped.
  static Race withCopy(const Site *Where, Use How, Copy Record);
};

/// Two operations use the same memory, one of them writes or frees it, and
/// nothing orders them.
struct StreamRace {
  /// Why an event does not follow the first.
  enum class Failure : uint8_t {
    NeverRecorded,
    RecordedAgain,
    RecordedElsewhere
  };
  Operation First, Second;
  bool FirstWrites, SecondWrites;
  Buffer Memory;
  Amount Bytes;
  /// The last wait of the second's stream for an event, if it has had one.
  const Site *FailedWait = nullptr;
  Failure Why = Failure::RecordedElsewhere;
};

/// A call during a capture that forbids it, or in a host function.
struct ForbiddenCall {
  enum class Kind : uint8_t { Allocation, Release, Work, Wait };
  Call At;
  Kind Is;
  /// Begins the capture, or queues the host function.
  Call Since;
  bool InHostFunction;
};

/// Work on the default stream, in or below a function that is given a stream.
struct DroppedStream {
  Call At;
  /// In that function: what leads to the work, and the stream's declaration.
  const Site *Statement, *Parameter;
  StreamKind Given;
  /// The call that gives the stream, if the parameter only implies it.
  std::string_view Getter;
};

/// A copy or a fill whose size does not suit one of its sides.
struct WrongSize {
  enum class Kind : uint8_t { ExceedsPitch, PassesEnd, CountsElements };
  Call At;
  Kind Is;
  bool IsDestination;
  Buffer Memory;
  /// The width and the pitch, or how far it reaches and the buffer's size.
  Amount Actual, Limit;
  /// The whole number that one of those is of the other, or 0.
  int64_t Ratio;
  /// Where the width of a 3D copy is given.
  const Site *Width;
};

/// The host dereferences device memory, or a kernel pageable memory.
struct WrongSpace {
  Call At;
  bool Writes;
  Buffer Memory;
  const ProgramFacts *Program = nullptr;
};

/// Why a wait need not be for the whole device.
struct Excess {
  enum class Kind : uint8_t { GivenStream, OtherThreads, InOrder };
  Kind Is;
  /// Some of the work that it is for, and the declaration of a given stream.
  const Site *Work, *Parameter = nullptr;
  /// The call that gives the stream, if the parameter is a tensor.
  std::string_view Getter;
};

/// A wait for the whole device.
struct DeviceWait {
  Call At;
  Recurrences Loops;
  std::optional<Excess> Needless;
};

/// The whole life of pinned memory or of a registration, once it is released.
struct Pinning {
  Call At;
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
  /// What each call of the start acquires and releases, if no loop is seen to
  /// repeat that.
  std::deque<Churn> ChurnsOfCalls;
  std::deque<Release> Releases;
  std::deque<Race> Races;
  std::deque<StreamRace> StreamRaces;
  std::deque<ForbiddenCall> ForbiddenCalls;
  std::deque<DroppedStream> DroppedStreams;
  std::deque<WrongSize> WrongSizes;
  std::deque<WrongSpace> WrongSpaces;
  std::deque<DeviceWait> DeviceWaits;
  std::deque<Pinning> Pinnings;
  /// The allocations and waits that were reached, one for each place.
  std::deque<Call> Reached;
};

struct Statistics {
  /// The starts that were run, and those whose results were known.
  uint64_t Starts = 0, ReusedStarts = 0;
  /// The steps of those that were run.
  uint64_t Steps = 0;
  uint64_t RecursionCuts = 0;
};

/// Owns what the records of some programs point to.
struct Storage {
  SiteTable Sites;
  std::deque<Loop> Loops;
  std::deque<Copy> Copies;
  std::deque<ProgramFacts> Programs;
  std::vector<std::shared_ptr<const std::string>> Texts;
};

struct Facts {
  Facts() = default;
  Facts(Facts &&) noexcept = default;
  Facts &operator=(Facts &&) noexcept = default;

  /// One for each function that the analysis started from.
  std::deque<Records> Starts;
  /// The calls that were cut for lack of budget, and with no name the loops.
  std::vector<Call> Cuts;
  /// The calls with a list of loops that each call of their start may make, and
  /// not just its first.
  std::vector<const Site *> OnEachCall;
  /// Such calls that were cut, each with the function that it leads to.
  std::vector<std::pair<const Entity *, const Site *>> Approaches;
  Statistics Stats;
  std::vector<std::unique_ptr<const LinkedProgram>> Programs;
  std::vector<std::unique_ptr<Storage>> Stores;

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
