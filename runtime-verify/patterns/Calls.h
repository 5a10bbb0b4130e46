// The CUDA calls under test, through the runtime or the driver API.

#ifndef XFER_PATTERNS_CALLS_H
#define XFER_PATTERNS_CALLS_H

#include "Options.h"
#include <unistd.h>

namespace xfer {

inline CUdeviceptr address(const void *Pointer) {
  return reinterpret_cast<CUdeviceptr>(Pointer);
}

inline void pin(Api Interface, void *Data, size_t Bytes) {
  if (Interface == Api::Driver)
    CHECK(cuMemHostRegister(Data, Bytes, 0));
  else
    CHECK(cudaHostRegister(Data, Bytes, cudaHostRegisterDefault));
}

inline void unpin(Api Interface, void *Data) {
  if (Interface == Api::Driver)
    CHECK(cuMemHostUnregister(Data));
  else
    CHECK(cudaHostUnregister(Data));
}

inline char *allocate(Api Interface, Memory Kind, size_t Bytes) {
  bool Driver = Interface == Api::Driver;
  void *Data = nullptr;
  CUdeviceptr Address = 0;
  switch (Kind) {
  case Memory::Pageable:
  case Memory::Registered:
    // Whole pages, so that registering them pins nothing else.
    if (size_t Page = sysconf(_SC_PAGESIZE);
        posix_memalign(&Data, Page, (Bytes + Page - 1) / Page * Page))
      fail("out of host memory");
    if (Kind == Memory::Registered)
      pin(Interface, Data, Bytes);
    break;
  case Memory::Pinned:
    Driver ? CHECK(cuMemAllocHost(&Data, Bytes))
           : CHECK(cudaMallocHost(&Data, Bytes));
    break;
  case Memory::Managed:
    Driver ? CHECK(cuMemAllocManaged(&Address, Bytes, CU_MEM_ATTACH_GLOBAL))
           : CHECK(cudaMallocManaged(&Data, Bytes));
    break;
  case Memory::Device:
    Driver ? CHECK(cuMemAlloc(&Address, Bytes))
           : CHECK(cudaMalloc(&Data, Bytes));
    break;
  }
  return Data ? static_cast<char *>(Data) : reinterpret_cast<char *>(Address);
}

inline void release(Api Interface, Memory Kind, void *Data) {
  bool Driver = Interface == Api::Driver;
  switch (Kind) {
  case Memory::Registered:
    unpin(Interface, Data);
    [[fallthrough]];
  case Memory::Pageable:
    return std::free(Data);
  case Memory::Pinned:
    return Driver ? CHECK(cuMemFreeHost(Data)) : CHECK(cudaFreeHost(Data));
  case Memory::Managed:
  case Memory::Device:
    return Driver ? CHECK(cuMemFree(address(Data))) : CHECK(cudaFree(Data));
  }
}

inline cudaMemcpyKind copyKind(Direction Way) {
  return Way == Direction::ToDevice ? cudaMemcpyHostToDevice
         : Way == Direction::ToHost ? cudaMemcpyDeviceToHost
                                    : cudaMemcpyDeviceToDevice;
}

inline void copy(Api Interface, Direction Way, void *To, const void *From,
                 size_t Bytes) {
  if (Interface != Api::Driver)
    CHECK(cudaMemcpy(To, From, Bytes, copyKind(Way)));
  else if (Way == Direction::ToDevice)
    CHECK(cuMemcpyHtoD(address(To), From, Bytes));
  else if (Way == Direction::ToHost)
    CHECK(cuMemcpyDtoH(To, address(From), Bytes));
  else
    CHECK(cuMemcpyDtoD(address(To), address(From), Bytes));
}

inline void copyAsync(Api Interface, Direction Way, void *To, const void *From,
                      size_t Bytes, cudaStream_t On) {
  if (Interface != Api::Driver)
    CHECK(cudaMemcpyAsync(To, From, Bytes, copyKind(Way), On));
  else if (Way == Direction::ToDevice)
    CHECK(cuMemcpyHtoDAsync(address(To), From, Bytes, On));
  else if (Way == Direction::ToHost)
    CHECK(cuMemcpyDtoHAsync(To, address(From), Bytes, On));
  else
    CHECK(cuMemcpyDtoDAsync(address(To), address(From), Bytes, On));
}

class Stream {
public:
  /// A stream that synchronises with the legacy default stream.
  Stream() : Stream(cudaStreamDefault) {}
  explicit Stream(unsigned Flags) {
    CHECK(cudaStreamCreateWithFlags(&Handle, Flags));
  }
  Stream(const Stream &) = delete;
  ~Stream() { CHECK(cudaStreamDestroy(Handle)); }

  operator cudaStream_t() const { return Handle; }
  void wait() const { CHECK(cudaStreamSynchronize(Handle)); }

private:
  cudaStream_t Handle;
};

} // namespace xfer

#endif
