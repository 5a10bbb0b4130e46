// The runtime's calls that allocate, register and release.

#include "test/oracle/model/Captures.h"
#include "test/oracle/model/Lifetimes.h"
#include "test/oracle/model/Races.h"

#include <map>
#include <utility>

using namespace oracle;

static std::deque<CUmemPoolHandle_st> Pools;
static std::map<int, CUmemPoolHandle_st> DefaultPools;

static cudaMemPool_t defaultPool(int Device) {
  return &DefaultPools
              .try_emplace(Device, CUmemPoolHandle_st{Space::Device, Device})
              .first->second;
}

static cudaError_t allocate(const Call &Made, void **Result, size_t Bytes,
                            Family Maker, Space Lives) {
  if (cudaError_t Error = checkUnsafeCall(Made))
    return Error;
  if (Bytes == 0) {
    *Result = nullptr;
    return cudaSuccess;
  }
  Block *Fresh = allocateBlock(Bytes, Maker, Lives, Made.Where);
  if (!Fresh)
    return cudaErrorMemoryAllocation;
  Fresh->Device = thisThread().Device;
  noteAcquired(*Fresh);
  *Result = Fresh->start();
  return cudaSuccess;
}

static cudaError_t allocateFromPool(const Call &Made, void **Result,
                                    size_t Bytes, cudaMemPool_t Pool,
                                    Stream &On) {
  if (cudaError_t Error = checkEnqueue(Made, On))
    return Error;
  Block *Fresh = allocateBlock(Bytes, Family::Pool, Pool->Lives, Made.Where);
  if (!Fresh)
    return cudaErrorMemoryAllocation;
  Fresh->Device = Pool->Device;
  Fresh->Pool = Pool;
  *Result = Fresh->start();
  // The memory is the program's only from this point of the stream on.
  enqueue(On, Made.Where, {[Fresh](const Agent &As) {
            checkRaces(As, {Fresh->Bytes, Use::Write, As.Origin, false});
          }});
  return cudaSuccess;
}

/// Finds the block for one of CUDA's releases. Leaves it null where there is
/// nothing more to do.
static cudaError_t claim(const Call &Made, void *Address, Block *&Old,
                         bool (*Accepts)(const Block &)) {
  Old = nullptr;
  if (!Address) {
    noteNullRelease(Made.Where);
    return cudaSuccess;
  }
  bool Allocated = isInArena(Address);
  Block *Found = Allocated ? blockToRelease(Address, Made.Where) : nullptr;
  if (Allocated && !Found)
    return cudaErrorInvalidValue;
  if (!Found || !Accepts(*Found)) {
    reportMismatch(Made.Name, Found, Made.Where);
    if (ThisRun.Strict)
      return cudaErrorInvalidValue;
  }
  Old = Found;
  return cudaSuccess;
}

static cudaError_t releaseAtOnce(const Call &Made, void *Address,
                                 bool (*Accepts)(const Block &)) {
  if (cudaError_t Error = checkUnsafeCall(Made))
    return Error;
  Block *Old;
  cudaError_t Error = claim(Made, Address, Old, Accepts);
  if (!Old)
    return Error;
  if (Old->Maker == Family::Pool) {
    checkRaces(thisThread(), {Old->Bytes, Use::Release, Made.Where, false});
  } else if (Old->Lives == Space::Device) {
    waitFor(frontierOfDevice(Old->Device));
  } else if (Old->Lives != Space::Pageable) {
    // Every device has it mapped.
    for (int Device = 0; Device < ThisRun.Gpus; ++Device)
      waitFor(frontierOfDevice(Device));
  }
  releaseBlock(*Old, Made.Where);
  return cudaSuccess;
}

cudaError_t cudaMalloc(void **Result, size_t Bytes) {
  return call(__func__, [&](const Call &Made) {
    return allocate(Made, Result, Bytes, Family::Cuda, Space::Device);
  });
}

cudaError_t cudaMallocPitch(void **Result, size_t *Pitch, size_t Width,
                            size_t Height) {
  return call(__func__, [&](const Call &Made) {
    *Pitch = (Width + 511) / 512 * 512;
    return allocate(Made, Result, *Pitch * Height, Family::Cuda, Space::Device);
  });
}

cudaError_t cudaMallocManaged(void **Result, size_t Bytes, unsigned) {
  return call(__func__, [&](const Call &Made) {
    return allocate(Made, Result, Bytes, Family::Cuda, Space::Managed);
  });
}

cudaError_t cudaMallocHost(void **Result, size_t Bytes) {
  return call(__func__, [&](const Call &Made) {
    return allocate(Made, Result, Bytes, Family::CudaHost, Space::Pinned);
  });
}

cudaError_t cudaHostAlloc(void **Result, size_t Bytes, unsigned) {
  return call(__func__, [&](const Call &Made) {
    return allocate(Made, Result, Bytes, Family::CudaHost, Space::Pinned);
  });
}

cudaError_t cudaMallocAsync(void **Result, size_t Bytes, cudaStream_t Handle) {
  return call(__func__, Handle, [&](const Call &Made, Stream &On) {
    return allocateFromPool(Made, Result, Bytes, defaultPool(On.Device), On);
  });
}

cudaError_t cudaMallocFromPoolAsync(void **Result, size_t Bytes,
                                    cudaMemPool_t Pool, cudaStream_t Handle) {
  return call(__func__, Handle, [&](const Call &Made, Stream &On) {
    return allocateFromPool(Made, Result, Bytes, Pool, On);
  });
}

cudaError_t cudaFree(void *Address) {
  return call(__func__, [&](const Call &Made) {
    return releaseAtOnce(Made, Address, [](const Block &Old) {
      return Old.Maker == Family::Cuda || Old.Maker == Family::Pool;
    });
  });
}

cudaError_t cudaFreeHost(void *Address) {
  return call(__func__, [&](const Call &Made) {
    return releaseAtOnce(Made, Address, [](const Block &Old) {
      return Old.Maker == Family::CudaHost;
    });
  });
}

cudaError_t cudaFreeAsync(void *Address, cudaStream_t Handle) {
  return call(__func__, Handle, [&](const Call &Made, Stream &On) {
    if (cudaError_t Error = checkEnqueue(Made, On))
      return Error;
    Block *Old;
    cudaError_t Error = claim(Made, Address, Old, [](const Block &Each) {
      return Each.Maker == Family::Pool ||
             (Each.Maker == Family::Cuda && Each.Lives == Space::Device);
    });
    if (Error && spaceOf(Address) == Space::Managed)
      return cudaErrorNotSupported;
    if (!Old)
      return Error;
    enqueue(On, Made.Where, {[Old](const Agent &As) {
              checkRaces(As, {Old->Bytes, Use::Release, As.Origin, false});
            }});
    releaseBlock(*Old, Made.Where);
    return cudaSuccess;
  });
}

cudaError_t cudaHostRegister(void *Address, size_t Bytes, unsigned) {
  return call(__func__, [&](const Call &Made) {
    if (cudaError_t Error = checkUnsafeCall(Made))
      return Error;
    Range Wanted(Address, Bytes);
    Block *Under = allocationAt(Address);
    if (!Address || Bytes == 0 || (Under && Under->Lives != Space::Pageable))
      return cudaErrorInvalidValue;
    if (overlayIn(Wanted))
      return cudaErrorHostMemoryAlreadyRegistered;
    if (Under && (Under->Released || !Under->Bytes.contains(Wanted)))
      reportInvalid("a registration outside any allocation", Made.Where);
    // Registering brings the pages in, as a write does.
    if (Under && !std::exchange(Under->Written, true))
      report({"xfer-register-untouched",
              "a registration of memory that was never written",
              {Made.Where, Under->Made},
              Bytes});
    Block &Fresh =
        addOverlay(Wanted, Family::Register, Space::Pinned, Made.Where);
    Fresh.Device = thisThread().Device;
    noteAcquired(Fresh);
    return cudaSuccess;
  });
}

cudaError_t cudaHostUnregister(void *Address) {
  return call(__func__, [&](const Call &Made) {
    if (cudaError_t Error = checkUnsafeCall(Made))
      return Error;
    Block *Old = overlayIn({Address, 1});
    if (!Old || Old->start() != Address) {
      const Block *Under = allocationAt(Address);
      if (!Address || (Under && Under->Lives != Space::Pageable))
        return cudaErrorInvalidValue;
      return Old ? cudaErrorInvalidValue : cudaErrorHostMemoryNotRegistered;
    }
    // It does wait, but CUDA does not promise that.
    checkRaces(thisThread(), {Old->Bytes, Use::Release, Made.Where, true});
    for (int Device = 0; Device < ThisRun.Gpus; ++Device)
      waitFor(frontierOfDevice(Device));
    releaseBlock(*Old, Made.Where);
    return cudaSuccess;
  });
}

cudaError_t cudaHostGetDevicePointer(void **Alias, void *Address, unsigned) {
  return call(__func__, [&](const Call &) {
    if (spaceOf(Address) != Space::Pinned)
      return cudaErrorInvalidValue;
    *Alias = Address;
    return cudaSuccess;
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *Result,
                                     const void *Address) {
  return call(__func__, [&](const Call &) {
    static const cudaMemoryType Types[] = {
        cudaMemoryTypeUnregistered, cudaMemoryTypeHost, cudaMemoryTypeManaged,
        cudaMemoryTypeDevice};
    Space Lives = spaceOf(Address);
    void *Pointer = const_cast<void *>(Address);
    *Result = {};
    Result->type = Types[static_cast<int>(Lives)];
    Result->device = Lives == Space::Pageable ? cudaInvalidDeviceId
                                              : blockAt(Address)->Device;
    Result->devicePointer = Lives == Space::Pageable ? nullptr : Pointer;
    Result->hostPointer = Lives == Space::Device ? nullptr : Pointer;
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *Pool, int Device) {
  return call(__func__, [&](const Call &) {
    *Pool = defaultPool(Device);
    return cudaSuccess;
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *Pool,
                              const cudaMemPoolProps *Properties) {
  return call(__func__, [&](const Call &) {
    const cudaMemLocation &Location = Properties->location;
    *Pool =
        &Pools.emplace_back(Location.type == cudaMemLocationTypeDevice
                                ? CUmemPoolHandle_st{Space::Device, Location.id}
                                : CUmemPoolHandle_st{Space::Pinned, 0});
    return cudaSuccess;
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t) {
  return call(__func__, [](const Call &) { return cudaSuccess; });
}

/// The attributes change how fast a pool is, and nothing else.
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t, cudaMemPoolAttr, void *) {
  return call(__func__, [](const Call &) { return cudaSuccess; });
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t Pool,
                                 const cudaMemAccessDesc *Rights,
                                 size_t Count) {
  return call(__func__, [&](const Call &) {
    for (size_t I = 0; I < Count; ++I) {
      if (Rights[I].flags == cudaMemAccessFlagsProtNone)
        Pool->Peers.erase(Rights[I].location.id);
      else
        Pool->Peers.insert(Rights[I].location.id);
    }
    return cudaSuccess;
  });
}
