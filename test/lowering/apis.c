// RUN: xfer-tidy --dump-ir %s -- -DCUDA_API_PER_THREAD_DEFAULT_STREAM | FileCheck %s
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>

// The endings that macros add to a name are taken off again.
// CHECK-LABEL: function rows(pointer %0)
// CHECK: [[P:%[0-9]+]] = allocate.device 64, 0 "cuMemAlloc"
// CHECK-NEXT: store.pointer $1:dev, 8, [[P]]
// CHECK: [[Q:%[0-9]+]] = allocate.malloc.zeroes 64, 0 "calloc"
// CHECK: copy.pointer.async.bare %[[#]], [[Q]], 64, 1, %[[#]] "cuMemcpyHtoDAsync"
// CHECK: wait %[[#]] "cudaStreamSynchronize"
void rows(CUstream stream) {
  CUdeviceptr dev;
  cuMemAlloc(&dev, 64);
  cuMemcpyHtoDAsync(dev, calloc(8, 8), 64, stream);
  cudaStreamSynchronize(stream);
}

// A function of the user's is not the C library's because it has that name.
// CHECK-LABEL: function ownName(pointer %0)
// CHECK: call @send
void send(void *data);
void ownName(void *data) { send(data); }

// CHECK-LABEL: function copyStruct(pointer %0, pointer %1)
// CHECK: field.pointer %[[#]], 8 "Image::pixels"
struct Image {
  long width;
  char *pixels;
};
void copyStruct(struct Image *to, struct Image *from) { *to = *from; }
