// The library that CUDA's driver loads into the traced program: it listens to
// CUPTI and feeds a Recorder.

#include "runtime-verify/trace/Recorder.h"
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstring>
#include <cupti.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <stdexcept>
#include <sys/mman.h>
#include <sys/resource.h>
#include <thread>
#include <unistd.h>

using namespace xfer;

namespace {

/// CUPTI is loaded by hand, so that its absence can be reported and no version
/// of it is tied to this library.
class Cupti {
public:
  explicit Cupti(const char *Path) : Library(dlopen(Path, RTLD_NOW)) {
    if (!Library)
      throw std::runtime_error(std::string("cannot load CUPTI: ") + dlerror() +
                               "; name a libcupti.so with --cupti");
  }

  template <typename Function> Function *find(const char *Name) const {
    if (void *Address = dlsym(Library, Name))
      return reinterpret_cast<Function *>(Address);
    throw std::runtime_error(std::string("this CUPTI has no ") + Name +
                             "; name a newer one with --cupti");
  }

private:
  void *Library;
};

#define CUPTI_FUNCTION(Library, Name) (Library).find<decltype(Name)>(#Name)

/// The outermost traced call in progress on a thread.
struct OpenCall {
  unsigned Depth;
  /// Has no site if it is not recorded.
  Recorder::Call Call;
  bool Touched, CreatedContext, ExpectsTransfers;
};

/// Never destroyed: the program may call CUDA from its own destructors.
struct Session {
  Recording &File;
  Recorder Records;
  decltype(cuptiActivityFlushAll) *Flush = nullptr;
  decltype(cuptiActivityGetNextRecord) *NextRecord = nullptr;
  decltype(cuptiActivityEnable) *Enable = nullptr, *Disable = nullptr;
  std::atomic<bool> ReportsTransfers = true;
  /// By callback ID.
  std::vector<std::optional<TracedCall>> RuntimeCalls, DriverCalls;

  std::thread Flusher;
  std::mutex Lock;
  std::condition_variable Wake;
  bool Exiting = false;
};

} // namespace

/// Null in a forked child, which must not write to its parent's recording.
static Session *Current;
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): it is constant.
static constinit thread_local OpenCall Open{};

/// Every argument that `Effect` describes is one word wide.
template <typename T> static T argument(const void *Arguments, size_t Index) {
  static_assert(sizeof(T) == sizeof(void *));
  T Value;
  std::memcpy(static_cast<void *>(&Value),
              static_cast<const char *>(Arguments) + Index * sizeof(T),
              sizeof(T));
  return Value;
}

static uint64_t bytesOf(Effect Does, const void *Arguments) {
  auto Size = [&](size_t Index) { return argument<size_t>(Arguments, Index); };
  switch (Does) {
  case Effect::Allocates:
  case Effect::Registers:
    return Size(1);
  case Effect::AllocatesRows:
    return Size(2) * Size(3);
  case Effect::AllocatesVolume:
    return Size(1) * Size(2) * Size(3);
  default:
    return 0;
  }
}

static uintptr_t addressOf(Effect Does, const void *Arguments) {
  if (Does == Effect::None || Does == Effect::Copies)
    return 0;
  if (Does == Effect::Registers || Does == Effect::Releases)
    return argument<uintptr_t>(Arguments, 0);
  return argument<uintptr_t>(argument<const void *>(Arguments, 0), 0);
}

static std::optional<PlainCopy> copyOf(Effect Does, const void *Arguments) {
  if (Does != Effect::Copies)
    return std::nullopt;
  return PlainCopy{argument<uintptr_t>(Arguments, 0),
                   argument<uintptr_t>(Arguments, 1),
                   argument<size_t>(Arguments, 2)};
}

static void reportTransfers(bool Wanted) {
  if (Current->ReportsTransfers.exchange(Wanted) != Wanted)
    for (auto Kind : {CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2})
      (Wanted ? Current->Enable : Current->Disable)(Kind);
}

static void beginCall(const TracedCall &Call, const CUpti_CallbackData &Data) {
  Recorder &Records = Current->Records;
  const void *Arguments = Data.functionParams;
  bool Releases = Call.Does == Effect::Releases;
  Recording::Site *Site =
      Releases ? Records.findAcquirer(addressOf(Call.Does, Arguments))
               : Records.findSite(Call);
  Open = {.Depth = 1};
  if (!Site)
    return;
  Open.Touched = Call.Does == Effect::Registers &&
                 isResident(addressOf(Call.Does, Arguments),
                            bytesOf(Call.Does, Arguments));
  if (Call.Kind == CallKind::Copy) {
    Open.ExpectsTransfers = Records.noteCopy(*Site, Data.correlationId,
                                             copyOf(Call.Does, Arguments));
    reportTransfers(Open.ExpectsTransfers);
  }
  Open.Call = Records.begin(*Site, Data.correlationId,
                            Releases || Call.Kind == CallKind::Copy);
}

static void enterCall(const TracedCall &Call, const CUpti_CallbackData &Data) {
  // A runtime call makes driver calls, which are part of it.
  if (Open.Depth++ == 0)
    beginCall(Call, Data);
  if (Open.ExpectsTransfers && Call.Kind == CallKind::Copy)
    Current->Records.expectTransfers(Data.correlationId, Open.Call);
}

static void leaveCall(const TracedCall &Call, const CUpti_CallbackData &Data) {
  // The call that loaded this library has an exit callback but had no entry
  // callback.
  if (Open.Depth == 0)
    return;
  --Open.Depth;
  if (Open.Depth > 0 || !Open.Call.Site)
    return;
  uint64_t Spent = Current->Records.end(Open.Call);
  // The time to start CUDA is not charged to the first call.
  if (Open.CreatedContext)
    Spent = 0;
  if (*static_cast<const int *>(Data.functionReturnValue) != 0)
    return;

  uintptr_t Address = addressOf(Call.Does, Data.functionParams);
  if (Call.Does == Effect::Releases)
    return Current->Records.addRelease(Address, Spent);
  Current->Records.addCall(
      *Open.Call.Site,
      {.Calls = 1,
       .Bytes = bytesOf(Call.Does, Data.functionParams),
       .CallNanoseconds = Spent,
       .TouchedCalls = Open.Touched,
       .WaitNanoseconds = Call.Kind == CallKind::Wait ? Spent : 0},
      Address);
}

static void onCallback(void *, CUpti_CallbackDomain Domain, CUpti_CallbackId Id,
                       const void *Details) {
  if (!Current)
    return;
  if (Domain == CUPTI_CB_DOMAIN_RESOURCE) {
    Open.CreatedContext = true;
    return;
  }
  const TracedCall &Call = Domain == CUPTI_CB_DOMAIN_RUNTIME_API
                               ? *Current->RuntimeCalls[Id]
                               : *Current->DriverCalls[Id];
  const auto &Data = *static_cast<const CUpti_CallbackData *>(Details);
  if (Data.callbackSite == CUPTI_API_ENTER)
    enterCall(Call, Data);
  else
    leaveCall(Call, Data);
}

template <typename Record> static Route routeOf(const Record &Copy) {
  auto ByHostSide = [](uint8_t Kind, Route Pageable, Route Pinned) {
    return Kind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ? Pageable
           : Kind == CUPTI_ACTIVITY_MEMORY_KIND_PINNED ? Pinned
                                                       : Route::Other;
  };
  switch (Copy.copyKind) {
  case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
  case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
    return ByHostSide(Copy.srcKind, Route::FromPageable, Route::FromPinned);
  case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
  case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
    return ByHostSide(Copy.dstKind, Route::ToPageable, Route::ToPinned);
  case CUPTI_ACTIVITY_MEMCPY_KIND_DTOD:
  case CUPTI_ACTIVITY_MEMCPY_KIND_DTOA:
  case CUPTI_ACTIVITY_MEMCPY_KIND_ATOD:
  case CUPTI_ACTIVITY_MEMCPY_KIND_ATOA:
    return Route::WithinGpu;
  case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
    return Route::Peer;
  default:
    return Route::Other;
  }
}

template <typename Record> static void addTransfer(const CUpti_Activity *Any) {
  const auto &Copy = *reinterpret_cast<const Record *>(Any);
  // A transfer that the program did not wait for has no times.
  bool Timed = Copy.start && Copy.end > Copy.start;
  Current->Records.addTransfer(
      Copy.correlationId, routeOf(Copy),
      {1, Copy.bytes, Timed ? Copy.end - Copy.start : 0}, Copy.start);
}

static void addKernel(const CUpti_Activity *Any) {
  const auto &Kernel = *reinterpret_cast<const CUpti_ActivityKernel9 *>(Any);
  if (Kernel.end)
    Current->Records.addKernel(Kernel.correlationId, Kernel.end);
}

static void lendBuffer(uint8_t **Buffer, size_t *Size, size_t *MaxRecords) {
  *Size = 1 << 20;
  *Buffer = static_cast<uint8_t *>(std::malloc(*Size));
  *MaxRecords = 0;
}

static void readBuffer(CUcontext, uint32_t, uint8_t *Buffer, size_t,
                       size_t Used) {
  // Later versions of these records only add fields at the end.
  CUpti_Activity *Record = nullptr;
  while (Current &&
         Current->NextRecord(Buffer, Used, &Record) == CUPTI_SUCCESS) {
    if (Record->kind == CUPTI_ACTIVITY_KIND_MEMCPY)
      addTransfer<CUpti_ActivityMemcpy5>(Record);
    else if (Record->kind == CUPTI_ACTIVITY_KIND_MEMCPY2)
      addTransfer<CUpti_ActivityMemcpyPtoP4>(Record);
    else if (Record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
      addKernel(Record);
  }
  std::free(Buffer);
}

/// Flushes CUPTI's buffers regularly, so that a crash loses few transfers.
static void flushRegularly(Session *S) {
  std::unique_lock Guard(S->Lock);
  while (!S->Wake.wait_for(Guard, std::chrono::milliseconds(100),
                           [S] { return S->Exiting; }))
    S->Flush(0);
}

static void finish() {
  if (!Current)
    return;
  {
    std::lock_guard Guard(Current->Lock);
    Current->Exiting = true;
  }
  Current->Wake.notify_one();
  Current->Flusher.join();
  Current->Flush(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  Current->File.Finished = true;
}

static void startFlusher() {
  // The program's signals are not for our thread.
  sigset_t All, Before;
  sigfillset(&All);
  pthread_sigmask(SIG_SETMASK, &All, &Before);
  Current->Flusher = std::thread(flushRegularly, Current);
  pthread_sigmask(SIG_SETMASK, &Before, nullptr);
  std::atexit(finish);
}

static void check(const Cupti &Library, CUptiResult Status) {
  if (Status == CUPTI_SUCCESS)
    return;
  if (Status == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
    throw std::runtime_error("another profiler is attached to the program, and "
                             "CUPTI serves only one; run it without the other");
  const char *Text = "an unknown error";
  CUPTI_FUNCTION(Library, cuptiGetResultString)(Status, &Text);
  throw std::runtime_error(std::string("CUPTI reports ") + Text +
                           "; name one that fits the driver with --cupti");
}

static void enableCalls(const Cupti &Library, CUpti_SubscriberHandle Subscriber,
                        CUpti_CallbackDomain Domain,
                        std::vector<std::optional<TracedCall>> &Calls) {
  // The CUPTI at hand may know more functions than its header did.
  constexpr CUpti_CallbackId MaxId = 2048;
  auto *GetName = CUPTI_FUNCTION(Library, cuptiGetCallbackName);
  auto *Enable = CUPTI_FUNCTION(Library, cuptiEnableCallback);
  Calls.resize(MaxId);
  for (CUpti_CallbackId Id = 1; Id < MaxId; ++Id) {
    const char *Name = nullptr;
    if (GetName(Domain, Id, &Name) == CUPTI_SUCCESS && Name)
      Calls[Id] = findTracedCall(Name);
    if (!Calls[Id])
      continue;
    // A function that has been removed may still have a name.
    if (CUptiResult Status = Enable(1, Subscriber, Domain, Id);
        Status != CUPTI_ERROR_INVALID_PARAMETER)
      check(Library, Status);
  }
}

static void attach(Recording &File, const Cupti &Library) {
  auto Now = [Read = CUPTI_FUNCTION(Library, cuptiGetTimestamp)] {
    uint64_t Nanoseconds = 0;
    Read(&Nanoseconds);
    return Nanoseconds;
  };
  Current = new Session{File,
                        Recorder(File, Now),
                        CUPTI_FUNCTION(Library, cuptiActivityFlushAll),
                        CUPTI_FUNCTION(Library, cuptiActivityGetNextRecord),
                        CUPTI_FUNCTION(Library, cuptiActivityEnable),
                        CUPTI_FUNCTION(Library, cuptiActivityDisable)};
  pthread_atfork(nullptr, nullptr, [] { Current = nullptr; });

  CUpti_SubscriberHandle Subscriber;
  check(Library, CUPTI_FUNCTION(Library, cuptiSubscribe)(&Subscriber,
                                                         onCallback, nullptr));
  enableCalls(Library, Subscriber, CUPTI_CB_DOMAIN_RUNTIME_API,
              Current->RuntimeCalls);
  enableCalls(Library, Subscriber, CUPTI_CB_DOMAIN_DRIVER_API,
              Current->DriverCalls);
  check(Library, CUPTI_FUNCTION(Library, cuptiEnableCallback)(
                     1, Subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                     CUPTI_CBID_RESOURCE_CONTEXT_CREATED));
  check(Library, CUPTI_FUNCTION(Library, cuptiActivityRegisterCallbacks)(
                     lendBuffer, readBuffer));
  for (auto Kind : {CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
                    CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL})
    check(Library, Current->Enable(Kind));
  startFlusher();
}

static Recording *createRecording(const char *Directory) {
  std::string Path = std::string(Directory) + "/XXXXXX";
  int Descriptor = mkostemp(Path.data(), O_CLOEXEC);
  if (Descriptor < 0)
    return nullptr;
  // Reserved now, or a full disk would crash the program later. Passing the
  // limit on the size of files would kill it at once.
  void *Mapped = MAP_FAILED;
  rlimit Limit = {};
  getrlimit(RLIMIT_FSIZE, &Limit);
  errno = Limit.rlim_cur < sizeof(Recording)
              ? EFBIG
              : posix_fallocate(Descriptor, 0, sizeof(Recording));
  if (errno == 0)
    Mapped = mmap(nullptr, sizeof(Recording), PROT_READ | PROT_WRITE,
                  MAP_SHARED, Descriptor, 0);
  close(Descriptor);
  return Mapped == MAP_FAILED ? nullptr : static_cast<Recording *>(Mapped);
}

/// Always reports success, so that the program runs even if tracing fails.
// NOLINTNEXTLINE(readability-identifier-naming): the driver chose the name.
extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  static std::atomic_flag Started;
  const char *Directory = std::getenv(RecordingsVariable);
  const char *CuptiPath = std::getenv(CuptiVariable);
  if (Started.test_and_set() || !Directory || !CuptiPath)
    return 1;
  Recording *File = createRecording(Directory);
  if (!File) {
    std::perror("runtime-verify: cannot record this process");
    return 1;
  }
  File->Version = Recording::CurrentVersion;
  try {
    attach(*File, Cupti(CuptiPath));
  } catch (const std::exception &Failure) {
    std::snprintf(File->Failure, sizeof(File->Failure), "%s", Failure.what());
  }
  return 1;
}
