// RUN: %check xfer-stream-dropped
#include <cuda_runtime.h>

__global__ void scale(float *data);

void launch(float *data, cudaStream_t stream) {
  scale<<<1, 32, 0, stream>>>(data);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: 'launch' is given a stream, but this puts 'scale' on the default stream
  scale<<<1, 32>>>(data);
  // CHECK: :[[#@LINE-4]]:[[#]]: note: the stream is given here
}

static void clear(float *data, cudaStream_t stream = nullptr) {
  cudaMemsetAsync(data, 0, 4096, stream);
}

void defaultArgument(float *data, cudaStream_t stream) {
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: 'defaultArgument' is given a stream
  clear(data);
  scale<<<1, 32, 0, stream>>>(data);
}

void passedOn(float *data, cudaStream_t stream) {
  clear(data, stream);
  scale<<<1, 32, 0, stream>>>(data);
}

void waitsOnBothSides(float *data, cudaStream_t stream) {
  cudaStreamSynchronize(stream);
  scale<<<1, 32>>>(data);
  cudaDeviceSynchronize();
}

void releaseWaits(float *data, float *old, cudaStream_t stream) {
  cudaStreamSynchronize(stream);
  scale<<<1, 32>>>(data);
  cudaFree(old);
}

void knownToBeNull(float *data, cudaStream_t stream) {
  if (stream)
    scale<<<1, 32, 0, stream>>>(data);
  else
    scale<<<1, 32>>>(data);
}
