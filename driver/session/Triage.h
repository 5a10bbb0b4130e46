// Makes a report's warnings of what the checks found: it takes away the places
// that the user has silenced, and groups the rest by cause.

#ifndef XFER_DRIVER_SESSION_TRIAGE_H
#define XFER_DRIVER_SESSION_TRIAGE_H

#include "driver/report/Filters.h"
#include "driver/report/Profile.h"
#include "driver/report/Report.h"
#include "driver/session/Analysis.h"
#include "llvm/ADT/StringSet.h"

namespace xfer::driver {

struct TriageRules {
  const ConfigMap &Configs;
  /// Whether a warning may stand in this file.
  llvm::function_ref<bool(const std::string &)> IsWanted;
  const LineFilter &Lines;
  const Profile &Costs;
  /// The fingerprints of the baseline.
  const llvm::StringSet<> &Accepted;
  /// Each statement that pays is a cause of its own.
  bool EachPlace;
};

/// Sets the warnings of \p Result, its bad comments, and its counts of what was
/// held back. \p Found is ordered by place.
void triage(std::vector<Occurrence> Found, const TriageRules &Rules,
            FileSystem &FS, SourceTexts &Texts, Report &Result);

} // namespace xfer::driver

#endif
