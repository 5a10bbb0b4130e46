// A run of bytes in memory.

#ifndef XFER_TEST_ORACLE_MODEL_RANGE_H
#define XFER_TEST_ORACLE_MODEL_RANGE_H

#include <cstddef>
#include <cstdint>

namespace oracle {

struct Range {
  uintptr_t Begin = 0, End = 0;

  Range() = default;
  Range(const volatile void *Start, size_t Bytes)
      : Begin(reinterpret_cast<uintptr_t>(Start)), End(Begin + Bytes) {}

  size_t size() const { return End - Begin; }
  bool overlaps(Range Other) const {
    return Begin < Other.End && Other.Begin < End;
  }
  bool contains(Range Other) const {
    return Begin <= Other.Begin && Other.End <= End;
  }
  friend bool operator==(const Range &, const Range &) = default;
};

} // namespace oracle

#endif
