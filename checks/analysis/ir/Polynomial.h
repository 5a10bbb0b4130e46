// A number that device code computes from its integer parameters.

#ifndef XFER_CHECKS_ANALYSIS_IR_POLYNOMIAL_H
#define XFER_CHECKS_ANALYSIS_IR_POLYNOMIAL_H

#include <cstdint>
#include <vector>

namespace xfer::ir {

struct Monomial {
  /// Their indices, in ascending order.
  std::vector<uint32_t> Parameters;
  int64_t Factor = 1;

  friend auto operator<=>(const Monomial &, const Monomial &) = default;
};

/// A sum, in ascending order and with no factor of 0. So zero is empty.
using Polynomial = std::vector<Monomial>;

} // namespace xfer::ir

#endif
