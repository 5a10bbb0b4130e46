// Measures what tracing costs: run it with and without `runtime-verify trace`.
// Prints the time of one call of each kind, and the peak memory.
//
//   overhead [CALLS]

#include "runtime-verify/patterns/Harness.h"
#include <sys/resource.h>

using namespace xfer;

template <typename Fn>
static void report(const char *Name, size_t Calls, Fn Call) {
  constexpr size_t Batches = 20;
  size_t PerBatch = std::max<size_t>(Calls / Batches, 1);
  std::vector<double> Seconds;
  while (Seconds.size() < Batches) {
    Stopwatch Watch;
    for (size_t I = 0; I < PerBatch; ++I)
      Call();
    CHECK(cudaDeviceSynchronize());
    Seconds.push_back(Watch.seconds() / PerBatch);
  }
  std::printf("%-24s %8.2f us\n", Name, estimate(Seconds).Median * 1e6);
}

int main(int Argc, char **Argv) {
  constexpr size_t Bytes = 1 << 20;
  Buffer Device(Memory::Device, Bytes);
  Buffer Pageable(Memory::Pageable, Bytes), Pinned(Memory::Pinned, Bytes);
  Stream Work;
  auto Blocking = [&](const Buffer &Host, size_t Length) {
    return [&, Length] {
      CHECK(cudaMemcpy(Device.Data, Host.Data, Length, cudaMemcpyDefault));
    };
  };
  auto Async = [&](size_t Length) {
    return [&, Length] {
      CHECK(cudaMemcpyAsync(Device.Data, Pinned.Data, Length, cudaMemcpyDefault,
                            Work));
    };
  };

  report("1 MiB pageable", 40000, Blocking(Pageable, Bytes));
  report("1 MiB pinned, async", 40000, Async(Bytes));
  report("1 MiB pinned, blocking", 40000, Blocking(Pinned, Bytes));
  report("4 B pinned, async", Argc > 1 ? parseNumber(Argv[1], 1) : 100000,
         Async(4));

  rusage Usage;
  getrusage(RUSAGE_SELF, &Usage);
  std::printf("%-24s %8ld MiB\n", "peak memory", Usage.ru_maxrss / 1024);
}
