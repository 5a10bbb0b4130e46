// The body of vendor.h, which is linked into every program.

#include "vendor.h"

namespace vendor {

static void (*CurrentHandler)();

void run(void (*Task)(void *, int), void *Context, int Count) {
  for (int I = 0; I < Count; ++I)
    Task(Context, I);
}

void setHandler(void (*Handler)()) { CurrentHandler = Handler; }
void pollEvents() { CurrentHandler(); }

void finish(cudaStream_t Stream) { cudaStreamSynchronize(Stream); }

void pinBuffer(void *Buffer, size_t Bytes) {
  cudaHostRegister(Buffer, Bytes, cudaHostRegisterDefault);
}

void unpinBuffer(void *Buffer) { cudaHostUnregister(Buffer); }

void decode(int *Cells, int Count, int Seed) {
  for (int I = 0; I < Count; ++I)
    Cells[I] = Seed + 2 * I;
}

int digest(const int *Cells, int Count) {
  int Total = 0;
  for (int I = 0; I < Count; ++I)
    Total += Cells[I] % 1009;
  return Total;
}

} // namespace vendor
