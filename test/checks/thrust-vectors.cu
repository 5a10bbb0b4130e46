// RUN: %check xfer-*
// With another back end, the device is the host, and nothing here is a fault.
// RUN: xfer-tidy --checks=xfer-* %s -- -DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/reduce.h>

void conversionsAreWorkOfTheHost(size_t n) {
  thrust::device_vector<double> wide(n), other(n);
  thrust::host_vector<float> narrowed = wide;
  thrust::device_vector<float> narrow = narrowed;
  thrust::host_vector<double> same = wide;
  thrust::copy(same.begin(), same.end(), narrow.begin());
  same = wide;
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: {{.*}} [xfer-host-staged-copy]
  other = same;
}

void shrinking(int n) {
  thrust::device_vector<float> kept, dropped;
  for (int i = 0; i < n; ++i) {
    kept.resize(1 << 20);
    kept.shrink_to_fit();
    kept.clear();
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: each iteration allocates and frees device memory
    dropped.resize(1 << 20);
    dropped.clear();
    dropped.shrink_to_fit();
  }
}

float oneAtATime(const float *host, int n) {
  thrust::device_vector<float> dev;
  dev.push_back(0);
  for (int i = 0; i < n; ++i)
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: each iteration copies only 4 bytes
    dev.push_back(host[i]);
  return dev[0] + thrust::reduce(dev.begin(), dev.end());
}
