// The other release runs only after the allocation has failed.
#include <cstdlib>
static int *host;
static void releasePinned() { cudaFreeHost(host); }
static void releasePlain() { free(host); }
int main() {
  bool locked = cudaMallocHost(&host, 1 << 20) == cudaSuccess;
  if (!locked)
    host = (int *)malloc(1 << 20);
  (locked ? releasePinned : releasePlain)();
}
