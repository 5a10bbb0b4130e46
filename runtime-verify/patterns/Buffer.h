// Memory of any kind that holds a known payload, so that copies can be
// verified.

#ifndef XFER_PATTERNS_BUFFER_H
#define XFER_PATTERNS_BUFFER_H

#include "Calls.h"
#include <algorithm>
#include <cstdint>
#include <cstring>

namespace xfer {

/// Writes bytes [Offset, Offset + Bytes) of the payload, in which no two words
/// are equal. `Offset` is a multiple of 8.
inline void writePayload(char *To, size_t Offset, size_t Bytes) {
  constexpr uint64_t Step = 0x9e3779b97f4a7c15;
  uint64_t Word = (Offset / 8 + 1) * Step;
  for (; Bytes >= 8; To += 8, Bytes -= 8, Word += Step)
    std::memcpy(To, &Word, 8);
  std::memcpy(To, &Word, Bytes);
}

class Buffer {
public:
  Buffer(Memory Kind, size_t Bytes)
      : Data(allocate(Api::Runtime, Kind, Bytes)), Bytes(Bytes), Kind(Kind) {
    forEachChunk(Bytes, [&](const char *Payload, size_t Offset, size_t Length) {
      move(Data + Offset, Payload, Length);
      return true;
    });
  }
  Buffer(const Buffer &) = delete;
  ~Buffer() { release(Api::Runtime, Kind, Data); }

  void erase() const { fill(0); }

  void fill(char Value) const {
    if (Kind != Memory::Device) {
      std::memset(Data, Value, Bytes);
      return;
    }
    CHECK(cudaMemset(Data, Value, Bytes));
    CHECK(cudaDeviceSynchronize());
  }

  bool holdsPayload() const {
    std::vector<char> Found(std::min(Bytes, ChunkBytes));
    return forEachChunk(
        Bytes, [&](const char *Payload, size_t Offset, size_t Length) {
          move(Found.data(), Data + Offset, Length);
          return std::memcmp(Found.data(), Payload, Length) == 0;
        });
  }

  char *const Data;
  const size_t Bytes;
  const Memory Kind;

private:
  static constexpr size_t ChunkBytes = 1 << 20;

  template <typename Fn> static bool forEachChunk(size_t Bytes, Fn Visit) {
    std::vector<char> Payload(std::min(Bytes, ChunkBytes));
    for (size_t Offset = 0; Offset < Bytes; Offset += ChunkBytes) {
      size_t Length = std::min(Bytes - Offset, ChunkBytes);
      writePayload(Payload.data(), Offset, Length);
      if (!Visit(Payload.data(), Offset, Length))
        return false;
    }
    return true;
  }

  void move(void *To, const void *From, size_t Length) const {
    if (Kind != Memory::Device) {
      std::memcpy(To, From, Length);
      return;
    }
    CHECK(cudaMemcpy(To, From, Length, cudaMemcpyDefault));
    CHECK(cudaDeviceSynchronize());
  }
};

/// The two ends of a copy.
struct Ends {
  Ends(Direction Way, const Buffer &Host, const Buffer &Device)
      : From(Way == Direction::ToHost ? Device : Host),
        To(Way == Direction::ToHost ? Host : Device) {}

  const Buffer &From, &To;
};

} // namespace xfer

#endif
