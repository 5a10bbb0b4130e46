// What every check includes: its own declaration, and what it works with.

#ifndef XFER_CHECKS_CHECKS_H
#define XFER_CHECKS_CHECKS_H

#include "checks/Findings.h"
#include "checks/Settings.h"
#include "checks/Wording.h"
#include "checks/analysis/ir/ApiTable.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"

namespace xfer {

#define CHECK(Name, Spelling, OnByDefault, Correctness, Summary)               \
  void check##Name(const analysis::Facts &Program, const Settings &Config,     \
                   Findings &Out);
#include "checks/Checks.def"

using ChurnsBySite =
    llvm::MapVector<const analysis::Site *,
                    llvm::SmallVector<const analysis::Churn *>>;

/// What xfer-alloc-in-loop warns of: each acquisition, with a record for each
/// loop that makes it costly.
ChurnsBySite costlyChurns(const analysis::Facts &Program,
                          const Settings &Config);

using CopiesBySite =
    llvm::MapVector<const analysis::Site *, const analysis::Copy *>;

/// What xfer-redundant-copy warns of.
CopiesBySite redundantCopies(const analysis::Facts &Program);

} // namespace xfer

#endif
