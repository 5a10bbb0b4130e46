// RUN: %check xfer-*
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/host_vector.h>
#include <thrust/sort.h>
#include <thrust/universal_vector.h>

void vectorInALoop(int n) {
  thrust::device_vector<int> kept;
  for (int i = 0; i < n; ++i) {
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: each iteration allocates and frees device memory
    thrust::device_vector<int> fresh(n);
    kept.resize(n);
  }
}

struct Cache {
  using value_type = char;
  char *allocate(std::ptrdiff_t);
  void deallocate(char *, size_t);
};

void scratch(thrust::device_vector<int> &dev, int *raw, int n, Cache &cache) {
  for (int i = 0; i < n; ++i) {
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: each iteration runs 'thrust::sort'
    thrust::sort(dev.begin(), dev.end());
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: each iteration runs 'thrust::sort'
    thrust::sort(thrust::device, raw, raw + n);
    thrust::sort(thrust::cuda::par(cache), raw, raw + n);
    thrust::sort(thrust::host, raw, raw + n);
    thrust::sort(raw, raw + n);
  }
}

void hostVectors(int *dev, int n) {
  thrust::host_vector<int> plain(n);
  thrust::universal_vector<int> managed(n);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: {{.*}} [xfer-async-pageable]
  cudaMemcpyAsync(dev, plain.data(), n * sizeof(int), cudaMemcpyHostToDevice);
  cudaMemcpyAsync(dev, thrust::raw_pointer_cast(managed.data()), n * sizeof(int),
                  cudaMemcpyHostToDevice);
}

void throughTheHost(thrust::device_vector<int> &to, const thrust::device_vector<int> &from) {
  thrust::host_vector<int> host = from;
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: {{.*}} [xfer-host-staged-copy]
  thrust::copy(host.begin(), host.end(), to.begin());
}

int elementByElement(const thrust::device_vector<int> &dev) {
  int sum = 0;
  for (size_t i = 0; i < dev.size(); ++i)
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: each iteration copies only 4 bytes
    sum += dev[i];
  return sum;
}

void assignedThroughTheHost(size_t n) {
  thrust::device_vector<int> from(n), to(n);
  thrust::host_vector<int> host = from;
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: {{.*}} [xfer-host-staged-copy]
  to = host;
}
