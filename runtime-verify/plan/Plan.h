// Decides what to run for a finding, or for a profile, on a given machine.

#ifndef XFER_VERIFY_PLAN_PLAN_H
#define XFER_VERIFY_PLAN_PLAN_H

#include "runtime-verify/plan/Findings.h"
#include "runtime-verify/plan/Machine.h"
#include "runtime-verify/plan/Patterns.h"

namespace xfer {

/// One run of a pattern program. It holds only enumerators and numbers, so no
/// text from a findings file can reach that program.
struct Experiment {
  struct Size {
    uint64_t Bytes, Pieces;
    bool operator==(const Size &) const = default;
  };

  Check Id;
  Api Interface = Api::Runtime;
  std::optional<Direction> Way;
  std::optional<Memory> Kind;
  std::optional<CallStyle> Style;
  /// Unset for the plain one.
  std::optional<Variant> Shape;
  /// Source and destination; unset for every pair.
  std::optional<std::pair<unsigned, unsigned>> Devices;
  std::optional<Race> Unordered;
  std::vector<Size> Sizes;
  /// The time budget for all sizes together.
  double Seconds = 0;

  bool operator==(const Experiment &) const = default;
  std::vector<std::string> arguments() const;
  /// The settings, in words.
  std::string describe() const;
};

struct Plan {
  std::optional<Experiment> Run;
  /// Why the finding cannot be measured. `Run` may then hold a related
  /// experiment, which does not decide the verdict.
  std::string WhyUnmeasurable;
  bool IsSweep = false;
  /// How often the flagged code runs.
  std::optional<uint64_t> Iterations;
  /// Where the experiment departs from the finding.
  std::vector<std::string> Remarks;
};

/// A program may take one part in this many of the free host and GPU memory.
constexpr unsigned MemoryShare = 4;

/// A machine without GPUs stands for an unknown one, which sets no limits.
Plan planFinding(const Finding &F, const Machine &M, double Seconds);
/// Sweeps of every timed pattern, from 4 B to as much as 1 GiB.
std::vector<Plan> planProfile(const Machine &M, double Seconds);
/// The sweeps that give the bandwidth in each direction.
std::vector<Plan> planBandwidth(const Machine &M, double Seconds);

} // namespace xfer

#endif
