// The legacy stream of another GPU holds up nothing here.
void feed(char *near, char *far, const char *pinned) {
  cudaSetDevice(0);
  cudaStream_t lanes[2];
  for (cudaStream_t &lane : lanes)
    cudaStreamCreate(&lane);
  for (int i = 0; i < 100; ++i) {
    cudaMemcpyAsync(near + (i << 20), pinned, 1 << 20, cudaMemcpyHostToDevice, lanes[i % 2]);
    cudaSetDevice(1);
    cudaMemcpyAsync(far, pinned, 1 << 20, cudaMemcpyHostToDevice);
    cudaSetDevice(0);
  }
}
