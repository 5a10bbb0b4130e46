// A stand-in for RMM, with the functions that have a row or a model.
#include <cuda_runtime.h>

namespace rmm {
struct cuda_stream_view {
  cuda_stream_view(cudaStream_t);
  operator cudaStream_t() const;
  void synchronize() const {}
  void synchronize_no_throw() const {}
  cudaStream_t stream;
};
struct cuda_stream {
  cuda_stream();
  ~cuda_stream();
  cudaStream_t value() const;
  cuda_stream_view view() const;
  operator cuda_stream_view() const;
  void synchronize() const {}
  void synchronize_no_throw() const {}
  cudaStream_t *stream;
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
