// Costs that recur, and still are not worth a change.
#include <cstdlib>
__global__ void work(float *data) { data[threadIdx.x] += 1; }
void overDevices(const int *devices, int chunks, size_t bytes) {
  for (int chunk = 0; chunk < chunks; ++chunk) {
    cudaSetDevice(devices[0]);
    float *slab;
    cudaMalloc(&slab, bytes); // expect: xfer-alloc-in-loop low
    work<<<1, 1>>>(slab);
    cudaFree(slab);
  }
}
void freshTable(float *device, size_t bytes, int steps) {
  for (int step = 0; step < steps; ++step) {
    float *table = (float *)calloc(bytes, 1);
    cudaMemcpyAsync(device, table, bytes, cudaMemcpyHostToDevice, 0); // expect: xfer-async-pageable low
    work<<<1, 1>>>(device);
    free(table);
  }
}
// The program makes no stream that could race with the default one.
void unused(float *device, cudaStream_t stream) {
  work<<<1, 1>>>(device); // expect: xfer-stream-dropped low
}
int main() {}
