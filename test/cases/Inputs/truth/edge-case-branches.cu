// A branch for an edge case says nothing of the buffers in the usual one.
#include <cstdlib>
#include <cstring>
static int device;
static void copy(float *to, const float *from) {
  if (device < 0)
    memcpy(to, from, 4096);
  else
    cudaMemcpy(to, from, 4096, cudaMemcpyDeviceToDevice);
}
static void median(float *out, size_t count) {
  if (count == 1)
    cudaMemset(out, 0, sizeof(float));
}
int main(int, char **argv) {
  device = atoi(argv[1]);
  size_t count = atoi(argv[2]);
  float *a, *b, *medians;
  cudaMalloc(&a, 4096);
  cudaMalloc(&b, 4096);
  copy(a, b);
  cudaMalloc(&medians, count / 5 * sizeof(float));
  median(medians, count);
}
