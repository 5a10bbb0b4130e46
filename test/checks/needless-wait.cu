// RUN: %check xfer-needless-wait
#include <chrono>
#include <cuda_runtime.h>
#include <thread>
#include <vector>

__global__ void work(float *data);
void elsewhere();

void given(float *data, cudaStream_t stream) {
  work<<<1, 1, 0, stream>>>(data);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: this waits for the whole device, though all the work of 'given' went to the stream
  cudaDeviceSynchronize();
}

void twoStreams(float *data, cudaStream_t stream, cudaStream_t other) {
  work<<<1, 1, 0, stream>>>(data);
  work<<<1, 1, 0, other>>>(data + 1);
  cudaDeviceSynchronize();
}

void unseenWork(float *data, cudaStream_t stream) {
  work<<<1, 1, 0, stream>>>(data);
  elsewhere();
  cudaDeviceSynchronize();
}

void onRequest(float *data, cudaStream_t stream, bool debugging) {
  work<<<1, 1, 0, stream>>>(data);
  if (debugging)
    cudaDeviceSynchronize();
}

cudaError_t findsErrors(float *data, cudaStream_t stream) {
  work<<<1, 1, 0, stream>>>(data);
  cudaDeviceSynchronize();
  return cudaGetLastError();
}

auto takesTime(float *data, cudaStream_t stream) {
  work<<<1, 1, 0, stream>>>(data);
  cudaDeviceSynchronize();
  return std::chrono::steady_clock::now();
}

void crew(float *data) {
  std::vector<std::thread> workers;
  for (int t = 0; t < 8; ++t)
    workers.emplace_back([=] {
      cudaStream_t own;
      cudaStreamCreate(&own);
      work<<<1, 1, 0, own>>>(data + t);
      // CHECK: :[[#@LINE+1]]:[[#]]: warning: this waits for the whole device, and so for the streams of all the other threads
      cudaDeviceSynchronize();
    });
  for (std::thread &each : workers)
    each.join();
}

void oneDeviceEach(float *data) {
  std::vector<std::thread> workers;
  for (int t = 0; t < 8; ++t)
    workers.emplace_back([=] {
      cudaSetDevice(t);
      cudaStream_t own;
      cudaStreamCreate(&own);
      work<<<1, 1, 0, own>>>(data + t);
      cudaDeviceSynchronize();
    });
  for (std::thread &each : workers)
    each.join();
}

void steps(float *data, int count) {
  for (int i = 0; i < count; ++i) {
    work<<<1, 1>>>(data);
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: each iteration waits for the device
    cudaDeviceSynchronize();
    // CHECK: note: low impact
  }
}

float hostTakesPart(int count) {
  float *data, sum = 0;
  cudaMallocManaged(&data, 4);
  for (int i = 0; i < count; ++i) {
    sum += *data;
    work<<<1, 1>>>(data);
    cudaDeviceSynchronize();
  }
  return sum;
}
