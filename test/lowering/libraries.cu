// A library's rows and model apply however its headers are reached.
// RUN: xfer-tidy --dump-ir %s -- -I%S/Inputs > %t.user
// RUN: xfer-tidy --dump-ir %s -- -isystem %S/Inputs > %t.system
// RUN: FileCheck %s < %t.user
// RUN: FileCheck %s < %t.system

// Only through -I is a Readable library lowered from its source.
// RUN: grep 'function rmm::prefetch' %t.user
// RUN: not grep 'function rmm::prefetch' %t.system

#include <rmm/stand-in.hpp>
#include <thrust/device_vector.h>
#include <thrust/sort.h>
#include <vector>

// What a source file adds to an Opaque library's namespace is the user's.
// RUN: grep 'function cub::' %t.user | count 1
namespace cub {
void reduce() { cudaDeviceSynchronize(); }
} // namespace cub

// CHECK-LABEL: function pool(
// CHECK: allocate.pool {{.*}}resource::allocate"
// CHECK-NEXT: allocate.pool {{.*}}resource::allocate_async"
// CHECK-NEXT: allocate.pool {{.*}}resource::allocate_sync"
// CHECK-NOT: call
// CHECK: return
void pool(rmm::mr::device_memory_resource &r) {
  r.deallocate(r.allocate(8));
  r.deallocate_async(r.allocate_async(8));
  r.deallocate_sync(r.allocate_sync(8));
}

// CHECK-LABEL: function pinned(
// CHECK: [[P:%[0-9]+]] = allocate.pinned 64,
// CHECK-NEXT: release.pinned [[P]]
void pinned(rmm::mr::pinned_memory_resource &r) { r.do_deallocate(r.do_allocate(64, 8), 64, 8); }

// CHECK-LABEL: function streams(
// CHECK-COUNT-4: wait %[[#]] "rmm::cuda_stream
void streams(rmm::cuda_stream &stream, rmm::cuda_stream_view &view) {
  stream.synchronize();
  stream.synchronize_no_throw();
  view.synchronize();
  view.synchronize_no_throw();
}

// One library's container takes another's allocator.
// CHECK-LABEL: function mixed(
// CHECK: allocate.pool.writes 32 "std::vector"
void mixed() { std::vector<int, rmm::mr::thrust_allocator<int>> v(8); }

// CHECK-LABEL: function scratch(
// CHECK: allocate.device.writes 32 "thrust::device_vector"
// CHECK: [[S:%[0-9]+]] = allocate.device.scratch ? "thrust::sort"
// CHECK: release.device.scratch [[S]] "thrust::sort"
void scratch() {
  thrust::device_vector<int> v(8);
  thrust::sort(v.begin(), v.end());
}
