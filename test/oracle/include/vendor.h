// A third party's library, as generated programs use it. The linter takes it
// for a system header, and never sees vendor.cpp.

#ifndef XFER_TEST_ORACLE_INCLUDE_VENDOR_H
#define XFER_TEST_ORACLE_INCLUDE_VENDOR_H
#pragma GCC system_header

#include <cstddef>
#include <cuda_runtime_api.h>

namespace vendor {

void run(void (*Task)(void *, int), void *Context, int Count);

/// Calls `Body` with each number below `Count`, in order.
template <typename BodyType> void forEach(int Count, const BodyType &Body) {
  run([](void *Kept, int I) { (*static_cast<const BodyType *>(Kept))(I); },
      const_cast<BodyType *>(&Body), Count);
}

/// The handler is called by each later `pollEvents`.
void setHandler(void (*Handler)());
void pollEvents();

void finish(cudaStream_t Stream);
void pinBuffer(void *Buffer, size_t Bytes);
void unpinBuffer(void *Buffer);

void decode(int *Cells, int Count, int Seed);
int digest(const int *Cells, int Count);

/// A view of memory that belongs to the caller.
class Image {
public:
  Image(int *Cells, int Count) : Cells(Cells), Count(Count) {}
  void setTo(int Seed) { decode(Cells, Count, Seed); }
  int total() const { return digest(Cells, Count); }

private:
  int *Cells;
  int Count;
};

} // namespace vendor

#endif
