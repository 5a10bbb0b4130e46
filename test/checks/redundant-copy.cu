// RUN: %check xfer-redundant-copy
#include <cstdio>
#include <cstring>
#include <cuda_runtime.h>
#include <thread>
#include <vector>

constexpr auto Up = cudaMemcpyHostToDevice, Down = cudaMemcpyDeviceToHost;
constexpr size_t N = 1 << 18, Bytes = N * sizeof(float);

__global__ void reads(const float *in, float *out);
__global__ void unknown(float *data);
__global__ void follows(float *const *table);
__device__ float first(float *data) { return data[0]; }
template <typename T> __global__ void onlyReads(T *in, T *out) {
  T *row = in + blockIdx.x;
  out[0] = row[1] + first(in);
}
__global__ void castsAway(const float *in) { *const_cast<float *>(in) = 1; }
__global__ void writesLater(float *data) {
  float &cell = data[threadIdx.x];
  cell = 1;
}

static float *onDevice() {
  float *data;
  cudaMalloc(&data, Bytes);
  return data;
}

void unchanged(float *out, int steps) {
  std::vector<float> host(N);
  float *a = onDevice(), *b = onDevice();
  for (int i = 0; i < steps; ++i) {
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: this upload of 1 MiB sends what the device already has
    cudaMemcpy(a, host.data(), Bytes, Up);
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: this upload of 1 MiB sends what
    cudaMemcpy(b, host.data(), Bytes, Up);
    reads<<<1, 1>>>(a, out);
    onlyReads<<<1, 1>>>(b, out);
  }
}

void deviceMayChange(int steps) {
  std::vector<float> host(N);
  float *a = onDevice(), *b = onDevice(), *c = onDevice(), *d = onDevice();
  float **table;
  cudaMalloc(&table, sizeof d);
  cudaMemcpy(table, &d, sizeof d, Up);
  for (int i = 0; i < steps; ++i) {
    cudaMemcpy(a, host.data(), Bytes, Up);
    cudaMemcpy(b, host.data(), Bytes, Up);
    cudaMemcpy(c, host.data(), Bytes, Up);
    cudaMemcpy(d, host.data(), Bytes, Up);
    unknown<<<1, 1>>>(a);
    castsAway<<<1, 1>>>(b);
    writesLater<<<1, 1>>>(c);
    follows<<<1, 1>>>(table);
  }
}

void keep(float *);
void advance();
bool isDirty();

// Its summary stands in for it, and must tell of writes of floats.
static void scale(float *data, int depth) {
  data[depth] *= 2;
  if (depth)
    scale(data, depth - 1);
}

void hostMayChange(float *out, int steps) {
  std::vector<float> some(N), kept(N), deep(N), flagged(N), many(N * 8);
  keep(kept.data());
  float *a = onDevice(), *b = onDevice(), *c = onDevice(), *d = onDevice(), *e = onDevice();
  for (int i = 0; i < steps; ++i) {
    cudaMemcpy(a, some.data(), Bytes, Up);
    cudaMemcpy(b, kept.data(), Bytes, Up);
    cudaMemcpy(c, deep.data(), Bytes, Up);
    if (isDirty())
      cudaMemcpy(d, flagged.data(), Bytes, Up);
    cudaMemcpy(e, many.data() + i * N, Bytes, Up);
    reads<<<1, 1>>>(a, out);
    if (i % 7 == 0)
      some[0] = i;
    advance();
    scale(deep.data(), i);
  }
}

void parametersMayAlias(const float *host, float *other, float *out) {
  float *device = onDevice();
  for (int i = 0; i < 100; ++i) {
    cudaMemcpy(device, host, Bytes, Up);
    reads<<<1, 1>>>(device, out);
    other[0] = i;
  }
}

void timesCopies(float *host) {
  float *device = onDevice();
  unknown<<<1, 1>>>(device);
  for (int i = 0; i < 100; ++i)
    cudaMemcpy(device, host, Bytes, Up);
  for (int i = 0; i < 100; ++i)
    cudaMemcpy(host, device, Bytes, Down);
}

void roundTrip(int steps) {
  std::vector<float> host(N);
  float *device = onDevice();
  for (int i = 0; i < steps; ++i) {
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: this upload of 1 MiB sends bytes back to where they came from
    cudaMemcpy(device, host.data(), Bytes, Up);
    unknown<<<1, 1>>>(device);
    // CHECK: :[[#@LINE+1]]:[[#]]: note: they are downloaded here
    cudaMemcpy(host.data(), device, Bytes, Down);
    printf("%f\n", host[0]);
  }
}

void rollsBack(int steps) {
  std::vector<float> host(N);
  float *device = onDevice();
  for (int i = 0; i < steps; ++i) {
    cudaMemcpy(host.data(), device, Bytes, Down);
    unknown<<<1, 1>>>(device);
    cudaMemcpy(device, host.data(), Bytes, Up);
  }
}

float cleared(float *device, int steps) {
  std::vector<float> host(N);
  for (int i = 0; i < steps; ++i) {
    // Only zeros are read.
    memset(host.data(), 0, Bytes);
    cudaMemcpy(device, host.data(), Bytes, Up);
    unknown<<<1, 1>>>(device);
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: this download of 1 MiB is overwritten before anything reads it
    cudaMemcpy(host.data(), device, Bytes, Down);
  }
  return host[0];
}

float isRead(float *device, int steps) {
  std::vector<float> best(N), late(N), all(N * 8);
  float sum = 0;
  for (int i = 0; i < steps; ++i) {
    sum += late[0];
    unknown<<<1, 1>>>(device);
    if (isDirty())
      cudaMemcpy(best.data(), device, Bytes, Down);
    cudaMemcpy(late.data(), device, Bytes, Down);
    cudaMemcpy(all.data() + i * N, device, Bytes, Down);
  }
  return sum + best[0] + all[0];
}

void neverRead(float *device) {
  unknown<<<1, 1>>>(device);
  std::vector<float> peek(N);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: this download of 1 MiB is never read
  cudaMemcpy(peek.data(), device, Bytes, Down);
}

std::vector<float> returned(float *device) {
  unknown<<<1, 1>>>(device);
  std::vector<float> result(N);
  cudaMemcpy(result.data(), device, Bytes, Down);
  return result;
}

void watchedByThread(float *device) {
  std::vector<float> shown(N);
  std::thread viewer([&] { printf("%f\n", shown[0]); });
  for (int i = 0; i < 100; ++i) {
    unknown<<<1, 1>>>(device);
    cudaMemcpy(shown.data(), device, Bytes, Down);
  }
  viewer.join();
}
