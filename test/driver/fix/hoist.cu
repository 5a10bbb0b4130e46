// REQUIRES: nvcc
// RUN: sh %S/Inputs/fixes.sh %s %t --unsafe-fixes
#include "check.h"
#include <thrust/device_vector.h>

// CHECK-LABEL: void sureToRun({{.*}}
// CHECK-NEXT:    float *Scratch;
// CHECK-NEXT:    size_t Pitch;
// CHECK-NEXT:    TRY(cudaMallocPitch(&Scratch, &Pitch, Width, 64)); // rows
// CHECK-NEXT:    for (int Step = 0; Step < 100; ++Step) {
// CHECK-NEXT:      TRY(cudaMemset2D(Scratch, Pitch, 0, Width, 64));
// CHECK-NEXT:      TRY(cudaDeviceSynchronize());
// CHECK-NEXT:    }
// CHECK-NEXT:    TRY(cudaFree(Scratch));
void sureToRun(size_t Width) {
  for (int Step = 0; Step < 100; ++Step) {
    float *Scratch;
    size_t Pitch;
    TRY(cudaMallocPitch(&Scratch, &Pitch, Width, 64)); // rows
    TRY(cudaMemset2D(Scratch, Pitch, 0, Width, 64));
    TRY(cudaDeviceSynchronize());
    TRY(cudaFree(Scratch));
  }
}

// CHECK-LABEL: int everyWayOut({{.*}}
// CHECK-NEXT:    float *Scratch = nullptr;
// CHECK-NEXT:    // Until it converges.
// CHECK-NEXT:    for (int Step = 0; Step < 100; ++Step) {
// CHECK-NEXT:      if (Flags[Step] == 1)
// CHECK-NEXT:        { if (Scratch) TRY(cudaFree(Scratch)); return 1; }
// CHECK-NEXT:      if (!Scratch)
// CHECK-NEXT:        TRY(cudaMalloc(&Scratch, Bytes)); // for the kernel
// CHECK-NEXT:      work<<<1, 1>>>(Scratch);
// CHECK-NEXT:      if (Flags[Step] == 2) {
// CHECK-NEXT: // NOLINTNEXTLINE{{.*}}
// CHECK-NEXT:        TRY(cudaDeviceSynchronize());
// CHECK-NEXT:        break;
// CHECK-NEXT:      }
// CHECK-NEXT:      if (Flags[Step] == 3) {
// CHECK-NEXT:        TRY(cudaFree(Scratch));
// CHECK-NEXT:        return 3;
// CHECK-NEXT:      }
// CHECK-NEXT:      TRY(cudaMemcpy(Result, Scratch, Bytes, Down));
// CHECK-NEXT: // NOLINTNEXTLINE{{.*}}
// CHECK-NEXT:      TRY(cudaDeviceSynchronize());
// CHECK-NEXT:      if (*Result == 0) {
// CHECK-NEXT:        if (Scratch)
// CHECK-NEXT:          TRY(cudaFree(Scratch));
// CHECK-NEXT:        return 4;
// CHECK-NEXT:      }
// CHECK-NEXT:    }
// CHECK-NEXT:    if (Scratch)
// CHECK-NEXT:      TRY(cudaFree(Scratch));
// CHECK-NEXT:    return 0;
int everyWayOut(const int *Flags, float *Result) {
  // Until it converges.
  for (int Step = 0; Step < 100; ++Step) {
    if (Flags[Step] == 1)
      return 1;
    float *Scratch;
    TRY(cudaMalloc(&Scratch, Bytes)); // for the kernel
    work<<<1, 1>>>(Scratch);
    if (Flags[Step] == 2) {
      TRY(cudaFree(Scratch));
      break;
    }
    if (Flags[Step] == 3) {
      TRY(cudaFree(Scratch));
      return 3;
    }
    TRY(cudaMemcpy(Result, Scratch, Bytes, Down));
    TRY(cudaFree(Scratch));
    if (*Result == 0) {
      return 4;
    }
  }
  return 0;
}

// The host reads what the kernel wrote, and only the release waited for that.
// CHECK-LABEL: float keepsTheWait({{.*}}
// CHECK:         Scratch = nullptr;
// CHECK-NEXT:    while (Sum < 100) {
// CHECK-NEXT:      if (!Scratch)
// CHECK-NEXT:        cudaMalloc((void **)&Scratch, Count * sizeof(*Scratch));
// CHECK-NEXT:      work<<<1, 1>>>(Managed);
// CHECK-NEXT: // NOLINTNEXTLINE{{.*}}
// CHECK-NEXT:      cudaDeviceSynchronize();
// CHECK-NEXT:      Sum += *Managed;
// CHECK-NEXT:    }
// CHECK-NEXT:    if (Scratch)
// CHECK-NEXT:      cudaFree(Scratch);
float keepsTheWait(float *Managed, int Count) {
  float Sum = 0, *Scratch;
  while (Sum < 100) {
    cudaMalloc((void **)&Scratch, Count * sizeof(*Scratch));
    work<<<1, 1>>>(Managed);
    cudaFree(Scratch);
    Sum += *Managed;
  }
  return Sum;
}

// CHECK-LABEL: void twoBuffersInTwoLoops({{.*}}
// CHECK-NEXT:    float *First = nullptr;
// CHECK-NEXT:    float *Second = nullptr;
// CHECK-NEXT:    for (int Row = 0; Row < 10; ++Row)
// CHECK:           TRY(cudaStreamSynchronize(Stream));
// CHECK-NEXT: // NOLINTNEXTLINE{{.*}}
// CHECK-NEXT:        TRY(cudaDeviceSynchronize());
// CHECK-NEXT:      }
// CHECK-NEXT:    if (Second)
// CHECK-NEXT:      TRY(cudaFree(Second));
// CHECK-NEXT:    if (First)
// CHECK-NEXT:      TRY(cudaFree(First));
void twoBuffersInTwoLoops(int Count, cudaStream_t Stream) {
  for (int Row = 0; Row < 10; ++Row)
    for (int Column = 0; Column < 10; ++Column) {
      size_t Size = Count * sizeof(float);
      float *First = nullptr, *Second = nullptr;
      TRY(cudaMalloc(&First, Size));
      TRY(cudaMalloc(&Second, Size));
      work<<<1, 1, 0, Stream>>>(First);
      work<<<1, 1, 0, Stream>>>(Second);
      TRY(cudaStreamSynchronize(Stream));
      TRY(cudaFree(First));
      TRY(cudaFree(Second));
    }
}

// CHECK-LABEL: static void step(size_t Count, float *&Scratch) {
// CHECK-NEXT:    if (!Scratch)
// CHECK-NEXT:      TRY(cudaMalloc(&Scratch, Count * sizeof(float)));
// CHECK-NEXT:    work<<<1, 1>>>(Scratch);
// CHECK-NEXT: // NOLINTNEXTLINE{{.*}}
// CHECK-NEXT:    TRY(cudaDeviceSynchronize());
// CHECK-NEXT:  }
static void step(size_t Count) {
  float *Scratch;
  TRY(cudaMalloc(&Scratch, Count * sizeof(float)));
  work<<<1, 1>>>(Scratch);
  TRY(cudaFree(Scratch));
}

// CHECK-LABEL: void onlyCaller({{.*}}
// CHECK-NEXT:    float *Scratch = nullptr;
// CHECK-NEXT:    for (int Step = 0; Step < Steps; ++Step)
// CHECK-NEXT:      step(Count, Scratch);
// CHECK-NEXT:    if (Scratch)
// CHECK-NEXT:      TRY(cudaFree(Scratch));
void onlyCaller(size_t Count, int Steps) {
  for (int Step = 0; Step < Steps; ++Step)
    step(Count);
}

struct Owner {
  float *Data;
  explicit Owner(size_t Size) { TRY(cudaMalloc(&Data, Size)); }
  ~Owner() { cudaFree(Data); }
};

// CHECK-LABEL: void object({{.*}}
// CHECK-NEXT:    Owner Scratch(Size);
// CHECK-NEXT:    for (int Step = 0; Step < 100; ++Step) {
// CHECK-NEXT:      work<<<1, 1>>>(Scratch.Data);
// CHECK-NEXT: // NOLINTNEXTLINE{{.*}}
// CHECK-NEXT:      TRY(cudaDeviceSynchronize());
// CHECK-NEXT:    }
void object(size_t Size) {
  for (int Step = 0; Step < 100; ++Step) {
    Owner Scratch(Size);
    work<<<1, 1>>>(Scratch.Data);
  }
}

// CHECK-LABEL: void vector({{.*}}
// CHECK-NEXT:    thrust::device_vector<float> Sums;
// CHECK-NEXT:    for (int Step = 0; Step < Steps; ++Step) {
// CHECK-NEXT:      Sums.clear();
// CHECK-NEXT:      Sums.resize(Count);
void vector(size_t Count, int Steps) {
  for (int Step = 0; Step < Steps; ++Step) {
    thrust::device_vector<float> Sums(Count);
    work<<<1, 1>>>(Sums.data().get());
  }
}
