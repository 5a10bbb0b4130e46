// REQUIRES: rmm
// RUN: %check xfer-* -isystem %tools/rmm/include
#include <rmm/device_uvector.hpp>
#include <vector>

float sum(const rmm::device_uvector<float> &values,
          rmm::cuda_stream_view lane) {
  float total = 0;
  for (size_t i = 0; i < values.size(); ++i)
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: {{.*}}[xfer-small-copies-in-loop]
    total += values.element(i, lane);
  return total;
}

void upload(std::vector<char> &bytes, int steps, rmm::cuda_stream_view lane) {
  for (int step = 0; step < steps; ++step) {
    rmm::device_uvector<float> pooled(1 << 20, lane);
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: {{.*}}[xfer-async-pageable]
    rmm::device_buffer there(bytes.data(), bytes.size(), lane);
  }
}
