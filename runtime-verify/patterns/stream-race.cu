// Two operations on one buffer with nothing between them, beside the same two
// ordered by an event. Counts the tries that end with stale data.

#include "Harness.h"
#include "Kernels.h"

using namespace xfer;

constexpr char Initial = 1, FromFirst = 2, FromSecond = 3;

__global__ void fillKernel(char *To, char Value, size_t Bytes) {
  for (size_t I = size_t(blockIdx.x) * blockDim.x + threadIdx.x; I < Bytes;
       I += size_t(gridDim.x) * blockDim.x)
    To[I] = Value;
}

__global__ void compareKernel(const char *Data, char Value, size_t Bytes,
                              char *Differs) {
  for (size_t I = size_t(blockIdx.x) * blockDim.x + threadIdx.x; I < Bytes;
       I += size_t(gridDim.x) * blockDim.x)
    if (Data[I] != Value)
      *Differs = 1;
}

static Memory otherEndOf(Operation Op) {
  if (Op == Operation::UploadPageable)
    return Memory::Pageable;
  return Op == Operation::UploadPinned || Op == Operation::Download
             ? Memory::Pinned
             : Memory::Device;
}

namespace {

/// One of the two operations, with its stream and the other end of its copy.
class Party {
public:
  /// `Value` is what it writes; without one it reads.
  Party(Operation Op, StreamKind Kind, std::optional<char> Value, size_t Bytes)
      : Own(otherEndOf(Op), Bytes),
        Created(Kind == StreamKind::NonBlocking ? cudaStreamNonBlocking
                                                : cudaStreamDefault),
        On(Kind == StreamKind::Legacy      ? cudaStreamLegacy
           : Kind == StreamKind::PerThread ? cudaStreamPerThread
                                           : Created),
        Op(Op), Value(Value) {
    Own.fill(Value.value_or(0));
  }

  /// A free replaces `Shared` with the allocation that follows it.
  void issue(char *&Shared) const {
    size_t Bytes = Own.Bytes;
    char *To = Value ? Shared : Own.Data, *From = Value ? Own.Data : Shared;
    // These plain calls return before the device is done. One on pinned memory
    // does not, so a flagged one was async.
    bool IsPlain = On == cudaStreamLegacy && Own.Kind != Memory::Pinned;
    switch (Op) {
    case Operation::Kernel:
      if (!Value)
        return copyByKernel(To, From, Bytes, On);
      fillKernel<<<blocksFor(Bytes), BlockThreads, 0, On>>>(To, *Value, Bytes);
      return CHECK(cudaGetLastError());
    case Operation::Free:
      CHECK(cudaFreeAsync(Shared, On));
      CHECK(cudaMallocAsync(&Shared, Bytes, On));
      return CHECK(cudaMemsetAsync(Shared, *Value, Bytes, On));
    case Operation::Memset:
      return IsPlain ? CHECK(cudaMemset(To, *Value, Bytes))
                     : CHECK(cudaMemsetAsync(To, *Value, Bytes, On));
    default:
      return IsPlain ? CHECK(cudaMemcpy(To, From, Bytes, cudaMemcpyDefault))
                     : CHECK(cudaMemcpyAsync(To, From, Bytes, cudaMemcpyDefault,
                                             On));
    }
  }

  const Buffer Own;
  const Stream Created;
  const cudaStream_t On;

private:
  Operation Op;
  std::optional<char> Value;
};

class Pair {
public:
  Pair(const Race &R, Hazard Risk, size_t Bytes)
      : Risk(Risk), Pooled(R.Second == Operation::Free), Bytes(Bytes),
        First(R.First, R.FirstStream,
              valueUnless(Hazard::WriteAfterRead, FromFirst), Bytes),
        Second(R.Second, R.SecondStream,
               valueUnless(Hazard::ReadAfterWrite, FromSecond), Bytes) {
    CHECK(cudaEventCreateWithFlags(&Done, cudaEventDisableTiming));
    if (Pooled)
      keepPoolMemory();
    Pooled ? CHECK(cudaMallocAsync(&Shared, Bytes, cudaStreamLegacy))
           : CHECK(cudaMalloc(&Shared, Bytes));
  }
  Pair(const Pair &) = delete;
  ~Pair() {
    CHECK(cudaFree(Shared));
    CHECK(cudaEventDestroy(Done));
  }

  bool endsStale(bool Ordered, bool BehindKernel) {
    CHECK(cudaMemset(Shared, Initial, Bytes));
    CHECK(cudaDeviceSynchronize());
    if (BehindKernel)
      keepBusy(RaceKernelSeconds, First.On);
    First.issue(Shared);
    if (Ordered) {
      CHECK(cudaEventRecord(Done, First.On));
      CHECK(cudaStreamWaitEvent(Second.On, Done));
    }
    Second.issue(Shared);
    CHECK(cudaDeviceSynchronize());
    return Risk == Hazard::ReadAfterWrite ? differs(Second.Own.Data, FromFirst)
           : Risk == Hazard::WriteAfterRead ? differs(First.Own.Data, Initial)
                                            : differs(Shared, FromSecond);
  }

private:
  std::optional<char> valueUnless(Hazard Reads, char Value) const {
    return Risk == Reads ? std::nullopt : std::optional(Value);
  }

  /// Freed memory then stays mapped, so a late access is wrong but no fault.
  static void keepPoolMemory() {
    cudaMemPool_t Pool;
    uint64_t Threshold = UINT64_MAX;
    CHECK(cudaDeviceGetDefaultMemPool(&Pool, 0));
    CHECK(cudaMemPoolSetAttribute(Pool, cudaMemPoolAttrReleaseThreshold,
                                  &Threshold));
  }

  bool differs(const char *Data, char Value) const {
    Flag.erase();
    compareKernel<<<blocksFor(Bytes), BlockThreads>>>(Data, Value, Bytes,
                                                      Flag.Data);
    CHECK(cudaGetLastError());
    char Found;
    CHECK(cudaMemcpy(&Found, Flag.Data, 1, cudaMemcpyDeviceToHost));
    return Found;
  }

  Hazard Risk;
  bool Pooled;
  size_t Bytes;
  Party First, Second;
  Buffer Flag{Memory::Device, 1};
  cudaEvent_t Done;
  char *Shared;
};

} // namespace

static void measureSize(const Options &O, Size At) {
  constexpr unsigned MinTries = 20, MaxTries = 200;
  std::optional<Hazard> Risk = O.Unordered.hazard();
  if (!Risk)
    fail("these two operations cannot race");
  Pair Both(O.Unordered, *Risk, At.Bytes);
  // Loading a kernel waits for the device, which would order the first try.
  Both.endsStale(/*Ordered=*/true, /*BehindKernel=*/true);

  unsigned Tries = 0, Stale[2][2] = {};
  for (Stopwatch Spent;
       Tries < (Spent.seconds() < O.Seconds ? MaxTries : MinTries); ++Tries)
    for (bool Ordered : {false, true})
      for (bool BehindKernel : {false, true})
        Stale[Ordered][BehindKernel] += Both.endsStale(Ordered, BehindKernel);
  std::printf("race\t%zu\t%u\t%u\t%u\t%u\t%u\n", At.Bytes, Tries, Stale[0][0],
              Stale[0][1], Stale[1][0], Stale[1][1]);
  std::fflush(stdout);
}

int main(int Argc, char **Argv) { return runPattern(Argc, Argv, measureSize); }
