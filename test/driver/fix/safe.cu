// REQUIRES: nvcc
// RUN: sh %S/Inputs/fixes.sh %s %t
#include "check.h"
#include <cuda.h>

__device__ float Table[N];

// CHECK-LABEL: void blocking({{.*}}
void blocking(float *Device, CUdeviceptr Address) {
  static float Host[N];
  // CHECK: cudaMemcpyToSymbol(Table, Host, Bytes);
  cudaMemcpyToSymbolAsync(Table, Host, Bytes);
  cudaDeviceSynchronize();
  // CHECK: cuMemcpyDtoH(Host, Address, Bytes);
  cuMemcpyDtoHAsync(Host, Address, Bytes, nullptr);
  cuCtxSynchronize();
}

// The whole program is seen to have no other stream.
// CHECK-LABEL: int main() {
int main() {
  static float Host[N];
  float *Device;
  TRY(cudaMalloc(&Device, Bytes));
  cudaStream_t Stream;
  TRY(cudaStreamCreate(&Stream));
  // CHECK:      TRY(cudaMemcpy(Device, Host, Bytes, Up));
  // CHECK-NEXT: TRY(cudaStreamSynchronize(Stream));
  TRY(cudaMemcpyAsync(Device, Host, Bytes, Up,
                      Stream));
  TRY(cudaStreamSynchronize(Stream));
}

// CHECK-LABEL: void kinds() {
void kinds() {
  static float Host[N];
  float *Device, *Other;
  TRY(cudaMalloc(&Device, Bytes));
  TRY(cudaMalloc(&Other, Bytes));
  // CHECK: TRY(cudaMemcpy(Host, Device, Bytes, cudaMemcpyDeviceToHost));
  TRY(cudaMemcpy(Host, Device, Bytes, cudaMemcpyHostToDevice));
  // CHECK: cudaMemcpy2D(Other, 8, Device, 8, 8, 8, cudaMemcpyDeviceToDevice);
  cudaMemcpy2D(Other, 8, Device, 8, 8, 8, cudaMemcpyDeviceToHost);
}

// CHECK-LABEL: void releases() {
void releases() {
  float *Pinned, *Device, *Managed;
  TRY(cudaMallocHost(&Pinned, Bytes));
  TRY(cudaMalloc(&Device, Bytes));
  TRY(cudaMallocManaged(&Managed, Bytes));
  void *Plain = malloc(Bytes), *Locked;
  float *Array = new float[N];
  cuMemAllocHost(&Locked, Bytes);
  // CHECK:      cudaError_t Result = cudaFreeHost(Pinned);
  // CHECK-NEXT: TRY(cudaFree(Device));
  // CHECK-NEXT: TRY(cudaFree(Managed));
  // CHECK-NEXT: free(Plain);
  // CHECK-NEXT: delete[] Array;
  // CHECK-NEXT: cuMemFreeHost(Locked);
  cudaError_t Result = cudaFree(Pinned);
  free(Device);
  delete[] Managed;
  TRY(cudaFreeHost(Plain));
  cudaFree((void *)Array);
  free(Locked);
  (void)Result;
}
