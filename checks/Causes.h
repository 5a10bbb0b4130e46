// Makes one finding for each cause, and orders findings by what is at stake.
// It serves all checks alike.

#ifndef XFER_CHECKS_CAUSES_H
#define XFER_CHECKS_CAUSES_H

#include "checks/Finding.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace xfer {

struct Group {
  Finding What;
  /// What it stands for.
  std::vector<const Occurrence *> Members;
};

/// Chooses few causes that account for all of \p Found. Ordered by place.
std::vector<Group> groupByCause(llvm::ArrayRef<const Occurrence *> Found);

/// Keeps the warning of \p Each from moving to a place that the user does not
/// look at.
void withdrawHomes(Occurrence &Each,
                   llvm::function_ref<bool(const Place &)> IsHidden);

/// Keeps \p Each from sharing a warning with any other statement that pays.
void isolate(Occurrence &Each);

/// By impact, then wrong results before slow ones, then by the time lost.
bool outranks(const Finding &Left, const Finding &Right);

} // namespace xfer

#endif
