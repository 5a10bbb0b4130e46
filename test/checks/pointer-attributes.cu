// RUN: %check xfer-async-pageable,xfer-alloc-in-loop,xfer-mismatched-free,xfer-use-in-flight
// Code that asks CUDA what kind of memory a buffer is gets the true answer.
#include "Inputs/buffers.h"
#include <cuda.h>

static cudaMemoryType typeOf(const void *p) {
  cudaPointerAttributes attributes;
  cudaPointerGetAttributes(&attributes, p);
  return attributes.type;
}

void ofTheRuntime() {
  char *p = pageable(), *q = pageable();
  if (typeOf(p) != cudaMemoryTypeDevice)
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: this async copy
    send(p);
  if (typeOf(q) == cudaMemoryTypeUnregistered)
    cudaHostRegister(q, Size, 0);
  send(q);
  if (typeOf(q) != cudaMemoryTypeHost)
    send(p);
}

static void release(void *p) {
  unsigned type;
  if (cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (CUdeviceptr)p))
    free(p);
  else if (type == CU_MEMORYTYPE_HOST)
    cudaFreeHost(p);
  else
    cudaFree(p);
}

void ofTheDriver() {
  void *managed;
  cudaMallocManaged(&managed, Size);
  release(pageable());
  release(pinned());
  release(managed);
  char *p = pageable();
  unsigned isManaged = 0;
  cuPointerGetAttribute(&isManaged, CU_POINTER_ATTRIBUTE_IS_MANAGED, (CUdeviceptr)managed);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: this async copy
  isManaged ? send(p) : (void)cudaFree(p);
}
