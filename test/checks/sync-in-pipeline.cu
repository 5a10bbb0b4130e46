// RUN: %check xfer-sync-in-pipeline
#include <cuda.h>
#include <cuda_runtime.h>
#include <utility>

__global__ void kernel(void *data);

struct Lanes {
  cudaStream_t streams[4];
  explicit Lanes(unsigned flags = 0) {
    for (cudaStream_t &s : streams)
      cudaStreamCreateWithFlags(&s, flags);
  }
};

void deviceWait(char *dev, int n) {
  Lanes lanes;
  for (int i = 0; i < n; ++i) {
    kernel<<<1, 1, 0, lanes.streams[i % 4]>>>(dev);
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: this waits for the whole device in each iteration{{.*}} [xfer-sync-in-pipeline]
    cudaDeviceSynchronize();
    // CHECK: note: this work goes to another stream each time
  }
}

void blockingCopy(char *dev, char *host, int n) {
  Lanes lanes;
  for (int i = 0; i < n; ++i) {
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: this copy blocks the host
    cudaMemcpy(dev, host, n, cudaMemcpyHostToDevice);
    kernel<<<1, 1, 0, lanes.streams[i % 4]>>>(dev);
  }
}

void legacyStream(char *dev, char *host, int n) {
  Lanes blocking, free(cudaStreamNonBlocking);
  for (int i = 0; i < n; ++i) {
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: this copy on the legacy default stream
    cudaMemcpyAsync(dev, host, n, cudaMemcpyHostToDevice);
    kernel<<<1, 1, 0, blocking.streams[i & 3]>>>(dev);
  }
  for (int i = 0; i < n; ++i) {
    cudaMemcpyAsync(dev, host, n, cudaMemcpyHostToDevice);
    kernel<<<1, 1, 0, free.streams[i & 3]>>>(dev);
  }
}

void waitsThatKeepTheOverlap(char *dev, int n) {
  Lanes lanes;
  for (int step = 0; step < n; ++step) {
    for (cudaStream_t s : lanes.streams)
      kernel<<<1, 1, 0, s>>>(dev);
    cudaDeviceSynchronize();
  }
  for (int i = 0; i < n; ++i) {
    cudaStreamSynchronize(lanes.streams[i % 4]);
    kernel<<<1, 1, 0, lanes.streams[i % 4]>>>(dev);
    if (i % 64 == 63)
      cudaDeviceSynchronize();
  }
}

void oneStream(char *dev, int n) {
  Lanes lanes;
  for (int i = 0; i < n; ++i) {
    kernel<<<1, 1, 0, lanes.streams[0]>>>(dev);
    cudaDeviceSynchronize();
  }
}

void streamsMadeOnTheWay(char *dev, int n) {
  cudaStream_t kept[8], single;
  for (int i = 0; i < n; ++i) {
    cudaStreamCreate(&kept[i]);
    kernel<<<1, 1, 0, kept[i]>>>(dev);
    // CHECK: :[[#@LINE+1]]:[[#]]: warning:
    cudaDeviceSynchronize();
  }
  for (int i = 0; i < n; ++i) {
    cudaStreamCreate(&single);
    kernel<<<1, 1, 0, single>>>(dev);
    cudaDeviceSynchronize();
    cudaStreamDestroy(single);
  }
}

struct Slot {
  cudaStream_t stream;
  void *data;
};
void swappedSlots(int n) {
  Slot slots[2], *now = &slots[0], *next = &slots[1];
  for (Slot &slot : slots)
    cudaStreamCreate(&slot.stream);
  for (int i = 0; i < n; ++i) {
    void *arguments[] = {&now->data};
    cudaLaunchKernel(kernel, 1, 1, arguments, 0, now->stream);
    // CHECK: :[[#@LINE+1]]:[[#]]: warning:
    cudaDeviceSynchronize();
    std::swap(now, next);
  }
}

void inTheLastIteration(char *dev, char *host, size_t total) {
  Lanes lanes;
  for (size_t i = 0, done = 0; done < total; ++i) {
    size_t part = total - done < 4096 ? total - done : 4096;
    kernel<<<1, 1, 0, lanes.streams[i % 4]>>>(dev + done);
    done += part;
    if (done == total)
      cudaDeviceSynchronize();
    if (done >= total)
      cudaMemcpy(host, dev, total, cudaMemcpyDeviceToHost);
    if (done < total)
      // CHECK: :[[#@LINE+1]]:[[#]]: warning:
      cudaDeviceSynchronize();
  }
}

void aReleasedContextDoesNotWait(void *dev, int n) {
  Lanes lanes;
  for (int i = 0; i < n; ++i) {
    CUcontext context;
    cuDevicePrimaryCtxRetain(&context, 0);
    kernel<<<1, 1, 0, lanes.streams[i % 4]>>>(dev);
    cuDevicePrimaryCtxRelease(0);
  }
}
