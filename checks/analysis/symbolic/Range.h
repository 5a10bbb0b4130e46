// The lattice of intervals of 64-bit integers.

#ifndef XFER_CHECKS_ANALYSIS_SYMBOLIC_RANGE_H
#define XFER_CHECKS_ANALYSIS_SYMBOLIC_RANGE_H

#include <algorithm>
#include <cstdint>
#include <optional>

namespace xfer::analysis {

/// Both ends are included. The least and the greatest number stand for "no
/// bound", and arithmetic saturates to them.
struct Range {
  static constexpr int64_t Min = -INT64_MAX, Max = INT64_MAX;

  int64_t Low = Min, High = Max;

  static Range of(int64_t Number) { return {Number, Number}; }
  static Range atLeast(int64_t Number) { return {Number, Max}; }
  static Range atMost(int64_t Number) { return {Min, Number}; }
  static Range boolean() { return {0, 1}; }

  bool isEmpty() const { return Low > High; }
  bool contains(int64_t Number) const {
    return Low <= Number && Number <= High;
  }
  bool isWithin(Range Other) const {
    return Other.Low <= Low && High <= Other.High;
  }
  std::optional<int64_t> single() const {
    return Low == High && isBound(Low) ? std::optional(Low) : std::nullopt;
  }

  Range join(Range Other) const {
    return {std::min(Low, Other.Low), std::max(High, Other.High)};
  }
  Range meet(Range Other) const {
    return {std::max(Low, Other.Low), std::min(High, Other.High)};
  }

  Range operator+(Range Other) const {
    return {Low <= Min || Other.Low <= Min ? Min : sum(Low, Other.Low),
            High == Max || Other.High == Max ? Max : sum(High, Other.High)};
  }
  Range operator*(Range Other) const {
    auto [Least, Greatest] =
        std::minmax({product(Low, Other.Low), product(Low, Other.High),
                     product(High, Other.Low), product(High, Other.High)});
    return {Least, Greatest};
  }
  /// Rounds toward zero, as C does. \p Divisor is positive.
  Range operator/(int64_t Divisor) const {
    return {isBound(Low) ? Low / Divisor : Low,
            isBound(High) ? High / Divisor : High};
  }

  friend bool operator==(Range, Range) = default;

private:
  static bool isBound(int64_t End) { return End > Min && End < Max; }
  static int64_t saturate(__int128 Exact) {
    return static_cast<int64_t>(std::clamp<__int128>(Exact, Min, Max));
  }
  static int64_t sum(__int128 A, __int128 B) { return saturate(A + B); }
  static int64_t product(__int128 A, __int128 B) { return saturate(A * B); }
};

} // namespace xfer::analysis

#endif
