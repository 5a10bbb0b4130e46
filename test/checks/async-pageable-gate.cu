// RUN: %check xfer-async-pageable

// The host goes on while a stream's host function waits for it.

#include <cstdlib>

static volatile bool opened;

static void CUDART_CB gate(void *) {
  while (!opened) {
  }
}

int main() {
  const size_t size = 1 << 20;
  void *device, *host = calloc(size, 1);
  cudaStream_t held, copies;
  cudaMalloc(&device, size);
  cudaStreamCreate(&held);
  cudaStreamCreate(&copies);
  cudaLaunchHostFunc(held, gate, nullptr);
  // CHECK: :[[#@LINE+1]]:3: warning: this async copy of 1 MiB reads pageable memory
  cudaMemcpyAsync(device, host, size, cudaMemcpyHostToDevice, copies);
  opened = true;
  cudaDeviceSynchronize();
}
