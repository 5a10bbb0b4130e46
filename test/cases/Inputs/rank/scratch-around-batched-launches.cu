// The inner loop launches once for each run of like items, so it amortises nothing.
#include <cuda_runtime.h>
struct Angle { int axis; };
__global__ void project(float *volume, int first, int last);

static void forward(const Angle *angles, int count, size_t bytes) {
  float *volume;
  cudaMalloc(&volume, bytes); // expect: xfer-alloc-in-loop high
  for (int first = 0, a = 1; a < count; ++a)
    if (angles[a].axis != angles[first].axis) {
      project<<<64, 256>>>(volume, first, a);
      first = a;
    }
  cudaFree(volume);
}

void solve(const Angle *angles, int count, size_t bytes, int steps) {
  for (int step = 0; step < steps; ++step)
    forward(angles, count, bytes);
}

// A step that holds a short loop of launches is still a step.
static void push(float *field, int sources) {
  for (int source = 0; source < sources; ++source)
    project<<<64, 256>>>(field, 0, 1);
}

void simulate(float *field, int sources, int steps) {
  for (int step = 0; step < steps; ++step) {
    push(field, sources);
    float *sums;
    cudaMalloc(&sums, 4096); // expect: xfer-alloc-in-loop high
    project<<<1, 256>>>(sums, 0, 1);
    cudaFree(sums);
  }
}
