// The one list of checks, and the way to run them.

#ifndef XFER_CHECKS_REGISTRY_H
#define XFER_CHECKS_REGISTRY_H

#include "checks/Finding.h"
#include "checks/Settings.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <vector>

namespace xfer {
namespace analysis {
struct Facts;
} // namespace analysis

class Findings;

struct Check {
  /// Such as "xfer-async-pageable".
  llvm::StringRef Name;
  /// One sentence.
  llvm::StringRef Summary;
  bool OnByDefault;
  /// It finds wrong results, not lost time.
  bool Correctness;
  void (*Run)(const analysis::Facts &, const Settings &, Findings &);

  /// The check's page of the manual, in Markdown.
  llvm::StringRef manual() const;
};

llvm::ArrayRef<Check> allChecks();

/// What one check finds, ordered by place. `groupByCause` makes findings of it.
std::vector<Occurrence> runCheck(const Check &Which,
                                 const analysis::Facts &Program,
                                 const Settings &Config);

} // namespace xfer

#endif
