// RUN: %check xfer-wrong-space
#include <cuda_runtime.h>

__global__ void fill(float *out) { out[threadIdx.x] = 1; }
__global__ void compare(const float *a, const float *b, bool *same) { *same = a == b; }

float hostReads() {
  float *dev;
  cudaMalloc(&dev, 4096);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: the host reads device memory
  return dev[3];
  // CHECK: :[[#@LINE-3]]:[[#]]: note: the buffer
}

void kernelWrites() {
  float *host = (float *)malloc(4096);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: the kernel 'fill' writes pageable host memory
  fill<<<1, 32>>>(host);
}

float bothSides(bool *same) {
  float *managed, *pinned, *dev;
  cudaMallocManaged(&managed, 4096);
  cudaMallocHost(&pinned, 4096);
  cudaMalloc(&dev, 4096);
  fill<<<1, 32>>>(managed);
  fill<<<1, 32>>>(pinned);
  fill<<<1, 32>>>(&dev[3]);
  float local;
  compare<<<1, 1>>>(&local, dev, same);
  cudaDeviceSynchronize();
  return managed[0] + pinned[0];
}
