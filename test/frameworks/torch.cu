// REQUIRES: libtorch, current-torch
// RUN: %check xfer-* -DC10_CUDA_NO_CMAKE_CONFIGURE_FILE
// RUN: %check xfer-* -DC10_CUDA_NO_CMAKE_CONFIGURE_FILE -std=c++20 -I%tools/torch/include
#include <ATen/ATen.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>

__global__ void count(const int *keys, int *bins);

at::Tensor onDefaultStream(const at::Tensor &keys) {
  TORCH_CHECK(keys.device().is_cuda() && keys.is_contiguous());
  at::Tensor bins = at::zeros_like(keys.contiguous());
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: 'onDefaultStream' is given tensors, but this puts 'count' on the default stream
  count<<<1, 32>>>(keys.data_ptr<int>(), bins.data_ptr<int>());
  // CHECK: use 'at::cuda::getCurrentCUDAStream()' as the stream
  return bins.sum();
}

void onCurrentStream(const at::Tensor &keys, at::Tensor bins) {
  c10::cuda::CUDAGuard device(keys.device());
  auto stream = c10::cuda::getCurrentCUDAStream();
  count<<<1, 32, 0, stream>>>(keys.data_ptr<int>(), bins.data_ptr<int>());
  count<<<1, 32, 0, stream.stream()>>>(nullptr, bins.data_ptr<int>());
}

void underGuard(const at::Tensor &keys) {
  {
    c10::cuda::CUDAStreamGuard guard(c10::cuda::getDefaultCUDAStream());
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: 'underGuard' is given tensors
    count<<<1, 32, 0, c10::cuda::getCurrentCUDAStream()>>>(nullptr, nullptr);
  }
  count<<<1, 32, 0, c10::cuda::getCurrentCUDAStream()>>>(nullptr, nullptr);
}

void uploadPageable(int steps) {
  at::Tensor batch = at::zeros({1024, 1024});
  at::Device gpu(at::kCUDA, 0);
  for (int step = 0; step < steps; ++step)
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: {{.*}}[xfer-async-pageable]
    batch.add_(1).to(gpu, at::kFloat, /*non_blocking=*/true).mul_(step);
  // CHECK: pin the buffer once, with pin_memory()
}

void copyPageable(at::Tensor &there, int steps) {
  at::Tensor batch = at::empty({1 << 20}, at::kInt);
  for (int step = 0; step < steps; ++step)
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: {{.*}}[xfer-async-pageable]
    there.copy_(batch.fill_(step), /*non_blocking=*/true);
}

void uploadPinned(int steps, bool pins) {
  auto options = at::TensorOptions().dtype(at::kFloat).pinned_memory(true);
  at::Tensor first = at::zeros({1 << 20}, options);
  at::Tensor second = at::zeros({1 << 20}).pin_memory();
  at::Tensor third = at::zeros({1 << 20}, options.pinned_memory(pins));
  for (int step = 0; step < steps; ++step) {
    first.to(at::kCUDA, at::kFloat, true).add_(step);
    second.to(at::kCUDA, at::kFloat, true).add_(step);
    third.to(at::kCUDA, at::kFloat, true).add_(step);
  }
}

float sumOnDevice(const at::Tensor &values) {
  TORCH_CHECK(values.is_cuda());
  float total = 0;
  for (long i = 0; i < values.size(0); ++i)
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: {{.*}}[xfer-small-copies-in-loop]
    total += values[i].item<float>();
  return total;
}

float sumAnywhere(const at::Tensor &values) {
  at::Tensor here = values.cpu();
  float total = 0;
  for (long i = 0; i < values.size(0); ++i)
    total += values[i].item<float>() + here[i].item<float>();
  return total;
}

int readEarly(const at::Tensor &lengths) {
  at::Tensor here = lengths.cuda().to(at::kCPU, at::kInt, true);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: {{.*}}[xfer-use-in-flight]
  return here.data_ptr<int>()[0];
}

int readAfterWait(const at::Tensor &lengths) {
  at::Tensor here = lengths.cuda().to(at::kCPU, at::kInt, true);
  c10::cuda::getCurrentCUDAStream().synchronize();
  return here.data_ptr<int>()[0] + lengths.cpu().data_ptr<int>()[0];
}

void cachedScratch(const at::Tensor &keys, int steps) {
  for (int step = 0; step < steps; ++step) {
    at::Tensor bins = at::empty({1 << 20}, at::device(at::kCUDA));
    at::Tensor like = at::empty({1 << 20}, keys.options());
    at::Tensor named = at::empty({1 << 20}, at::device(at::Device("cuda")));
    auto stream = c10::cuda::getCurrentCUDAStream();
    count<<<1, 32, 0, stream>>>(like.data_ptr<int>(), bins.data_ptr<int>());
    count<<<1, 32, 0, stream>>>(named.data_ptr<int>(), bins.data_ptr<int>());
  }
}

namespace at::native {
// CHECK: :[[#@LINE+1]]:[[#]]: warning: 'at::native::own' is given tensors
void own(const Tensor &keys) { count<<<1, 32>>>(nullptr, nullptr); }
} // namespace at::native

// CHECK: :[[#@LINE+4]]:3: warning: this waits for the whole device, though all the work of 'waitsForAll' went to one stream
// CHECK: :[[#@LINE+1]]:[[#]]: note: work on this tensor is ordered by '{{.*}}getCurrentCUDAStream
void waitsForAll(const at::Tensor &keys, int *bins) {
  count<<<1, 1, 0, c10::cuda::getCurrentCUDAStream()>>>(keys.data_ptr<int>(), bins);
  cudaDeviceSynchronize();
}
