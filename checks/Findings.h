// Collects what a check says in each calling context, and makes of it one
// occurrence for each place that pays.

#ifndef XFER_CHECKS_FINDINGS_H
#define XFER_CHECKS_FINDINGS_H

#include "checks/Warning.h"
#include <list>

namespace xfer {

class Findings {
public:
  Findings(const analysis::Facts &Program, const Settings &Config)
      : Work(Program, Config) {}

  Warning &warn(const analysis::Call &Flagged, const llvm::Twine &Message);
  /// Says that the call is used well in this context, so that a warning from
  /// another belongs on the caller that differs.
  void approve(const analysis::Call &Fine) { Approved.push_back(Fine.Where); }
  /// For a check that speaks only of work loops.
  Workload &workload() { return Work; }

  std::vector<Occurrence> finish(llvm::StringRef Check) &&;

private:
  void assignBlame();
  static const analysis::Site *payerOf(const Warning &W);
  const analysis::Site *bufferOf(const Warning &W);
  std::vector<Cause> causesOf(const Warning &W);
  Occurrence describe(llvm::ArrayRef<const Warning *> Contexts);

  Workload Work;
  std::list<Warning> Warnings;
  std::vector<const analysis::Site *> Approved;
};

} // namespace xfer

#endif
