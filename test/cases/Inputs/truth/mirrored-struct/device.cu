// One struct holds the host's arrays in one file, and the device's in another.
#include "state.h"
void copyState(State *to, State *from, bool allocate) {
  if (allocate)
    cudaMalloc(&to->voltage, 4096);
  cudaMemcpy(to->voltage, from->voltage, 4096, cudaMemcpyHostToDevice);
}
