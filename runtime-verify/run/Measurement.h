// What a pattern program measured, and what follows from it.

#ifndef XFER_VERIFY_RUN_MEASUREMENT_H
#define XFER_VERIFY_RUN_MEASUREMENT_H

#include "runtime-verify/patterns/Sampling.h"
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace xfer {

struct Metric {
  std::string Name;
  Estimate Time;
};

/// One way of writing the pattern.
struct Form {
  std::string Name;
  /// The form that this one is a remedy for, if any.
  std::string Against;
  /// The total comes first.
  std::vector<Metric> Metrics;

  const Estimate &total() const { return Metrics.front().Time; }
};

enum class Outcome { Faster, Same, Slower };

constexpr auto words(Outcome) {
  return std::array{"faster", "no difference", "slower"};
}

/// Two times differ if their intervals are disjoint, and their medians at least
/// 10% and 2 µs apart. Less than that does not repeat from run to run.
Outcome compare(const Estimate &Candidate, const Estimate &Baseline);

/// All the forms at one size.
struct Point {
  uint64_t Bytes = 0, Pieces = 1, BytesMoved = 0;
  /// Tells points of one size apart, as for pairs of GPUs.
  std::string Title;
  std::vector<Form> Forms;
  std::vector<std::string> Skipped;

  const Form *find(std::string_view Name) const;
  const Form &flagged() const { return Forms.front(); }
  /// The remedy that the linter advises; null if the machine has none.
  const Form *advised() const;

  /// What the advised remedy saves in one sample.
  double saving() const;
  /// Whether only the flagged call waits for the kernel in front of it, which
  /// costs a program its overlap even where the copy itself is no slower.
  bool stalls() const;
  /// How the advised remedy fares; nothing if there is none.
  std::optional<Outcome> outcome() const;
  /// In GB/s, for a point that moves bytes.
  double bandwidth(const Form &F) const {
    return double(BytesMoved) / F.total().Median / 1e9;
  }
};

/// How many tries of a race ended with stale data, at one size.
struct Tally {
  struct Stale {
    /// With the first operation on an idle stream, and behind a kernel.
    unsigned Idle = 0, BehindKernel = 0;

    unsigned total() const { return Idle + BehindKernel; }
  };

  uint64_t Bytes = 0;
  /// Of each of the four kinds.
  unsigned Tries = 0;
  Stale Flagged, Ordered;
};

struct Measurement {
  std::vector<Point> Points;
  /// Why the program did not finish. The points before that still hold.
  std::string Failure;
  /// A race has these in place of points.
  std::vector<Tally> Tallies;
};

/// Reads the records that patterns/Harness.h prints.
Measurement parseMeasurement(std::string_view Output);

/// The sizes over which a remedy keeps one outcome. Where one range meets the
/// next lies a crossover.
struct Range {
  std::string Remedy, Against;
  Outcome Result;
  uint64_t FromBytes, ToBytes;
};

std::vector<Range> findRanges(const std::vector<Point> &Sweep);

} // namespace xfer

#endif
