// RUN: %check xfer-forbidden-call
#include <cuda_runtime.h>

__global__ void step(float *data);

void allocates(cudaStream_t stream, cudaGraph_t *graph, float **data) {
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: 'cudaMalloc' allocates during a stream capture
  cudaMalloc(data, 4096);
  // CHECK: :[[#@LINE-3]]:[[#]]: note: the capture begins here
  cudaStreamEndCapture(stream, graph);
}

void waits(cudaStream_t stream, cudaGraph_t *graph, float *data) {
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
  step<<<1, 32, 0, stream>>>(data);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: 'cudaStreamSynchronize' waits during a stream capture
  cudaStreamSynchronize(stream);
  cudaStreamEndCapture(stream, graph);
}

void allowed(cudaStream_t stream, cudaGraph_t *graph, float **data) {
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
  cudaMalloc(data, 4096);
  cudaStreamEndCapture(stream, graph);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMallocAsync(data, 4096, stream);
  cudaStreamCaptureStatus status;
  cudaStreamIsCapturing(stream, &status);
  if (status == cudaStreamCaptureStatusNone)
    cudaStreamSynchronize(stream);
  cudaStreamEndCapture(stream, graph);
  cudaStreamSynchronize(stream);
}

static void release(void *data) {
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: 'cudaFree' is called in a host function
  cudaFree(data);
}

void hostFunction(cudaStream_t stream, float *data) { cudaLaunchHostFunc(stream, release, data); }
