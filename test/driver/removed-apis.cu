// What newer toolkits removed still parses, and an old wait is still a wait.
// RUN: %exits 1 xfer-tidy %s -- | FileCheck %s --implicit-check-not=warning:
texture<float, 1, cudaReadModeElementType> Table;

__global__ void look(float *out) { *out = tex1Dfetch(Table, 0); }

float run(float *there) {
  cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  cudaBindTexture(nullptr, Table, there, 4);
  float *here;
  cudaMallocHost(&here, 4);
  cudaMemcpyAsync(here, there, 4, cudaMemcpyDeviceToHost);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning:
  float early = *here;
  cudaThreadSynchronize();
  cudaUnbindTexture(Table);
  int rate = properties.clockRate;
  return early + *here + rate;
}
