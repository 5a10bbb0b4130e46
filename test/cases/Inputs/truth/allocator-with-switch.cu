// The allocator asks CUDA only while it does not cache.
__global__ void work(void *);
struct BlockAllocator {
  bool caches;
  char *next;
  void *get(size_t bytes) {
    void *block = next;
    if (!caches)
      cudaMalloc(&block, bytes);
    return block;
  }
  void put(void *block) {
    if (!caches)
      cudaFree(block);
  }
};
void run(BlockAllocator &blocks, int steps) {
  for (int step = 0; step < steps; ++step) {
    void *scratch = blocks.get(4096);
    work<<<1, 1>>>(scratch);
    blocks.put(scratch);
  }
}
