// RUN: %check xfer-alloc-in-loop

// A logger that every CUDA call is checked with must not make the functions
// around those calls too heavy to follow.

#include <cstdlib>

#define TIMES4(...) __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__
#define TIMES16(...) TIMES4(TIMES4(__VA_ARGS__))

struct Entry {
  Entry *next;
  int status;
};
Entry *journal;

void record(int status) {
  TIMES4(TIMES16({
    Entry *entry = (Entry *)malloc(sizeof(Entry));
    entry->next = journal;
    entry->status = status;
    journal = entry;
  }))
}

struct Array {
  explicit Array(size_t size) : size(size) {}
  ~Array() { record(cudaFree(data)); }

  float *onDevice() {
    if (!data) {
      record(cudaMalloc(&data, size));
      TIMES4(record(cudaMemset(data, 0, size));)
    }
    return data;
  }

  float *data = nullptr;
  size_t size;
};

__global__ void scale(float *values);

void prepare(Array &kept) { TIMES4(TIMES16(scale<<<1, 1>>>(kept.onDevice());)) }

void shutDown() { TIMES4(TIMES16(record(cudaGetLastError());)) }

void train(int steps, size_t size) {
  for (int step = 0; step < steps; ++step) {
    // CHECK: :[[#@LINE+2]]:21: warning: each iteration allocates and frees device memory
    Array scratch(size);
    scale<<<1, 1>>>(scratch.onDevice());
  }
}
