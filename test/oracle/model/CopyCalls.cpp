// The runtime's copies and memsets: their misuses, and when they block.

#include "test/oracle/model/Captures.h"
#include "test/oracle/model/Devices.h"
#include "test/oracle/model/Pipelines.h"
#include "test/oracle/model/Races.h"
#include "test/oracle/model/Relays.h"

#include <cstring>
#include <dlfcn.h>
#include <link.h>
#include <memory>

using namespace oracle;

namespace {
/// One end of a transfer, as it was when the call was made.
struct Side {
  char *Start;
  size_t Pitch;
  Block *Holder = blockAt(Start);
  Block *Allocation = allocationAt(Start);
  Space Lives = spaceOf(Start);

  Side(const void *Address, size_t Pitch)
      : Start(static_cast<char *>(const_cast<void *>(Address))), Pitch(Pitch) {}

  bool isHost() const {
    return Lives == Space::Pageable || Lives == Space::Pinned;
  }
  Site origin() const { return Allocation ? Allocation->Made : nullptr; }
};

struct Shape {
  size_t Width, Height = 1;

  Range row(const Side &Of, size_t Row) const {
    return {Of.Start + Row * Of.Pitch, Width};
  }
  Range span(const Side &Of) const {
    return {Of.Start, (Height - 1) * Of.Pitch + Width};
  }
};

enum class Blocking : bool { No, Yes };
} // namespace

/// Checks that the transfer stays inside the side's buffer. A lenient run cuts
/// it down to what fits.
static cudaError_t checkBounds(const Call &Made, const Side &End, Shape &Size) {
  if (!End.Start)
    return cudaErrorInvalidValue;
  if (End.Holder ? End.Holder->Released : isInArena(End.Start)) {
    reportInvalid("a transfer outside any live allocation", Made.Where);
    return cudaErrorInvalidValue;
  }
  auto Wrong = [&](const char *Detail, cudaError_t Error) {
    return misuse({"xfer-wrong-size", Detail, {Made.Where, End.origin()}},
                  Error);
  };
  if (Size.Width > End.Pitch) {
    if (cudaError_t Error =
            Wrong("a width above its pitch", cudaErrorInvalidPitchValue))
      return Error;
    Size.Width = End.Pitch;
  }
  if (!End.Holder || End.Holder->Bytes.contains(Size.span(End)))
    return cudaSuccess;
  // CUDA does not know where pageable memory ends.
  bool Unseen = End.Lives == Space::Pageable;
  if (Unseen)
    reportUnpredictable("a transfer past the end of pageable memory");
  if (cudaError_t Error = Wrong("a transfer past the end of its buffer",
                                Unseen ? cudaSuccess : cudaErrorInvalidValue))
    return Error;
  size_t Room = End.Holder->Bytes.End - Size.span(End).Begin;
  Size.Width = std::min(Size.Width, Room);
  Size.Height = 1 + (Room - Size.Width) / End.Pitch;
  return cudaSuccess;
}

/// A run cannot show what was meant. But a transfer that starts a buffer and
/// has one byte for each of its 4-byte elements is taken to count elements.
static void checkUnit(const Call &Made, const Side &End, Shape Size) {
  if (End.Holder && End.Holder->start() == End.Start && Size.Height == 1 &&
      Size.Width > 64 && Size.Width * 4 == End.Holder->Bytes.size())
    report({"xfer-wrong-size",
            "elements counted as bytes",
            {Made.Where, End.origin()}});
}

static cudaError_t checkDirection(const Call &Made, const Side &End,
                                  bool DeclaredHost) {
  if (End.Lives != (DeclaredHost ? Space::Device : Space::Pageable))
    return cudaSuccess;
  // With unified addresses CUDA finds device memory by itself.
  cudaError_t Error = !DeclaredHost ? cudaErrorInvalidValue
                      : End.Holder->Maker == Family::Symbol
                          ? cudaErrorInvalidMemcpyDirection
                          : cudaSuccess;
  return misuse({"xfer-wrong-direction",
                 std::string(nameOf(End.Lives)) + " memory declared as the " +
                     (DeclaredHost ? "host's" : "device's"),
                 {Made.Where, End.origin()}},
                Error);
}

static cudaError_t checkKind(const Call &Made, const Side &To, const Side &From,
                             cudaMemcpyKind Kind) {
  if (Kind == cudaMemcpyDefault)
    return cudaSuccess;
  bool Both = Kind == cudaMemcpyHostToHost;
  cudaError_t ToError =
      checkDirection(Made, To, Both || Kind == cudaMemcpyDeviceToHost);
  cudaError_t FromError =
      checkDirection(Made, From, Both || Kind == cudaMemcpyHostToDevice);
  // An impossible kind for a symbol is noticed first, and has the higher code.
  return std::max(ToError, FromError);
}

/// Access one way is enough, but a pool must grant its own.
static bool isDirect(const Block &A, const Block &B) {
  bool ToA = canReach(B.Device, A), ToB = canReach(A.Device, B);
  return (ToA || ToB) && (ToA || !A.Pool) && (ToB || !B.Pool);
}

static void checkCosts(const Call &Made, const Side &To, const Side &From,
                       size_t Bytes, Blocking Mode) {
  noteCopy(To.Start, From.Start, Bytes, Made.Where);
  for (const Side *End : {&To, &From}) {
    if (End->Holder)
      End->Holder->Copies.push_back(Made.Where);
    if (Mode == Blocking::No && End->Lives == Space::Pageable)
      report({"xfer-async-pageable",
              End == &To ? "a copy to pageable memory"
                         : "a copy from pageable memory",
              {Made.Where, End->origin()},
              Bytes});
  }
  if (To.Lives == Space::Device && From.Lives == Space::Device &&
      !isDirect(*To.Holder, *From.Holder))
    report({"xfer-missing-peer-access",
            "a copy between devices with no access",
            {Made.Where},
            Bytes});
}

/// Notes what a copy does to the bytes on the host.
static void noteContents(const Side &To, const Side &From, Shape Size,
                         Site Where) {
  if (To.Allocation)
    To.Allocation->Written = true;
  if (From.isHost() && !To.isHost())
    noteUpload(Size.span(From), *To.Holder, Where);
  else
    noteLook(Size.span(From), /*Reads=*/true);
  if (To.isHost() && !From.isHost())
    noteDownload(Size.span(To), *From.Holder, Where);
  else
    noteLook(Size.span(To), /*Reads=*/false);
}

static void touchRows(const Agent &As, const Side &End, Shape Size, Use How) {
  for (size_t Row = 0; Row < Size.Height; ++Row)
    checkRaces(As, {Size.row(End, Row), How, As.Origin, false});
}

static void moveRows(const Side &To, const Side &From, Shape Size) {
  for (size_t Row = 0; Row < Size.Height; ++Row)
    memmove(To.Start + Row * To.Pitch, From.Start + Row * From.Pitch,
            Size.Width);
}

/// A graph reads and writes its pageable memory at each launch.
static void checkAlive(const Agent &As, const Side &End) {
  if (!End.Allocation || !End.Allocation->Released ||
      End.Lives != Space::Pageable)
    return;
  Fault Dangling{"xfer-use-in-flight",
                 "a captured copy outlives its memory",
                 {As.Origin, End.Allocation->ReleasedAt, End.origin()}};
  Dangling.Sites.insert(Dangling.Sites.end(), As.Ordering.begin(),
                        As.Ordering.end());
  report(Dangling);
  reportUnpredictable(Dangling.Detail);
}

/// The source is read during the call, and reaches its target in stream order.
static Work stagedCopy(const Side &To, const Side &From, Shape Size,
                       Site Where) {
  auto Bytes = std::make_shared<std::vector<char>>(Size.Width * Size.Height);
  Side Staging(Bytes->data(), Size.Width);
  moveRows(Staging, From, Size);
  noteContents(To, From, Size, Where);
  return {[To, Size, Staging, Bytes](const Agent &As) {
    touchRows(As, To, Size, Use::Write);
    moveRows(To, Staging, Size);
  }};
}

static Work directCopy(const Side &To, const Side &From, Shape Size,
                       bool Captured) {
  return {[=](const Agent &As) {
    for (auto [End, How] : {std::pair(&From, Use::Read), {&To, Use::Write}}) {
      if (Captured)
        checkAlive(As, *End);
      if (Captured || End->Lives != Space::Pageable)
        touchRows(As, *End, Size, How);
    }
    moveRows(To, From, Size);
    noteContents(To, From, Size, As.Origin);
  }};
}

static cudaError_t copy(const Call &Made, Stream &On, const Side &To,
                        const Side &From, Shape Size, cudaMemcpyKind Kind,
                        Blocking Mode) {
  if (Size.Width == 0 || Size.Height == 0)
    return cudaSuccess;
  // Each is looked at, since a call may have several faults.
  cudaError_t Errors[] = {
      checkKind(Made, To, From, Kind), checkBounds(Made, To, Size),
      checkBounds(Made, From, Size), checkEnqueue(Made, On)};
  for (cudaError_t Error : Errors)
    if (Error)
      return Error;
  checkUnit(Made, To, Size);
  checkUnit(Made, From, Size);
  checkCosts(Made, To, From, Size.Width * Size.Height, Mode);
  noteWork(On, Made.Where, WorkKind::Transfer);

  bool Captured = On.Captured.In;
  if (!Captured && From.Lives == Space::Pageable && !To.isHost()) {
    if (Mode == Blocking::Yes)
      waitFor(frontierOf(On));
    enqueue(On, Made.Where, stagedCopy(To, From, Size, Made.Where));
    return cudaSuccess;
  }
  enqueue(On, Made.Where, directCopy(To, From, Size, Captured));
  bool OnDevice = To.Lives == Space::Device && From.Lives == Space::Device;
  bool ThroughHost = To.Lives == Space::Pageable ||
                     From.Lives == Space::Pageable ||
                     (To.isHost() && From.isHost());
  if (!Captured && (Mode == Blocking::Yes ? !OnDevice : ThroughHost))
    waitFor(On.Tail);
  return cudaSuccess;
}

static cudaError_t fill(const Call &Made, Stream &On, const Side &To, int Value,
                        Shape Size, Blocking Mode) {
  if (Size.Width == 0)
    return cudaSuccess;
  if (To.Start && To.Lives == Space::Pageable)
    return misuse({"xfer-wrong-space",
                   "the device uses pageable memory",
                   {Made.Where, To.origin()}},
                  cudaErrorInvalidValue);
  if (cudaError_t Error = checkBounds(Made, To, Size)) {
    // A capture takes it unchecked, and leaves the trouble to the graph.
    if (On.Captured.In)
      reportUnpredictable("a captured memset past the end of its buffer");
    return On.Captured.In ? cudaSuccess : Error;
  }
  if (cudaError_t Error = checkEnqueue(Made, On))
    return Error;
  if (To.Lives == Space::Device && !canReach(On.Device, *To.Holder))
    reportInvalid("a memset of another device's memory", Made.Where);
  checkUnit(Made, To, Size);
  noteWork(On, Made.Where, WorkKind::Transfer);
  enqueue(On, Made.Where, {[=](const Agent &As) {
            touchRows(As, To, Size, Use::Write);
            noteLook(Size.span(To), /*Reads=*/false);
            memset(To.Start, Value, Size.Width);
          }});
  if (Mode == Blocking::Yes && To.Lives != Space::Device)
    waitFor(On.Tail);
  return cudaSuccess;
}

/// A variable on the device is an ordinary global here, until a copy names it.
static char *symbolAddress(const void *Symbol, Site Where) {
  if (!overlayIn({Symbol, 1})) {
    Dl_info Found;
    void *Entry = nullptr;
    if (!dladdr1(Symbol, &Found, &Entry, RTLD_DL_SYMENT) || !Entry) {
      reportInvalid("a symbol with no external linkage", Where);
      return nullptr;
    }
    addOverlay({Symbol, static_cast<ElfW(Sym) *>(Entry)->st_size},
               Family::Symbol, Space::Device, nullptr);
  }
  return static_cast<char *>(const_cast<void *>(Symbol));
}

static cudaError_t copyBytes(const Call &Made, Stream &On, void *To,
                             const void *From, size_t Bytes,
                             cudaMemcpyKind Kind, Blocking Mode) {
  return copy(Made, On, {To, Bytes}, {From, Bytes}, {Bytes}, Kind, Mode);
}

constexpr cudaStream_t DefaultStream = nullptr;

cudaError_t cudaMemcpy(void *To, const void *From, size_t Bytes,
                       cudaMemcpyKind Kind) {
  return call(__func__, DefaultStream, [&](const Call &Made, Stream &On) {
    return copyBytes(Made, On, To, From, Bytes, Kind, Blocking::Yes);
  });
}

cudaError_t cudaMemcpyAsync(void *To, const void *From, size_t Bytes,
                            cudaMemcpyKind Kind, cudaStream_t Handle) {
  return call(__func__, Handle, [&](const Call &Made, Stream &On) {
    return copyBytes(Made, On, To, From, Bytes, Kind, Blocking::No);
  });
}

cudaError_t cudaMemcpy2D(void *To, size_t ToPitch, const void *From,
                         size_t FromPitch, size_t Width, size_t Height,
                         cudaMemcpyKind Kind) {
  return call(__func__, DefaultStream, [&](const Call &Made, Stream &On) {
    return copy(Made, On, {To, ToPitch}, {From, FromPitch}, {Width, Height},
                Kind, Blocking::Yes);
  });
}

cudaError_t cudaMemcpy2DAsync(void *To, size_t ToPitch, const void *From,
                              size_t FromPitch, size_t Width, size_t Height,
                              cudaMemcpyKind Kind, cudaStream_t Handle) {
  return call(__func__, Handle, [&](const Call &Made, Stream &On) {
    return copy(Made, On, {To, ToPitch}, {From, FromPitch}, {Width, Height},
                Kind, Blocking::No);
  });
}

cudaError_t cudaMemcpyPeer(void *To, int ToDevice, const void *From,
                           int FromDevice, size_t Bytes) {
  return call(__func__, DefaultStream, [&](const Call &Made, Stream &On) {
    // Between two devices it is serialised with their work and the current
    // device's, earlier and later.
    std::set<int> Devices;
    if (ToDevice != FromDevice)
      Devices = {On.Device, ToDevice, FromDevice};
    for (int Device : Devices)
      On.Tail.join(frontierOfDevice(Device));
    cudaError_t Error = copyBytes(Made, On, To, From, Bytes,
                                  cudaMemcpyDeviceToDevice, Blocking::Yes);
    for (int Device : Devices)
      legacyStream(Device).Tail.join(On.Tail);
    return Error;
  });
}

cudaError_t cudaMemcpyPeerAsync(void *To, int, const void *From, int,
                                size_t Bytes, cudaStream_t Handle) {
  return call(__func__, Handle, [&](const Call &Made, Stream &On) {
    return copyBytes(Made, On, To, From, Bytes, cudaMemcpyDeviceToDevice,
                     Blocking::No);
  });
}

cudaError_t cudaMemcpyToSymbol(const void *Symbol, const void *From,
                               size_t Bytes, size_t Offset,
                               cudaMemcpyKind Kind) {
  return call(__func__, DefaultStream, [&](const Call &Made, Stream &On) {
    return copyBytes(Made, On, symbolAddress(Symbol, Made.Where) + Offset, From,
                     Bytes, Kind, Blocking::Yes);
  });
}

cudaError_t cudaMemcpyToSymbolAsync(const void *Symbol, const void *From,
                                    size_t Bytes, size_t Offset,
                                    cudaMemcpyKind Kind, cudaStream_t Handle) {
  return call(__func__, Handle, [&](const Call &Made, Stream &On) {
    return copyBytes(Made, On, symbolAddress(Symbol, Made.Where) + Offset, From,
                     Bytes, Kind, Blocking::No);
  });
}

cudaError_t cudaMemcpyFromSymbol(void *To, const void *Symbol, size_t Bytes,
                                 size_t Offset, cudaMemcpyKind Kind) {
  return call(__func__, DefaultStream, [&](const Call &Made, Stream &On) {
    return copyBytes(Made, On, To, symbolAddress(Symbol, Made.Where) + Offset,
                     Bytes, Kind, Blocking::Yes);
  });
}

cudaError_t cudaMemcpyFromSymbolAsync(void *To, const void *Symbol,
                                      size_t Bytes, size_t Offset,
                                      cudaMemcpyKind Kind,
                                      cudaStream_t Handle) {
  return call(__func__, Handle, [&](const Call &Made, Stream &On) {
    return copyBytes(Made, On, To, symbolAddress(Symbol, Made.Where) + Offset,
                     Bytes, Kind, Blocking::No);
  });
}

cudaError_t cudaMemset(void *To, int Value, size_t Bytes) {
  return call(__func__, DefaultStream, [&](const Call &Made, Stream &On) {
    return fill(Made, On, {To, Bytes}, Value, {Bytes}, Blocking::Yes);
  });
}

cudaError_t cudaMemsetAsync(void *To, int Value, size_t Bytes,
                            cudaStream_t Handle) {
  return call(__func__, Handle, [&](const Call &Made, Stream &On) {
    return fill(Made, On, {To, Bytes}, Value, {Bytes}, Blocking::No);
  });
}
