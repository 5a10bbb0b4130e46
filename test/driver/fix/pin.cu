// REQUIRES: nvcc
// RUN: sh %S/Inputs/fixes.sh %s %t --unsafe-fixes
#include "check.h"

// A check that pastes the name of the call together is not one to copy.
#define CUDA(Call) TRY(cuda##Call)
void pasted() { CUDA(SetDevice(0)); }

// CHECK-LABEL: int everyRelease({{.*}}
int everyRelease(float *Device, cudaStream_t Stream, int Steps) {
  // Without a GPU, the program ends here.
  TRY(cudaMemsetAsync(Device, 0, Bytes, Stream));
  // CHECK:      float *Host = nullptr; // staging
  // CHECK-NEXT: TRY(cudaMallocHost(&Host, Bytes));
  float *Host = (float *)malloc(Bytes); // staging
  for (int Step = 0; Step < Steps; ++Step) {
    Host[0] = Step;
    TRY(cudaMemcpyAsync(Device, Host, Bytes, Up, Stream));
    TRY(cudaMemcpyAsync(Host, Device, Bytes, Down, Stream));
    TRY(cudaStreamSynchronize(Stream));
    if (Host[1] < 0) {
      // CHECK:      TRY(cudaFreeHost(Host));
      // CHECK-NEXT: return 1;
      free(Host);
      return 1;
    }
  }
  // A macro might not be one statement.
  // CHECK:      cudaFreeHost(Host);
  // CHECK-NEXT: else
  // CHECK-NEXT: cudaFreeHost(Host);
  if (Steps)
    std::free(Host);
  else
    free(Host);
  return 0;
}

static void fill(float *Values, float With) {
  for (float *At = Values; At != Values + N; ++At)
    *At = With;
}

static void upload(float *To, const float *From, cudaStream_t Stream) {
  TRY(cudaMemcpyAsync(To, From, Bytes, Up, Stream));
}

// CHECK-LABEL: void lentToCallees({{.*}}
void lentToCallees(float *Device, cudaStream_t Stream, int Steps) {
  // CHECK:      float *Host = nullptr;
  // CHECK-NEXT: if (cudaMallocHost(&Host, (N + 1) * sizeof(*Host)) != cudaSuccess)
  // CHECK-NEXT:   Host = new float[N + 1];
  auto Host = new float[N + 1];
  for (int Step = 0; Step < Steps; ++Step) {
    fill(Host, Step);
    upload(Device, Host, Stream);
    TRY(cudaStreamSynchronize(Stream));
  }
  // CHECK:      if (cudaFreeHost(Host) != cudaSuccess)
  // CHECK-NEXT:   delete[] Host;
  delete[] Host;
}

// CHECK-LABEL: void oneDeclaration({{.*}}
void oneDeclaration(float *Device, cudaStream_t *Streams) {
  TRY(cudaDeviceSynchronize());
  // CHECK:     float *In = nullptr, *Out = nullptr;
  // CHECK-DAG: TRY(cudaMallocHost(&In, 4 * Bytes));
  // CHECK-DAG: TRY(cudaMallocHost(&Out, 4 * Bytes));
  float *In = (float *)malloc(4 * Bytes), *Out = (float *)malloc(4 * Bytes);
  fill(In, 1);
  for (int I = 0; I < 4; ++I) {
    TRY(cudaMemcpyAsync(Device + I * N, &In[I * N], Bytes, Up, Streams[I]));
    TRY(cudaMemcpyAsync(Out + I * N, Device + I * N, Bytes, Down, Streams[I]));
  }
  for (int I = 0; I < 4; ++I)
    TRY(cudaStreamSynchronize(Streams[I]));
  printf("%f\n", Out[0]);
  // CHECK: TRY(cudaFreeHost(In)); TRY(cudaFreeHost(Out));
  free(In); free(Out);
}

// CHECK-LABEL: static void make({{.*}}
// CHECK-NEXT:    if (cudaMallocHost(Out, Bytes) != cudaSuccess)
// CHECK-NEXT:      *Out = (float *)malloc(Bytes);
static void make(float **Out) {
  *Out = (float *)malloc(Bytes);
}

void outParameter(const float *Device, int Steps) {
  float *Host;
  make(&Host);
  for (int Step = 0; Step < Steps; ++Step) {
    TRY(cudaMemcpyAsync(Host, Device, Bytes, Down));
    TRY(cudaDeviceSynchronize());
  }
  // CHECK: if (cudaFreeHost(Host) != cudaSuccess)
  free(Host);
}

// CHECK-LABEL: class Reader {
class Reader {
  float *Host = nullptr;

public:
  // CHECK: Reader() : Host(nullptr) {
  // CHECK-NEXT: if (cudaMallocHost(&this->Host, Bytes) != cudaSuccess)
  // CHECK-NEXT:   this->Host = static_cast<float *>(malloc(Bytes));
  Reader() : Host(static_cast<float *>(malloc(Bytes))) {}
  // CHECK: ~Reader() { if (cudaFreeHost(Host) != cudaSuccess) free(Host); }
  ~Reader() { free(Host); }

  float first(const float *Device) {
    TRY(cudaMemcpyAsync(Host, Device, Bytes, Down));
    TRY(cudaDeviceSynchronize());
    return Host[0];
  }
};

float member(const float *Device) {
  Reader In;
  float Sum = 0;
  for (int Step = 0; Step < 100; ++Step)
    Sum += In.first(Device);
  return Sum;
}

// CHECK-LABEL: template <typename T> void instances({{.*}}
template <typename T> void instances(T *Device) {
  // CHECK:      T *Host = nullptr;
  // CHECK-NEXT: if (cudaMallocHost(&Host, N * sizeof(*Host)) != cudaSuccess)
  T *Host = new T[N];
  for (int Step = 0; Step < 100; ++Step) {
    TRY(cudaMemcpyAsync(Host, Device, N * sizeof(T), Down));
    TRY(cudaStreamSynchronize(0));
  }
  // CHECK:      if (cudaFreeHost(Host) != cudaSuccess)
  // CHECK-NEXT:   delete[] Host;
  delete[] Host;
}
template void instances(int *);
template void instances(double *);
