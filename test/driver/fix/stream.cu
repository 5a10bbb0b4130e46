// REQUIRES: nvcc
// RUN: sh %S/Inputs/fixes.sh %s %t --unsafe-fixes
#include "check.h"

// CHECK-LABEL: void launch({{.*}}
// CHECK-NEXT:    work<<<1, 1, 0, Stream>>>(Data);
void launch(float *Data, cudaStream_t Stream) {
  work<<<1, 1>>>(Data);
}

// CHECK-LABEL: void fill({{.*}}
// CHECK-NEXT:    TRY(cudaMemsetAsync(Data, 0, Bytes, Stream));
void fill(float *Data, cudaStream_t Stream) {
  TRY(cudaMemset(Data, 0, Bytes));
  work<<<1, 1, 0, Stream>>>(Data);
}

// CHECK-LABEL: void copy({{.*}}
// CHECK-NEXT:    TRY(cudaMemcpyAsync(To, From, Bytes, cudaMemcpyDeviceToDevice, Stream));
void copy(float *To, const float *From, cudaStream_t Stream) {
  TRY(cudaMemcpyAsync(To, From, Bytes, cudaMemcpyDeviceToDevice, 0));
}
