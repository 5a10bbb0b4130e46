// RUN: %check xfer-small-copies-in-loop
#include <cuda_runtime.h>

constexpr auto Up = cudaMemcpyHostToDevice, Down = cudaMemcpyDeviceToHost;
__global__ void kernel(void *data);
void step(float *dev);

void elementByElement(float *dev, const float *host) {
  for (int i = 0; i < 1024; ++i)
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: each iteration copies only 4 bytes{{.*}} [xfer-small-copies-in-loop]
    cudaMemcpy(dev + i, host + i, sizeof(float), Up);
  // CHECK: note: this loop repeats it 1024 times
}

void aCursor(char *dev, const char *host, const char *end) {
  for (; host < end; host += 4096, dev += 4096)
    // CHECK: :[[#@LINE+1]]:[[#]]: warning:
    cudaMemcpyAsync(dev, host, 4096, Up);
}

static float fetch(const float *dev) {
  float value;
  cudaMemcpy(&value, dev, sizeof value, Down);
  return value;
}

float throughAWrapper(const float *dev, int n) {
  float sum = fetch(dev);
  for (int i = 0; i < n; ++i)
    // CHECK: :[[#@LINE+1]]:[[#]]: warning:
    sum += fetch(dev + i);
  // CHECK: note: 'cudaMemcpy' is used here
  return sum;
}

void convergence(float *error) {
  while (fetch(error) > 0.1f)
    ;
}

void workInBetween(float *dev, float *host, int n) {
  for (int i = 0; i < n; ++i) {
    kernel<<<1, 1>>>(dev);
    cudaMemcpy(host + i, dev, sizeof(float), Down);
  }
  for (int i = 0; i < n; ++i) {
    step(dev);
    cudaMemcpy(host + i, dev, sizeof(float), Down);
  }
}

void onePerDevice(float **dev, float *host, int count) {
  for (int i = 0; i < count; ++i) {
    cudaSetDevice(i);
    cudaMemcpy(host + i, dev[i], sizeof(float), Down);
  }
}

void fewOrLarge(char *dev, char *host, int n, size_t unknown) {
  for (int i = 0; i < 15; ++i)
    cudaMemcpy(dev + i, host + i, 1, Up);
  for (int i = 0; i < n; ++i) {
    cudaMemcpy(dev + i * 4097, host, 4097, Up);
    cudaMemcpy(dev + i * unknown, host, unknown, Up);
  }
}

static void inChunks(const char *host, size_t total) {
  char *dev;
  cudaMalloc(&dev, total);
  for (size_t rest = total, n; rest > 0; rest -= n, dev += n, host += n)
    cudaMemcpy(dev, host, n = rest < 1024 ? rest : 1024, Up);
}

void chunks(const char *host) {
  inChunks(host, 4100);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: each iteration copies only 1 KiB
  inChunks(host, 1 << 20);
}

__constant__ float table[256];
void anOffsetIntoASymbol(float value) {
  for (int i = 0; i < 256; ++i)
    // CHECK: :[[#@LINE+1]]:[[#]]: warning:
    cudaMemcpyToSymbol(table, &value, sizeof value, i * sizeof value);
  for (int i = 0; i < 256; ++i)
    // CHECK: :[[#@LINE+1]]:[[#]]: warning:
    cudaMemcpyFromSymbol(&value, table, sizeof value, i * sizeof value);
}

void fromEachOtherDevice(int devices) {
  char *buffers[64];
  for (int i = 0; i < devices; ++i) {
    cudaSetDevice(i);
    cudaMalloc(&buffers[i], 1024);
  }
  for (int i = 1; i < devices; ++i)
    cudaMemcpyPeer(buffers[0], 0, buffers[i], i, 1024);
}

void rows(float *to, int toStride, const float *from, int fromStride, int width, int height,
          const bool *mask) {
  for (int y = 0; y < height; ++y)
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: each iteration copies one row, at a fixed stride
    cudaMemcpy(to + y * toStride, from + y * fromStride, width * sizeof(float),
               cudaMemcpyHostToDevice);
  // Chunks, wide rows, some of the rows, and rows of a triangle.
  for (int y = 0; y < height; ++y)
    cudaMemcpy(to + y * width, from + y * width, width * sizeof(float), cudaMemcpyHostToDevice);
  for (int y = 0; y < height; ++y)
    cudaMemcpy(to + y * toStride, from + y * fromStride, 1 << 20, cudaMemcpyHostToDevice);
  for (int y = 0; y < height; ++y)
    if (mask[y])
      cudaMemcpy(to + y * toStride, from + y * fromStride, width, cudaMemcpyHostToDevice);
  for (int y = 0; y < height; ++y)
    cudaMemcpy(to + y * y, from + y * fromStride, width, cudaMemcpyHostToDevice);
}

__global__ void count(int *counters);

void scalars(int *counters, int *out, int steps, int which) {
  constexpr auto Down = cudaMemcpyDeviceToHost;
  for (int i = 0; i < steps; ++i) {
    count<<<1, 1>>>(counters);
    // CHECK-COUNT-4: warning: 4 scalars that adjoin on the device are copied one by one
    cudaMemcpy(out + 3, counters + 0, 4, Down);
    cudaMemcpy(out + 2, counters + 1, 4, Down);
    cudaMemcpy(out + 1, counters + 2, 4, Down);
    cudaMemcpy(out + 0, counters + 3, 4, Down);
    count<<<1, 1>>>(counters);
    cudaMemcpy(out + 0, counters + 0, 4, Down);
    cudaMemcpy(out + 1, counters + 1, 4, Down);
    if (which)
      cudaMemcpy(out + 2, counters + 2, 4, Down);
    else
      cudaMemcpy(out + 3, counters + 3, 4, Down);
  }
}
