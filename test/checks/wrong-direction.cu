// RUN: %check xfer-wrong-direction
#include <cuda.h>
#include <cuda_runtime.h>
#include <vector>

__constant__ float weights[4];
__managed__ float shared[4];

void reversed(size_t n) {
  void *host = malloc(n), *dev;
  cudaMalloc(&dev, n);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: this copy is declared as host to device, but its destination is host memory{{.*}} [xfer-wrong-direction]
  cudaMemcpy(host, dev, n, cudaMemcpyHostToDevice);
  // CHECK: note: {{.*}}pass cudaMemcpyDeviceToHost
  // CHECK: :[[#@LINE+1]]:[[#]]: warning:
  cuMemcpyDtoH(dev, (CUdeviceptr)host, n);
  // CHECK: note: {{.*}}check the order of the pointers
  cudaMemcpy(host, dev, n, cudaMemcpyDefault);
}

void oneSideKnown(void *unknown, size_t n) {
  void *dev;
  cudaMalloc(&dev, n);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: {{.*}} but its source is device memory
  cudaMemcpy(unknown, dev, n, cudaMemcpyHostToDevice);
  cudaMemcpy(unknown, dev, n, cudaMemcpyDeviceToDevice);
}

void reachableFromBothSides(size_t n) {
  void *managed, *mapped, *dev;
  cudaMallocManaged(&managed, n);
  cudaHostAlloc(&mapped, n, cudaHostAllocMapped);
  cudaMalloc(&dev, n);
  cudaMemcpy(dev, managed, n, cudaMemcpyHostToDevice);
  cudaMemcpy(dev, mapped, n, cudaMemcpyDeviceToDevice);
  cudaMemcpy(dev, shared, n, cudaMemcpyHostToDevice);
  cudaMemcpy(shared, dev, n, cudaMemcpyDeviceToDevice);
  cudaMemcpyToSymbol(weights, managed, sizeof weights);
}

void aHostTableOfDevicePointers(int count) {
  std::vector<void *> table(count);
  for (void *&entry : table)
    cudaMalloc(&entry, 64);
  void **dev;
  cudaMalloc(&dev, count * sizeof(void *));
  cudaMemcpy(dev, table.data(), count * sizeof(void *), cudaMemcpyHostToDevice);
}

void chosenByOneFlag(bool onDevice, size_t n) {
  void *from, *to;
  cudaMalloc(&to, n);
  if (onDevice)
    cudaMalloc(&from, n);
  else
    from = malloc(n);
  cudaMemcpy(to, from, n, onDevice ? cudaMemcpyDeviceToDevice : cudaMemcpyHostToDevice);
}

struct Arguments {
  float *values;
};
void oneStructForBothSides(Arguments onHost, size_t n) {
  Arguments onDevice;
  cudaMalloc(&onDevice.values, n);
  cudaMemcpy(onDevice.values, onHost.values, n, cudaMemcpyHostToDevice);
}

struct Column {
  float *values;
  void download(float *host) { cudaMemcpy(host, values, 64, cudaMemcpyDeviceToHost); }
};
void ontoItself(Column &c, float *host) {
  c.download(host);
  // CHECK: :[[#@LINE+1]]:3: warning: this copy is declared as device to host, but its source and its destination are the same buffer
  c.download(c.values);
}

// Managed memory may serve as both sides.
void unified() {
  Column c;
  cudaMallocManaged(&c.values, 64);
  c.download(c.values);
}
