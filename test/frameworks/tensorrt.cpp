// RUN: %check xfer-*
#include <cuda_runtime.h>

// Neither Debian nor conda-forge has TensorRT's headers.
namespace nvinfer1 {
struct IExecutionContext {
  bool enqueueV2(void *const *bindings, cudaStream_t stream, cudaEvent_t *read);
  bool enqueueV3(cudaStream_t stream);
};
} // namespace nvinfer1

float infer(nvinfer1::IExecutionContext &context, void **bindings,
            cudaStream_t lane) {
  float *here;
  cudaMallocHost(&here, 64);
  cudaMemcpyAsync(here, bindings[1], 64, cudaMemcpyDeviceToHost, lane);
  context.enqueueV2(bindings, lane, nullptr);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: {{.*}}[xfer-use-in-flight]
  return here[0];
}

void dropsStream(nvinfer1::IExecutionContext &context, cudaStream_t lane) {
  context.enqueueV3(lane);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: {{.*}}[xfer-stream-dropped]
  context.enqueueV3(nullptr);
}
