// Buffers and copies, for the tests of the language and of its libraries.
#include <cstdlib>
#include <cuda_runtime.h>

constexpr size_t Size = 1 << 20;
static char *pageable() { return (char *)calloc(Size, 1); }
static char *pinned() {
  char *p;
  cudaMallocHost(&p, Size);
  return p;
}
static void send(const void *p) { cudaMemcpyAsync(nullptr, p, Size, cudaMemcpyHostToDevice); }
/// A pinned buffer that a copy is still filling.
static char *inFlight(cudaStream_t s) {
  char *p = pinned();
  cudaMemcpyAsync(p, nullptr, Size, cudaMemcpyDeviceToHost, s);
  return p;
}
static void churn() {
  void *scratch;
  cudaMalloc(&scratch, Size);
  cudaFree(scratch);
}
struct Waiter {
  cudaStream_t stream;
  explicit Waiter(cudaStream_t s) : stream(s) {}
  ~Waiter() { cudaStreamSynchronize(stream); }
};

// With a caller that uses it well, a warning stands on the caller of `send`.
void sendPinned() { send(pinned()); }
