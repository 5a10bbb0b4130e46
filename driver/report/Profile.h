// What `runtime-verify profile` measured on a machine, applied to findings.

#ifndef XFER_DRIVER_REPORT_PROFILE_H
#define XFER_DRIVER_REPORT_PROFILE_H

#include "checks/Finding.h"
#include "llvm/Support/Error.h"

namespace xfer::driver {

struct Profile {
  struct Point {
    uint64_t Bytes = 0, Pieces = 1;
    std::string Verdict;
    /// The flagged call waits for the kernel in front of it; the remedy does
    /// not.
    bool Stalls = false;
    double FlaggedSeconds = 0;
    std::optional<std::string> Remedy;
    std::optional<double> RemedySeconds;
  };

  /// One pattern at rising sizes. A setting that is absent did not matter.
  struct Curve {
    std::string Check;
    std::optional<std::string> Direction, Memory, Variant;
    /// Source and destination, for a copy between device buffers.
    std::optional<std::vector<int>> Devices;
    std::vector<Point> Points;
  };

  std::vector<std::string> Gpus;
  std::vector<Curve> Curves;

  static llvm::Expected<Profile> load(llvm::StringRef Path);

  /// Adds a note with the measured cost, ranks by that, and lowers the impact
  /// if the remedy gains nothing. Does nothing if the pattern was not measured.
  void apply(Finding &What) const;
};

} // namespace xfer::driver

#endif
