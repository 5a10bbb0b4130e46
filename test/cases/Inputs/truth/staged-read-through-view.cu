// A library's view reads the bytes between the two copies.
struct View { View(float *data, int count); float total() const; };
float relay(float *to, const float *from, int count) {
  float *host;
  cudaMallocHost(&host, count * sizeof(float));
  View view(host, count);
  cudaMemcpy(host, from, count * sizeof(float), cudaMemcpyDeviceToHost);
  float total = view.total();
  cudaMemcpy(to, host, count * sizeof(float), cudaMemcpyHostToDevice);
  return total;
}
