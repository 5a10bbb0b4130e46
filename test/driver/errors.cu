// An error in host code is printed, and the rest of the file is still analysed.
// RUN: %exits 2 xfer-tidy %s -- 2>&1 | FileCheck %s --implicit-check-not=error:
// A cached result is as broken.
// RUN: %exits 2 xfer-tidy --exit-zero %s -- 2>&1 | FileCheck %s
// RUN: %exits 1 xfer-tidy --allow-errors %s -- 2>&1 | FileCheck %s

// A missing header is tested in no-flags.test.

__global__ void kernel() { nvccWillSeeToThis(); }

void broken() { undeclared(); }

template <typename T> void churn(int N, T *P) {
  for (int I = 0; I < N; ++I) {
    // CHECK: errors.cu:[[@LINE+1]]:5: warning: {{.*}} [xfer-alloc-in-loop]
    cudaMalloc(&P, 4096);
    cudaFree(P);
  }
}
void use(int N) { churn<int>(N, nullptr); }

struct Pair {
  Pair(int, int);
};
void initialised() { Pair Both(1, unknown()); }

// A declaration with an error may be all that reads a download.
// RUN: %exits 2 xfer-tidy --checks=-*,xfer-redundant-copy %s -- | count 0
void download(const float *There, int Steps) {
  float *Here = new float[1 << 16];
  for (int Step = 0; Step < Steps; ++Step) {
    kernel<<<1, 1>>>();
    cudaMemcpy(Here, There, 4 << 16, cudaMemcpyDeviceToHost);
    auto Rounded = Absent::round(Here[0]);
  }
}

// CHECK: errors.cu:11:17: error: use of undeclared identifier 'undeclared'
// CHECK-NEXT: 11 | void broken() { undeclared(); }
// CHECK: errors.cu:25:35: error: use of undeclared identifier 'unknown'
// CHECK: errors.cu:34:20: error: use of undeclared identifier 'Absent'
// CHECK: 1 file with errors, analysed in part
