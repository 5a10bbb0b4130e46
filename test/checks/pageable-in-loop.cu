// RUN: %check xfer-pageable-in-loop
#include <cuda_runtime.h>
#include <vector>

constexpr auto Up = cudaMemcpyHostToDevice;
constexpr size_t N = 1 << 20, Bytes = N * sizeof(float);

__global__ void learn(float *batch);
__global__ void looks(const float *table);
void fill(float *batch);

void train(float *device, int steps) {
  std::vector<float> batch(N);
  for (int i = 0; i < steps; ++i) {
    fill(batch.data());
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: each iteration makes this copy of 4 MiB from the same pageable buffer
    cudaMemcpy(device, batch.data(), Bytes, Up);
    // CHECK: note: high impact
    learn<<<1, 1>>>(device);
  }
}

void anySize(float *device, size_t n, int steps) {
  std::vector<float> batch(n);
  for (int i = 0; i < steps; ++i) {
    learn<<<1, 1>>>(device);
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: each iteration makes this copy to the same
    cudaMemcpy(batch.data(), device, n * sizeof(float), cudaMemcpyDeviceToHost);
    // CHECK: note: low impact; its size is not known
    fill(batch.data());
  }
}

void silent(float *device, int steps) {
  std::vector<float> small(1024), all(N * 8), sample(N), table(N);
  float *pinned, *constant;
  cudaMallocHost(&pinned, Bytes);
  cudaMalloc(&constant, Bytes);
  for (int i = 0; i < steps; ++i) {
    std::vector<float> fresh(N);
    cudaMemcpy(device, fresh.data(), Bytes, Up);
    cudaMemcpy(device, small.data(), 4096, Up);
    cudaMemcpy(device, all.data() + i * N, Bytes, Up);
    cudaMemcpy(device, pinned, Bytes, Up);
    if (i % 100 == 0)
      cudaMemcpy(device, sample.data(), Bytes, Up);
    learn<<<1, 1>>>(device);
    // xfer-redundant-copy speaks here.
    cudaMemcpy(constant, table.data(), Bytes, Up);
    looks<<<1, 1>>>(constant);
  }
}
