// Code that a fix would break is left alone, with the reason.
// RUN: rm -rf %t && mkdir %t && cp %s %S/Inputs/check.h %t && cd %t
// RUN: %exits 1 xfer-tidy --fix --unsafe-fixes refusals.cu -- 2>&1 >warnings \
// RUN:   | FileCheck %s --implicit-check-not=fixed:
// RUN: cmp %s refusals.cu
#include "check.h"

void unknown(float *);
float *Kept;

void pinExposesRead(float *Device, cudaStream_t Stream, int Steps) {
  float *Host = (float *)malloc(Bytes);
  for (int Step = 0; Step < Steps; ++Step) {
    // CHECK: :[[@LINE+1]]: not fixed: no wait is known to protect the use of the buffer in line [[@LINE+2]]
    cudaMemcpyAsync(Host + Step, Device, Bytes / 2, Down, Stream);
    Steps -= Host[Steps];
    cudaStreamSynchronize(Stream);
  }
  free(Host);
}

void pinKeptElsewhere(float *Device, cudaStream_t Stream, int Steps) {
  float *Host = (float *)malloc(Bytes);
  Kept = Host;
  for (int Step = 0; Step < Steps; ++Step) {
    // CHECK: :[[@LINE+1]]: not fixed: code that is not in the run may keep or release the buffer
    cudaMemcpyAsync(Host + Step, Device, Bytes / 2, Down, Stream);
    cudaStreamSynchronize(Stream);
  }
  free(Host);
}

void pinHandedToUnknownCode(float *Device, cudaStream_t Stream, int Steps) {
  float *Host = (float *)malloc(Bytes);
  for (int Step = 0; Step < Steps; ++Step) {
    // CHECK: :[[@LINE+1]]: not fixed: the call of 'unknown' in line {{.*}} may keep or release the buffer
    cudaMemcpyAsync(Host + Step, Device, Bytes / 2, Down, Stream);
    cudaStreamSynchronize(Stream);
  }
  unknown(Host);
}

void pinReleasedByAlias(float *Device, cudaStream_t Stream, int Steps) {
  float *Host = (float *)malloc(Bytes);
  for (int Step = 0; Step < Steps; ++Step) {
    // CHECK: :[[@LINE+1]]: not fixed: the release in line {{.*}} may also be given other memory
    cudaMemcpyAsync(Host + Step, Device, Bytes / 2, Down, Stream);
    cudaStreamSynchronize(Stream);
  }
  float *Either = Steps ? Host : Kept;
  free(Either);
}

#define RELEASE(Pointer) free(Pointer), Pointer = nullptr

void pinReleasedInMacro(float *Device, cudaStream_t Stream, int Steps) {
  float *Host = (float *)malloc(Bytes);
  for (int Step = 0; Step < Steps; ++Step) {
    // CHECK: :[[@LINE+1]]: not fixed: a release lies in a macro's definition
    cudaMemcpyAsync(Host + Step, Device, Bytes / 2, Down, Stream);
    cudaStreamSynchronize(Stream);
  }
  RELEASE(Host);
}

void pinInOtherConfiguration(float *Device, cudaStream_t Stream, int Steps) {
  float *Host = (float *)malloc(Bytes);
  for (int Step = 0; Step < Steps; ++Step) {
    // CHECK: :[[@LINE+1]]: not fixed: code that is not compiled here also uses 'Host'
    cudaMemcpyAsync(Host + Step, Device, Bytes / 2, Down, Stream);
    cudaStreamSynchronize(Stream);
  }
#ifdef TIDY
  free(Host);
#endif
}

void pinZeroed(float *Device, cudaStream_t Stream, int Steps) {
  float *Host = new float[N]();
  for (int Step = 0; Step < Steps; ++Step) {
    // CHECK: :[[@LINE+1]]: not fixed: this new[] does more than allocate
    cudaMemcpyAsync(Host + Step, Device, Bytes / 2, Down, Stream);
    cudaStreamSynchronize(Stream);
  }
  delete[] Host;
}

void pinPastReset(float *Device, cudaStream_t Stream, int Steps) {
  float *Host = (float *)malloc(Bytes);
  for (int Step = 0; Step < Steps; ++Step) {
    // CHECK: :[[@LINE+1]]: not fixed: the call of 'cudaDeviceReset' in line {{.*}} may reset the device
    cudaMemcpyAsync(Host + Step, Device, Bytes / 2, Down, Stream);
    cudaStreamSynchronize(Stream);
  }
  cudaDeviceReset();
  free(Host);
}

void hoistFromThreads() {
#pragma omp parallel for
  for (int Step = 0; Step < 100; ++Step) {
    float *Scratch;
    // CHECK: :[[@LINE+1]]: not fixed: a pragma governs the loop
    cudaMalloc(&Scratch, Bytes);
    cudaFree(Scratch);
  }
}

void hoistOverNamesake(int Scratch) {
  for (int Step = 0; Step < 100; ++Step) {
    float *Scratch;
    // CHECK: :[[@LINE+1]]: not fixed: outside the loop, 'Scratch' names something else
    cudaMalloc(&Scratch, Bytes);
    cudaFree(Scratch);
  }
}

void hoistChangedSize(const size_t *Size, size_t *Other) {
  for (int Step = 0; Step < 100; ++Step) {
    float *Scratch;
    // CHECK: :[[@LINE+1]]: not fixed: the loop may change the size
    cudaMalloc(&Scratch, *Size);
    *Other = Step;
    cudaFree(Scratch);
  }
}

void hoistKeptBuffer(const bool *Good) {
  for (int Step = 0; Step < 100; ++Step) {
    float *Scratch;
    // CHECK: :[[@LINE+1]]: not fixed: a jump skips the release, so 'Scratch' may be kept
    cudaMalloc(&Scratch, Bytes);
    if (Good[Step]) {
      Kept = Scratch;
      break;
    }
    cudaFree(Scratch);
  }
}

void hoistPastUnseenCode() {
  for (int Step = 0; Step < 100; ++Step) {
    float *Scratch;
    // CHECK: :[[@LINE+1]]: not fixed: the call of 'unknown' in line {{.*}} may reset the device
    cudaMalloc(&Scratch, Bytes);
    unknown(nullptr);
    cudaFree(Scratch);
  }
}

struct Zeroed {
  float *Data;
  Zeroed() {
    // CHECK: :[[@LINE+1]]: not fixed: the object does more than hold memory
    cudaMalloc(&Data, Bytes);
    cudaMemset(Data, 0, Bytes);
  }
  ~Zeroed() { cudaFree(Data); }
};

void hoistFilledObject() {
  for (int Step = 0; Step < 100; ++Step) {
    Zeroed Sums;
    work<<<1, 1>>>(Sums.Data);
  }
}

// CHECK: :[[@LINE+2]]: not fixed: the call of 'cudaMemcpy' in line {{.*}} may rely on it being on the default stream
void streamBeforeDownload(float *Device, float *Host, cudaStream_t Stream) {
  work<<<1, 1>>>(Device);
  // CHECK: :[[@LINE+1]]: not fixed: the host may rely on the copy to block
  cudaMemcpy(Host, Device, Bytes, Down);
}

void hoistPastHiddenExit() {
  for (int Step = 0; Step < 100; ++Step) {
    float *Scratch;
    // CHECK: :[[@LINE+1]]: not fixed: the loop has code that is compiled conditionally
    cudaMalloc(&Scratch, Bytes);
    cudaFree(Scratch);
#ifdef QUICK
    return;
#endif
  }
}

#define STOP_IF(Condition) if (Condition) return

void hoistPastExitInMacro(const bool *Done) {
  for (int Step = 0; Step < 100; ++Step) {
    float *Scratch;
    // CHECK: :[[@LINE+1]]: not fixed: a way out of the loop has no room for a release
    cudaMalloc(&Scratch, Bytes);
    cudaFree(Scratch);
    STOP_IF(Done[Step]);
  }
}

void registerPastExit(bool Skip) {
  float *Host = (float *)malloc(Bytes);
  // CHECK: :[[@LINE+1]]: not fixed: a jump could miss the registration
  cudaHostRegister(Host, Bytes, 0);
  if (Skip)
    return;
#pragma omp parallel for
  for (size_t I = 0; I < N; ++I)
    Host[I] = I;
}

void registerChangedSize(size_t Size) {
  float *Host = (float *)malloc(Size);
  // CHECK: :[[@LINE+1]]: not fixed: 'Size' may change
  cudaHostRegister(Host, Size, 0);
  Size /= sizeof(float);
#pragma omp parallel for
  for (size_t I = 0; I < Size; ++I)
    Host[I] = I;
}

void blockingOutOfOrder(float *Device, cudaStream_t Given) {
  static float Host[N];
  cudaStream_t Stream;
  cudaStreamCreateWithFlags(&Stream, cudaStreamNonBlocking);
  // CHECK: :[[@LINE+1]]: not fixed: the stream is not known to keep in step
  cudaMemcpyAsync(Host, Device, Bytes, Down, Stream);
  cudaStreamSynchronize(Stream);
  // CHECK: :[[@LINE+1]]: not fixed: the stream is not known to keep in step
  cudaMemcpyAsync(Host, Device, Bytes, Down, Given);
  cudaStreamSynchronize(Given);
}

// CHECK: :[[@LINE+1]]: not fixed: the text lies in a macro's definition
#define FETCH(To, From) cudaMemcpy(To, From, Bytes, cudaMemcpyHostToDevice)

cudaError_t corrections() {
  static float Host[N];
  float *Device;
  cudaMalloc(&Device, Bytes);
  FETCH(Host, Device);
  // CHECK: :[[@LINE+1]]: not fixed: the kind is not written in the call
  cudaMemcpy(Host, Device, Bytes, Up);
  // CHECK: :[[@LINE+1]]: not fixed: the result of the release is used
  return cudaFree(malloc(Bytes));
}

static void release(void *Pointer) { cudaFree(Pointer); }

void sharedCall() {
  void *Device, *Pinned;
  cudaMalloc(&Device, Bytes);
  cudaMallocHost(&Pinned, Bytes);
  release(Device);
  // CHECK: :[[@LINE+1]]: not fixed: the release also serves other memory
  release(Pinned);
}
