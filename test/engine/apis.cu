// What the checks make of the less common rows of the API table.
// RUN: %exits 1 xfer-tidy --checks=xfer-* %s -- > %t
// RUN: FileCheck %s --implicit-check-not=warning: < %t
#include <cuda.h>
#include <cuda_runtime.h>
#include <stdlib.h>

// The libraries come apart from the toolkit.
extern "C" {
enum Status { Success };
typedef int cufftHandle;
Status cufftPlan1d(cufftHandle *plan, int length, int type, int batch);
Status cufftSetStream(cufftHandle plan, cudaStream_t stream);
Status cufftExecC2C(cufftHandle plan, float2 *in, float2 *out, int direction);
Status cufftDestroy(cufftHandle plan);
typedef struct cudnnContext *cudnnHandle_t;
Status cudnnCreate(cudnnHandle_t *handle);
Status cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream);
Status cudnnGetStream(cudnnHandle_t handle, cudaStream_t *stream);
Status cudnnDestroy(cudnnHandle_t handle);
}

constexpr size_t Size = 1 << 24;

void planInLoop(float2 *data, cudaStream_t stream) {
  for (int i = 0; i < 100; ++i) {
    cufftHandle plan;
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: {{.*}} [xfer-alloc-in-loop]
    cufftPlan1d(&plan, 1024, 0, 1);
    cufftSetStream(plan, stream);
    cufftExecC2C(plan, data, data, 1);
    cufftDestroy(plan);
  }
}

void planOnce(cufftHandle plan, float2 *data) {
  for (int i = 0; i < 100; ++i) {
    if (i == 0)
      cufftPlan1d(&plan, 1024, 0, 1);
    cufftSetStream(plan, cudaStreamPerThread);
    cufftExecC2C(plan, data, data, 1);
  }
  cufftDestroy(plan);
}

/// A download on a stream of its own, and another stream.
struct Download {
  Download(int *device) {
    cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
    cudaMallocHost(&host, Size);
    cudaMemcpyAsync(host, device, Size, cudaMemcpyDeviceToHost, own);
  }
  cudaStream_t own, other;
  int *host;
};

int streamOfHandle(int *device) {
  cudnnHandle_t handle;
  cudnnCreate(&handle);
  Download d(device);
  cudaStream_t stream;
  cudnnSetStream(handle, d.other);
  cudnnGetStream(handle, &stream);
  cudaStreamSynchronize(stream);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: {{.*}} [xfer-use-in-flight]
  int early = d.host[0];
  cudnnDestroy(handle);
  return early;
}

int waitsForValue(int *device, CUdeviceptr flag) {
  Download d(device);
  cuStreamWriteValue32(d.own, flag, 1, 0);
  cuStreamWaitValue32(d.other, flag, 1, 0);
  cudaStreamSynchronize(d.other);
  return d.host[0];
}

int waitsForSemaphore(int *device, cudaExternalSemaphore_t semaphore) {
  Download d(device);
  cudaExternalSemaphoreSignalParams signal{};
  cudaExternalSemaphoreWaitParams wait{};
  cudaSignalExternalSemaphoresAsync(&semaphore, &signal, 1, d.own);
  cudaWaitExternalSemaphoresAsync(&semaphore, &wait, 1, d.other);
  cudaStreamSynchronize(d.other);
  return d.host[0];
}

int onlyTheStreamWaitsForValue(int *device, CUdeviceptr flag) {
  Download d(device);
  cuStreamWaitValue32(d.other, flag, 1, 0);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: {{.*}} [xfer-use-in-flight]
  return d.host[0];
}

void questionsAreNoWork(cudaStream_t *streams, unsigned *flags) {
  for (int i = 0; i < 100; ++i) {
    cudaStreamGetFlags(streams[i], &flags[i]);
    cudaDeviceSynchronize();
  }
}

void fillsAreWork(cudaStream_t *streams, cudaPitchedPtr *volumes) {
  for (int i = 0; i < 100; ++i) {
    cudaMemset3DAsync(volumes[i], 0, make_cudaExtent(64, 64, 64), streams[i]);
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: {{.*}} [xfer-sync-in-pipeline]
    cudaDeviceSynchronize();
  }
}

void nodeInWrongDirection(cudaGraphExec_t graph, cudaGraphNode_t node) {
  void *host = malloc(Size), *device;
  cudaMalloc(&device, Size);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: {{.*}} [xfer-wrong-direction]
  cudaGraphExecMemcpyNodeSetParams1D(graph, node, host, device, Size,
                                     cudaMemcpyHostToDevice);
}

void nodesAreNoCopiesYet(cudaGraphExec_t graph, cudaGraphNode_t *nodes,
                         int *device, int *host) {
  for (int i = 0; i < 100; ++i)
    cudaGraphExecMemcpyNodeSetParams1D(graph, nodes[i], device + i, host + i, 4,
                                       cudaMemcpyHostToDevice);
}

void nodeRunsAtEachLaunch(cudaGraphExec_t graph, cudaGraphNode_t node,
                          void *device) {
  void *host;
  cudaMallocHost(&host, Size);
  cudaMemcpy3DParms copy{};
  copy.srcPtr = make_cudaPitchedPtr(host, Size, Size, 1);
  copy.dstPtr = make_cudaPitchedPtr(device, Size, Size, 1);
  copy.extent = make_cudaExtent(Size, 1, 1);
  copy.kind = cudaMemcpyHostToDevice;
  cudaGraphExecMemcpyNodeSetParams(graph, node, &copy);
  for (int i = 0; i < 100; ++i)
    cudaGraphLaunch(graph, 0);
  cudaFreeHost(host);
}
