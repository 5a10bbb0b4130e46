// RUN: %check xfer-use-in-flight,xfer-sync-in-pipeline -isystem %S/../lowering/Inputs
// RUN: %check xfer-use-in-flight,xfer-sync-in-pipeline -I%S/../lowering/Inputs
// The stream classes of libcu++ and RMM wait for their own stream.
#define LIBCUDACXX_ENABLE_EXPERIMENTAL_MEMORY_RESOURCE
#include "Inputs/buffers.h"
#include <cuda/stream_ref>
#include <rmm/stand-in.hpp>

int references() {
  cudaStream_t first, second;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  cuda::stream_ref own{first}, other = second;
  char *p = inFlight(own.get());
  own.wait();
  int sum = p[0];
  p = inFlight(first);
  while (!own.ready())
    ;
  sum += p[0];
  p = inFlight(first);
  other.wait();
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: the host reads this buffer
  return sum + p[0];
}

int owners() {
  rmm::cuda_stream own, other;
  rmm::cuda_stream_view view = own;
  char *p = inFlight(view);
  own.synchronize();
  int sum = p[0];
  p = inFlight(own.value());
  other.view().synchronize();
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: the host reads this buffer
  return sum + p[0];
}

__global__ void kernel();
void aPipeline(const cudaStream_t *streams, int n) {
  for (int i = 0; i < n; ++i) {
    rmm::cuda_stream_view(streams[i % 4]).synchronize();
    kernel<<<1, 1, 0, streams[i % 4]>>>();
  }
}
