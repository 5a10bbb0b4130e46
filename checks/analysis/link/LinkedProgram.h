// A program with all that is known of it before anything is interpreted.

#ifndef XFER_CHECKS_ANALYSIS_LINK_LINKEDPROGRAM_H
#define XFER_CHECKS_ANALYSIS_LINK_LINKEDPROGRAM_H

#include "checks/analysis/link/Digests.h"

namespace xfer::analysis {

struct LinkedProgram : Program {
  LinkedProgram(const ModuleList &Members, unsigned Effort)
      : Program(Members), Effort(Effort), Calls(*this), Does(*this, Calls),
        Follows(*this, Calls, Does, Effort),
        Digest(*this, Calls, Does, Follows) {}

  /// The factor on all limits of the analysis.
  const unsigned Effort;
  const CallGraph Calls;
  const Summaries Does;
  const Plan Follows;
  const Digests Digest;
};

} // namespace xfer::analysis

#endif
