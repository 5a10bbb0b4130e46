// A program with all that is known of it before anything is interpreted.

#ifndef XFER_CHECKS_ANALYSIS_LINK_LINKEDPROGRAM_H
#define XFER_CHECKS_ANALYSIS_LINK_LINKEDPROGRAM_H

#include "checks/analysis/link/Digests.h"

namespace xfer::analysis {

struct LinkedProgram : Program {
  LinkedProgram(const ModuleList &Members, unsigned Effort)
      : Program(Members), Effort(Effort), Calls(*this), Does(*this, Calls),
        Digest(*this, Calls, Does, Follows) {}

  /// The factor on all limits of the analysis.
  const unsigned Effort;
  const CallGraph Calls;
  const Summaries Does;
  /// `link` sets it.
  Plan Follows;
  const Digests Digest;
};

/// Links programs that share code. They get one plan for that code, and agree
/// on which of its variables are written, so that its starts serve them all.
std::vector<std::unique_ptr<LinkedProgram>>
link(llvm::ArrayRef<ModuleList> Programs, unsigned Effort);

} // namespace xfer::analysis

#endif
