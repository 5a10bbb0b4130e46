// REQUIRES: eigen, mex
// RUN: %check xfer-async-pageable -I/usr/include/eigen3 -I%mex
#include <Eigen/Core>
#include <cuda_runtime.h>
#include <mex.h>

void upload(float *there, const Eigen::MatrixXf &matrix,
            const Eigen::Map<Eigen::MatrixXf> &view, cudaStream_t lane) {
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: {{.*}}[xfer-async-pageable]
  cudaMemcpyAsync(there, matrix.data(), 1 << 22, cudaMemcpyHostToDevice, lane);
  cudaMemcpyAsync(there, view.data(), 1 << 22, cudaMemcpyHostToDevice, lane);
}

void upload(float *there, const mxArray *array, cudaStream_t lane) {
  void *here = mxGetData(array);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: {{.*}}[xfer-async-pageable]
  cudaMemcpyAsync(there, here, 1 << 22, cudaMemcpyHostToDevice, lane);
}

void uploadRegistered(float *there, const mxArray *array, cudaStream_t lane) {
  cudaHostRegister(mxGetData(array), 1 << 22, 0);
  void *here = mxGetData(array);
  cudaMemcpyAsync(there, here, 1 << 22, cudaMemcpyHostToDevice, lane);
  cudaStreamSynchronize(lane);
  cudaHostUnregister(here);
}
