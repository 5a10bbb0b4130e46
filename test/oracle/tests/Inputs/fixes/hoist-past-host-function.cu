// inputs: 0,1,2,5
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
const size_t n = 20000;
struct Array1 {
  int *cells = nullptr;
  size_t size;
  Array1(size_t newSize) : size(newSize) {
    cells = (int *)malloc(size * sizeof(int));
  }
  ~Array1() {
    std::free(cells);
  }
};
static void CUDART_CB edit1(void *data) {
  static_cast<int *>(data)[0] += 1;
}
int main(int, char **argv) {
  const int count = atoi(argv[1]);
  for (int i1 = 0; i1 < count; ++i1) {
    int *dev1 = nullptr;
    cudaMalloc(&dev1, n * sizeof(int));
    cudaFree(dev1);
    Array1 array1(n);
    cudaLaunchHostFunc(0, edit1, array1.cells);
  }
}
