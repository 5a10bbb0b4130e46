// One iteration of a loop that allocates its scratch buffer, beside one that
// reuses it and one that takes it from a pool.

#include "Harness.h"
#include <dlfcn.h>

using namespace xfer;

static bool hasPools() {
  int Supported = 0;
  CHECK(cudaDeviceGetAttribute(&Supported, cudaDevAttrMemoryPoolsSupported, 0));
  return Supported;
}

static cudaMemPool_t createPool(uint64_t ReleaseThreshold) {
  cudaMemPoolProps Properties = {};
  Properties.allocType = cudaMemAllocationTypePinned;
  Properties.location.type = cudaMemLocationTypeDevice;
  cudaMemPool_t Pool;
  CHECK(cudaMemPoolCreate(&Pool, &Properties));
  CHECK(cudaMemPoolSetAttribute(Pool, cudaMemPoolAttrReleaseThreshold,
                                &ReleaseThreshold));
  return Pool;
}

/// cuBLAS is loaded by hand, so that the other forms do without it.
static void measureHandle(const Options &O, Size At) {
  std::string Name = "libcublas.so." + std::to_string(CUDART_VERSION / 1000);
  void *Library = dlopen(Name.c_str(), RTLD_NOW);
  auto Find = [&](const char *Function) {
    return Library ? dlsym(Library, Function) : nullptr;
  };
  auto *Create = reinterpret_cast<int (*)(void **)>(Find("cublasCreate_v2"));
  auto *Destroy = reinterpret_cast<int (*)(void *)>(Find("cublasDestroy_v2"));
  Buffer In(Memory::Pinned, 8), Out(Memory::Device, 8);
  Stream Work;

  auto Run = [&](bool Creates) -> Timings {
    Stopwatch Watch;
    void *Handle = nullptr;
    if (Creates && Create(&Handle))
      fail("cublasCreate failed");
    copyAsync(O.Interface, Direction::ToDevice, Out.Data, In.Data, 8, Work);
    Work.wait();
    if (Creates && Destroy(Handle))
      fail("cublasDestroy failed");
    return {{"total", Watch.seconds()}};
  };
  const char *Flagged = "a cuBLAS handle each time";
  Trial T{At, 0, {{"hoisted", "", &Out, [&] { return Run(false); }}}};
  if (Create && Destroy) {
    T.Forms.front().Against = Flagged;
    T.Forms.insert(T.Forms.begin(), {Flagged, "", &Out, [&] { return Run(true); }});
  } else {
    T.Skipped.push_back("there is no " + Name + " on the loader's path");
  }
  measure(T, O.Seconds);
}

static void measureSize(const Options &O, Size At) {
  if (O.Shape == Variant::Handle)
    return measureHandle(O, At);
  size_t Bytes = At.Bytes;
  // The driver carves small allocations out of 2 MiB blocks. A small buffer of
  // the scratch's kind would keep such a block alive and hide its cost.
  constexpr size_t BlockBytes = 2 << 20;
  Memory Other = O.Kind == Memory::Device ? Memory::Pinned : Memory::Device;
  size_t WordBytes = std::min<size_t>(Bytes, 8);
  Buffer In(Other, WordBytes), Out(Other, WordBytes);
  Buffer Hoisted(O.Kind, std::max(Bytes, BlockBytes));
  bool Registers = O.Kind == Memory::Registered;
  Buffer Touched(Memory::Pageable, Registers ? Bytes : 1);
  Stream Work;

  auto Use = [&](void *Scratch) {
    CHECK(
        cudaMemcpyAsync(Scratch, In.Data, WordBytes, cudaMemcpyDefault, Work));
    CHECK(
        cudaMemcpyAsync(Out.Data, Scratch, WordBytes, cudaMemcpyDefault, Work));
  };
  Trial T{At, 0};
  const char *Flagged = Registers ? "register each time" : "allocate each time";
  T.Forms.push_back({Flagged, "", &Out, [&]() -> Timings {
                       Stopwatch Watch;
                       char *Scratch = Touched.Data;
                       if (Registers)
                         pin(O.Interface, Scratch, Bytes);
                       else
                         Scratch = allocate(O.Interface, O.Kind, Bytes);
                       Use(Scratch);
                       Work.wait();
                       if (Registers)
                         unpin(O.Interface, Scratch);
                       else
                         release(O.Interface, O.Kind, Scratch);
                       return {{"total", Watch.seconds()}};
                     }});
  T.Forms.push_back({"hoisted", Flagged, &Out, [&]() -> Timings {
                       Stopwatch Watch;
                       Use(Hoisted.Data);
                       Work.wait();
                       return {{"total", Watch.seconds()}};
                     }});

  std::vector<cudaMemPool_t> Pools;
  auto AddPooled = [&](const char *Name, uint64_t ReleaseThreshold) {
    cudaMemPool_t Pool = Pools.emplace_back(createPool(ReleaseThreshold));
    T.Forms.push_back({Name, Flagged, &Out, [&, Pool]() -> Timings {
                         CHECK(cudaDeviceSetMemPool(0, Pool));
                         Stopwatch Watch;
                         void *Scratch;
                         CHECK(cudaMallocAsync(&Scratch, Bytes, Work));
                         Use(Scratch);
                         CHECK(cudaFreeAsync(Scratch, Work));
                         Work.wait();
                         return {{"total", Watch.seconds()}};
                       }});
  };
  if (O.Kind == Memory::Device && hasPools()) {
    AddPooled("cudaMallocAsync", 0);
    AddPooled("cudaMallocAsync, threshold raised", UINT64_MAX);
  } else if (O.Kind == Memory::Device) {
    T.Skipped.push_back("this GPU has no cudaMallocAsync");
  }

  measure(T, O.Seconds);
  for (cudaMemPool_t Pool : Pools)
    CHECK(cudaMemPoolDestroy(Pool));
}

int main(int Argc, char **Argv) { return runPattern(Argc, Argv, measureSize); }
