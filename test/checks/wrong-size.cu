// RUN: %check xfer-wrong-size
#include <cuda_runtime.h>

void elementsForBytes(const float *host, size_t n) {
  float *dev;
  cudaMalloc(&dev, n * sizeof(float));
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: 'cudaMemcpy' is given a count of elements where bytes are due{{.*}}(by a factor of 4)
  cudaMemcpy(dev, host, n, cudaMemcpyHostToDevice);
  // CHECK: :[[#@LINE-3]]:[[#]]: note: its destination
}

void scaledTwice(size_t n) {
  float *dev;
  size_t bytes = n * sizeof(float);
  cudaMalloc(&dev, bytes);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: 'cudaMemset' passes the end of its destination
  cudaMemset(dev, 0, bytes * sizeof(float));
}

void smallSource(double *dev) {
  float value = 1;
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: 'cudaMemcpy' passes the end of its source (8 bytes against 4)
  cudaMemcpy(dev, &value, sizeof(double), cudaMemcpyHostToDevice);
}

void pitchInElements(float *dev, size_t pitch, const float *host) {
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: the width of 'cudaMemcpy2D' exceeds the pitch of its source
  cudaMemcpy2D(dev, pitch, host, 640, 640 * sizeof(float), 480, cudaMemcpyHostToDevice);
}

void parts(const float *host, size_t n, size_t other) {
  float *dev;
  cudaMalloc(&dev, 4 * n * sizeof(float));
  cudaMemcpy(dev, host, n * sizeof(float), cudaMemcpyHostToDevice);
  cudaMemcpy(dev + n, host, n * sizeof(float), cudaMemcpyHostToDevice);
  cudaMemset(dev, 0, other);
}
