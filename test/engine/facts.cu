// The records that the checks read, as `--dump-facts` prints them.
//
// RUN: xfer-tidy --dump-facts %s -- | FileCheck %s

__global__ void kernel(float *);

// CHECK-LABEL: start repeats
// CHECK-NEXT: loop facts.cu:[[#LOOP:@LINE+6]]: 100 iterations, launches
// CHECK-NEXT: churn facts.cu:[[#LOOP+2]] cudaMalloc: 64 bytes, recurs in facts.cu:[[#LOOP]], released at facts.cu:[[#LOOP+4]]
// CHECK-NEXT: release facts.cu:[[#LOOP+4]] cudaFree: of device (cudaMalloc facts.cu:[[#LOOP+2]])
// CHECK-NEXT: release
// CHECK-NOT: release
void repeats() {
  for (int i = 0; i < 100; ++i) {
    float *scratch;
    cudaMalloc(&scratch, 64);
    kernel<<<1, 1>>>(scratch);
    cudaFree(scratch);
  }
}

// The first guess has `size` at 8 in all later iterations. Its pass is dropped.
// CHECK-LABEL: start wrongGuess
// CHECK: copy {{.*}}, 4 bytes, legacy stream{{$}}
// CHECK-NOT: 8 bytes
// CHECK: copy {{.*}} recurs in
// CHECK-NOT: copy
void wrongGuess(char *to, const char *from, int n) {
  for (int i = 0, size = 4; i < n; ++i, size *= 2)
    cudaMemcpy(to, from, size, cudaMemcpyHostToDevice);
}

// CHECK-LABEL: start lastIteration
// CHECK-NOT: recurs in
// CHECK: device-wait facts.cu:[[#@LINE+10]] cudaDeviceSynchronize: recurs in
// CHECK-NOT: recurs in
void lastIteration(int n, int stop) {
  for (int i = 0; i < n; ++i) {
    if (i == n - 1)
      cudaDeviceSynchronize();
    if (i >= stop) {
      cudaDeviceSynchronize();
      break;
    }
    cudaDeviceSynchronize();
  }
}

// CHECK-LABEL: start guarded
// CHECK: release {{.*}} cudaFreeHost: under a stored flag, of pinned
// CHECK: release {{.*}} free: under a stored flag, of pinned
void guarded(const int *settings) {
  void *p;
  cudaMallocHost(&p, 64);
  if (settings[2])
    cudaFreeHost(p);
  else
    free(p);
}
