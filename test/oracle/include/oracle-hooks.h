// What a program calls in the model besides the CUDA runtime.

#ifndef XFER_TEST_ORACLE_INCLUDE_ORACLE_HOOKS_H
#define XFER_TEST_ORACLE_INCLUDE_ORACLE_HOOKS_H

#include <cuda_runtime_api.h>

namespace oracle {

/// What stands between `<<<` and `>>>`.
struct LaunchShape {
  dim3 Grid, Block;
  cudaStream_t Stream;

  LaunchShape(dim3 Grid, dim3 Block, size_t = 0, cudaStream_t Stream = nullptr)
      : Grid(Grid), Block(Block), Stream(Stream) {}
};

extern uint3 ThreadIndex, BlockIndex;
extern dim3 BlockSize, GridSize;

/// Queues a call of `Run` for each thread, on a copy of the arguments.
void launchKernel(const LaunchShape &Shape, void (*Run)(const void *),
                  const void *Arguments, size_t Bytes);

/// Lives for as long as a function that has a stream for a parameter.
struct GivenStream {
  explicit GivenStream(cudaStream_t Handle);
  GivenStream(const GivenStream &) = delete;
  ~GivenStream();
};

} // namespace oracle

#endif
