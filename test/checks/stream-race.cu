// RUN: %check xfer-stream-race
#include <cuda_runtime.h>

__device__ void put(float *to, float value) { to[threadIdx.x] = value; }
__global__ void fill(float *out) { put(out, 1); }
__global__ void copy(float *out, float *in) { out[threadIdx.x] = in[threadIdx.x]; }
__global__ void count(float *sum) { atomicAdd(sum, 1); }
__global__ void elsewhere(float *unknown);

struct Lanes {
  cudaStream_t a, b;
  cudaEvent_t done;
  float *x, *y, *z;
  explicit Lanes(unsigned flags = cudaStreamNonBlocking) {
    cudaStreamCreateWithFlags(&a, flags);
    cudaStreamCreateWithFlags(&b, flags);
    cudaEventCreate(&done);
    cudaMalloc(&x, 4096);
    cudaMalloc(&y, 4096);
    cudaMalloc(&z, 4096);
  }
};

void writeThenRead() {
  Lanes l;
  fill<<<1, 32, 0, l.a>>>(l.x);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: {{.*}}'copy' reads a buffer that {{.*}}'fill' on a non-blocking stream writes, and nothing orders the two
  copy<<<1, 32, 0, l.b>>>(l.y, l.x);
  // CHECK: :[[#@LINE-3]]:[[#]]: note: the first operation is queued here
  // CHECK: note: high impact{{.*}}cudaStreamWaitEvent
}

void ordered() {
  Lanes l;
  fill<<<1, 32, 0, l.a>>>(l.x);
  cudaEventRecord(l.done, l.a);
  cudaStreamWaitEvent(l.b, l.done);
  copy<<<1, 32, 0, l.b>>>(l.y, l.x);
}

void neverRecorded() {
  Lanes l;
  fill<<<1, 32, 0, l.a>>>(l.x);
  cudaStreamWaitEvent(l.b, l.done);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning:
  copy<<<1, 32, 0, l.b>>>(l.y, l.x);
  // CHECK: :[[#@LINE-3]]:[[#]]: note: this waits for an event that was never recorded
}

void memsetReturnsEarly() {
  Lanes l;
  cudaMemset(l.x, 0, 4096);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: {{.*}}on the legacy default stream writes
  copy<<<1, 32, 0, l.b>>>(l.y, l.x);
}

void blockingStreamFollowsLegacy() {
  Lanes l(cudaStreamDefault);
  cudaMemset(l.x, 0, 4096);
  copy<<<1, 32, 0, l.b>>>(l.y, l.x);
}

void freedTooEarly() {
  Lanes l;
  fill<<<1, 32, 0, l.a>>>(l.x);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: {{.*}}it can be used after it is freed
  cudaFreeAsync(l.x, l.b);
}

void harmless() {
  Lanes l;
  copy<<<1, 32, 0, l.a>>>(l.y, l.x);
  copy<<<1, 32, 0, l.b>>>(l.z, l.x);
  cudaDeviceSynchronize();
  count<<<1, 32, 0, l.a>>>(l.x);
  count<<<1, 32, 0, l.b>>>(l.x);
  cudaDeviceSynchronize();
  cudaMemsetAsync(l.x, 0, 2048, l.a);
  cudaMemsetAsync(l.x + 512, 0, 2048, l.b);
  cudaDeviceSynchronize();
  elsewhere<<<1, 32, 0, l.a>>>(l.x);
  elsewhere<<<1, 32, 0, l.b>>>(l.x);
}

void ringOfTwo(const float *host, int chunks) {
  Lanes l;
  float *ring[2] = {l.x, l.y};
  for (int i = 0; i < chunks; ++i) {
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: {{.*}}too early
    cudaMemcpyAsync(ring[i % 2], host, 4096, cudaMemcpyHostToDevice, l.a);
    cudaEventRecord(l.done, l.a);
    cudaStreamWaitEvent(l.b, l.done);
    copy<<<1, 32, 0, l.b>>>(l.z, ring[i % 2]);
  }
}
