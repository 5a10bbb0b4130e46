// A stand-in for RMM, with the functions that have rows in the API table.
#include <cuda_runtime.h>

namespace rmm {
struct cuda_stream_view {
  void synchronize() const {}
  void synchronize_no_throw() const {}
};
struct cuda_stream {
  void synchronize() const {}
  void synchronize_no_throw() const {}
};

namespace mr {
struct device_memory_resource {
  void *allocate(size_t) { return nullptr; }
  void *allocate_async(size_t) { return nullptr; }
  void *allocate_sync(size_t) { return nullptr; }
  void deallocate(void *) {}
  void deallocate_async(void *) {}
  void deallocate_sync(void *) {}
};
struct pinned_memory_resource {
  void *do_allocate(size_t, size_t) { return nullptr; }
  void do_deallocate(void *, size_t, size_t) {}
};
template <typename T> struct thrust_allocator {
  using value_type = T;
  T *allocate(size_t);
  void deallocate(T *, size_t);
};
} // namespace mr

inline void prefetch() { cudaDeviceSynchronize(); }
} // namespace rmm
