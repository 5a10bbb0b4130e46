// REQUIRES: kokkos
// RUN: %check xfer-* -I/usr/include/trilinos
#include <Kokkos_Core.hpp>

// Debian builds Kokkos for the CPU, so the spaces of CUDA are declared here.
namespace Kokkos {
struct CudaSpace : HostSpace {
  using memory_space = CudaSpace;
};
struct CudaHostPinnedSpace : HostSpace {
  using memory_space = CudaHostPinnedSpace;
};
} // namespace Kokkos

using There = Kokkos::View<float *, Kokkos::CudaSpace>;
using Here = Kokkos::View<float *, Kokkos::HostSpace>;
using Pinned = Kokkos::View<float *, Kokkos::CudaHostPinnedSpace>;
using Lane = Kokkos::DefaultExecutionSpace;
void update(float *values);

void scratchEachStep(int steps, int size, There &kept) {
  for (int step = 0; step < steps; ++step) {
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: {{.*}}[xfer-alloc-in-loop]
    There scratch("scratch", size);
    There view(kept.data(), size), alias = kept;
    Kokkos::parallel_for(size, [=](int i) { scratch(i) = view(i) + alias(i); });
  }
}

void upload(int steps, int size, Lane lane) {
  There there("there", size);
  Here here("here", size);
  Pinned pinned("pinned", size);
  for (int step = 0; step < steps; ++step) {
    update(here.data());
    update(pinned.data());
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: {{.*}}[xfer-async-pageable]
    Kokkos::deep_copy(lane, there, here);
    // CHECK: as a view in Kokkos::CudaHostPinnedSpace
    Kokkos::deep_copy(lane, there, pinned);
    lane.fence();
  }
}

float readEarly(There there, Lane lane) {
  Pinned here("here", 8);
  Kokkos::deep_copy(there, here);
  here(0) = 1;
  Kokkos::deep_copy(lane, here, there);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: {{.*}}[xfer-use-in-flight]
  float early = here(0);
  Kokkos::fence();
  return early + here(1);
}
