// Unregistering waits, and so does a copy to the host that is declared otherwise.
#include <cstdlib>
void run(size_t bytes) {
  cudaStream_t lane;
  cudaStreamCreateWithFlags(&lane, cudaStreamNonBlocking);
  char *first, *second, *pinned, *other = (char *)calloc(64, 1);
  cudaMalloc(&first, bytes);
  cudaMalloc(&second, bytes);
  cudaMallocHost(&pinned, bytes);
  cudaHostRegister(other, 64, 0);
  cudaMemset(first, 1, bytes);
  cudaHostUnregister(other);
  cudaMemcpyAsync(second, first, bytes, cudaMemcpyDeviceToDevice, lane);
  cudaStreamSynchronize(lane);
  cudaMemcpy(pinned, first, bytes, cudaMemcpyDeviceToDevice);
  cudaMemcpyAsync(second, pinned, bytes, cudaMemcpyHostToDevice, lane);
}
