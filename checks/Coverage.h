// What the analysis understood of each transfer, allocation and wait, and where
// it cut its work short.

#ifndef XFER_CHECKS_COVERAGE_H
#define XFER_CHECKS_COVERAGE_H

#include "checks/analysis/ir/Place.h"
#include <cstdint>
#include <vector>

namespace xfer {
namespace analysis {
struct Facts;
} // namespace analysis

struct CoveredCall {
  enum class Kind : uint8_t { Transfer, Allocation, Wait };
  enum class Status : uint8_t {
    Judged,
    /// In some of the calls that lead to it.
    PartlyJudged,
    /// Too little is known of its buffers.
    Unknown,
    /// No path comes to it.
    Unreached,
  };

  Place Where;
  Kind Is;
  Status Seen;
  std::string Function, Call;
  /// What is known of it, or why nothing is.
  std::string Detail;
  /// The function for which a wrapper in the config would help, if one would.
  std::string Wrapper;
};

/// For lack of budget, a call was not followed or a loop was run only once.
struct CutPlace {
  Place Where;
  /// Empty for a loop.
  std::string Callee;
};

struct Coverage {
  /// Both are ordered by place.
  std::vector<CoveredCall> Calls;
  std::vector<CutPlace> Cuts;

  size_t transfers() const;
  size_t judgedTransfers() const;
};

Coverage coverageOf(const analysis::Facts &Program);

} // namespace xfer

#endif
