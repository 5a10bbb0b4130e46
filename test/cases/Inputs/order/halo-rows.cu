// A kernel begins where its arguments say, and a flag switches one of its accesses.
__global__ void relax(float *next, const float *last, float *norm, int from, int to, int width, bool withNorm) {
  int y = blockIdx.y * blockDim.y + threadIdx.y + from, x = blockIdx.x * blockDim.x + threadIdx.x + 1;
  if (y < to && x < width - 1)
    next[y * width + x] = last[(y - 1) * width + x] + last[(y + 1) * width + x];
  if (withNorm)
    atomicAdd(norm, 1);
}
struct Grid {
  float *next, *last, *norm, *halo;
  cudaStream_t compute, push;
  Grid(int width, int height) {
    cudaMalloc(&next, width * height * sizeof(float));
    cudaMalloc(&last, width * height * sizeof(float));
    cudaMalloc(&halo, width * sizeof(float));
    cudaMalloc(&norm, sizeof(float));
    cudaStreamCreate(&compute);
    cudaStreamCreate(&push);
  }
};
void firstRow(int width, int height, int from) {
  Grid g(width, height);
  relax<<<1, 1, 0, g.compute>>>(g.next, g.last, g.norm, from, height - 1, width, false);
  cudaMemcpyAsync(g.halo, g.next + from * width, width * sizeof(float), cudaMemcpyDeviceToDevice, g.push); // expect: xfer-stream-race
}
void rowBeforeTheFirst(int width, int height, int from) {
  Grid g(width, height);
  relax<<<1, 1, 0, g.compute>>>(g.next, g.last, g.norm, from + 1, height - 1, width, false);
  cudaMemcpyAsync(g.halo, g.next + from * width, width * sizeof(float), cudaMemcpyDeviceToDevice, g.push);
}
void flagOn(int width, int height) {
  Grid g(width, height);
  cudaMemsetAsync(g.norm, 0, sizeof(float), g.push);
  relax<<<1, 1, 0, g.compute>>>(g.next, g.last, g.norm, 1, height - 1, width, true); // expect: xfer-stream-race
}
void flagOff(int width, int height) {
  Grid g(width, height);
  cudaMemsetAsync(g.norm, 0, sizeof(float), g.push);
  relax<<<1, 1, 0, g.compute>>>(g.next, g.last, g.norm, 1, height - 1, width, false);
}
