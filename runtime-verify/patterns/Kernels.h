// The kernels that patterns copy with, or keep the GPU busy with.

#ifndef XFER_PATTERNS_KERNELS_H
#define XFER_PATTERNS_KERNELS_H

#include "Status.h"
#include <algorithm>

namespace xfer {

constexpr unsigned BlockThreads = 256;

inline unsigned blocksFor(size_t Bytes) {
  return std::min<size_t>(Bytes / (BlockThreads * sizeof(uint4)) + 1, 1024);
}

__global__ void copyKernel(char *To, const char *From, size_t Bytes) {
  size_t First = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  size_t Threads = size_t(gridDim.x) * blockDim.x;
  bool Aligned = (size_t(To) | size_t(From)) % sizeof(uint4) == 0;
  size_t Wide = Aligned ? Bytes / sizeof(uint4) : 0;
  for (size_t I = First; I < Wide; I += Threads)
    reinterpret_cast<uint4 *>(To)[I] = reinterpret_cast<const uint4 *>(From)[I];
  for (size_t I = Wide * sizeof(uint4) + First; I < Bytes; I += Threads)
    To[I] = From[I];
}

/// Neither side may be pageable.
inline void copyByKernel(char *To, const char *From, size_t Bytes,
                         cudaStream_t On) {
  copyKernel<<<blocksFor(Bytes), BlockThreads, 0, On>>>(To, From, Bytes);
  CHECK(cudaGetLastError());
}

__device__ inline unsigned long long nanoseconds() {
  unsigned long long Now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(Now));
  return Now;
}

__global__ void spinKernel(unsigned long long Nanoseconds) {
  for (auto Start = nanoseconds(); nanoseconds() - Start < Nanoseconds;) {
  }
}

inline void keepBusy(double Seconds, cudaStream_t On) {
  spinKernel<<<1, 1, 0, On>>>(Seconds * 1e9);
  CHECK(cudaGetLastError());
}

} // namespace xfer

#endif
