// Asks for the state each time that a path comes to a line.

#ifndef XFER_CHECKS_ANALYSIS_ENGINE_PROBE_H
#define XFER_CHECKS_ANALYSIS_ENGINE_PROBE_H

#include "llvm/Support/raw_ostream.h"

namespace xfer::analysis {

struct Probe {
  /// As in a Place.
  std::string File;
  unsigned Line;
  llvm::raw_ostream &Out;
};

} // namespace xfer::analysis

#endif
