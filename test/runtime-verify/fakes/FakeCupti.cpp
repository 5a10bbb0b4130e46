// CUPTI and the driver's injection hook, without a GPU. With FAKE_PROFILER set,
// another profiler has subscribed first.

#include "FakeCupti.h"
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <cupti.h>
#include <dlfcn.h>
#include <mutex>
#include <thread>

namespace {
struct Function {
  CUpti_CallbackDomain Domain;
  CUpti_CallbackId Id;
  const char *Name;
  bool Enabled = false;
};
} // namespace

static Function Copy{CUPTI_CB_DOMAIN_RUNTIME_API, 1, "cudaMemcpyAsync_v3020"},
    Malloc{CUPTI_CB_DOMAIN_RUNTIME_API, 2, "cudaMalloc_v3020"},
    Free{CUPTI_CB_DOMAIN_RUNTIME_API, 3, "cudaFree_v3020"},
    DriverCopy{CUPTI_CB_DOMAIN_DRIVER_API, 1, "cuMemcpyHtoDAsync_v2"};

static CUpti_CallbackFunc Callback;
static CUpti_BuffersCallbackRequestFunc Request;
static CUpti_BuffersCallbackCompleteFunc Complete;
static std::atomic<uint32_t> LastCorrelation;
static std::atomic<bool> ReportsTransfers;
static std::mutex Lock;
static uint8_t *Buffer;
static size_t Capacity, Used;

static Function *findFunction(CUpti_CallbackDomain Domain,
                              CUpti_CallbackId Id) {
  for (Function *F : {&Copy, &Malloc, &Free, &DriverCopy})
    if (F->Domain == Domain && F->Id == Id)
      return F;
  return nullptr;
}

template <typename Fn>
static void call(const Function &F, uint32_t Correlation, const void *Arguments,
                 Fn Body) {
  int Status = 0;
  CUpti_CallbackData Data{.callbackSite = CUPTI_API_ENTER,
                          .functionParams = Arguments,
                          .functionReturnValue = &Status,
                          .correlationId = Correlation};
  if (F.Enabled)
    Callback(nullptr, F.Domain, F.Id, &Data);
  Body();
  Data.callbackSite = CUPTI_API_EXIT;
  if (F.Enabled)
    Callback(nullptr, F.Domain, F.Id, &Data);
}

static void writeReports() {
  if (Buffer)
    Complete(nullptr, 0, Buffer, Capacity, Used);
  Buffer = nullptr;
  Capacity = Used = 0;
}

static uint64_t now() {
  return std::chrono::steady_clock::now().time_since_epoch() /
         std::chrono::nanoseconds(1);
}

template <typename T> static void report(const T &Record) {
  std::lock_guard Guard(Lock);
  if (size_t MaxRecords; Used + sizeof(Record) > Capacity) {
    writeReports();
    Request(&Buffer, &Capacity, &MaxRecords);
  }
  std::memcpy(Buffer + Used, &Record, sizeof(Record));
  Used += sizeof(Record);
}

void fake::startCuda() {
  void *Library = dlopen(std::getenv("CUDA_INJECTION64_PATH"), RTLD_NOW);
  reinterpret_cast<int (*)()>(dlsym(Library, "InitializeInjection"))();
}

void fake::upload(size_t Bytes, bool Pinned, bool BehindKernel) {
  static const char Host = 0;
  cudaMemcpyAsync_v3020_params Arguments{.src = &Host, .count = Bytes};
  CUpti_ActivityKernel9 Kernel{.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL};
  if (BehindKernel)
    Kernel.correlationId = ++LastCorrelation;
  CUpti_ActivityMemcpy5 Record{
      .kind = CUPTI_ACTIVITY_KIND_MEMCPY,
      .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD,
      .srcKind = uint8_t(Pinned ? CUPTI_ACTIVITY_MEMORY_KIND_PINNED
                                : CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE),
      .bytes = Bytes,
      .correlationId = ++LastCorrelation};
  call(Copy, Record.correlationId, &Arguments, [&] {
    call(DriverCopy, Record.correlationId, nullptr, [&] {
      if (BehindKernel) {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        Kernel.end = now();
        report(Kernel);
      }
      Record.start = now();
      Record.end = Record.start + 1000;
      if (ReportsTransfers)
        report(Record);
    });
  });
}

void *fake::allocate(size_t Bytes) {
  void *Pointer = nullptr;
  cudaMalloc_v3020_params Arguments{&Pointer, Bytes};
  call(Malloc, ++LastCorrelation, &Arguments,
       [&] { Pointer = std::malloc(1); });
  return Pointer;
}

void fake::release(void *Pointer) {
  cudaFree_v3020_params Arguments{Pointer};
  call(Free, ++LastCorrelation, &Arguments, [] {});
  std::free(Pointer);
}

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *,
                           CUpti_CallbackFunc Function, void *) {
  if (std::getenv("FAKE_PROFILER"))
    return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  Callback = Function;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain Domain, uint32_t Id,
                                 const char **Name) {
  Function *F = findFunction(Domain, Id);
  *Name = F ? F->Name : nullptr;
  return F ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiEnableCallback(uint32_t Enable, CUpti_SubscriberHandle,
                                CUpti_CallbackDomain Domain,
                                CUpti_CallbackId Id) {
  if (Function *F = findFunction(Domain, Id))
    F->Enabled = Enable;
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc OnRequest,
                               CUpti_BuffersCallbackCompleteFunc OnComplete) {
  Request = OnRequest;
  Complete = OnComplete;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind) {
  ReportsTransfers = true;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind) {
  ReportsTransfers = false;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(uint64_t *Timestamp) {
  *Timestamp = now();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t) {
  std::lock_guard Guard(Lock);
  writeReports();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *Records, size_t Bytes,
                                       CUpti_Activity **Record) {
  uint8_t *Next = Records;
  if (*Record)
    Next = reinterpret_cast<uint8_t *>(*Record) +
           ((*Record)->kind == CUPTI_ACTIVITY_KIND_MEMCPY
                ? sizeof(CUpti_ActivityMemcpy5)
                : sizeof(CUpti_ActivityKernel9));
  *Record = reinterpret_cast<CUpti_Activity *>(Next);
  return Next < Records + Bytes ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}
}
// NOLINTEND(readability-identifier-naming)
