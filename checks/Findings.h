// Collects what a check says in each calling context, and makes of it one
// finding for each place.

#ifndef XFER_CHECKS_FINDINGS_H
#define XFER_CHECKS_FINDINGS_H

#include "checks/Finding.h"
#include "checks/analysis/cuda/Facts.h"
#include "llvm/ADT/Twine.h"

namespace xfer {

/// A warning in one calling context.
class Warning {
public:
  /// A note with no site is left out.
  Warning &note(const analysis::Site *Where, const llvm::Twine &Text);
  /// Notes where \p Memory comes from, as "\p Role is allocated here".
  Warning &origin(const analysis::Buffer &Memory, const llvm::Twine &Role);
  /// Notes the innermost of \p Loops, and makes the impact high.
  Warning &repeats(const analysis::Recurrences &Loops);
  Warning &repeats(const analysis::Recurrence &In);
  /// Puts the warning on \p Statement, which leads to the flagged call.
  Warning &standOn(const analysis::Site *Statement);
  Warning &advise(const llvm::Twine &Text);
  Warning &highIf(bool Condition);
  /// These set the parameters of the pattern. A large size is of high impact.
  Warning &size(const analysis::Amount &Bytes);
  Warning &memory(llvm::StringRef Kind);
  Warning &devices(std::optional<int> Source, std::optional<int> Destination);
  Warning &copy(const analysis::Copy &Record);
  Warning &requestFix(std::optional<FixRequest> Change);

private:
  friend class Findings;

  analysis::Call Flagged;
  const analysis::Site *Statement = nullptr;
  /// What the proof refers to, which the notes on callers lead up to.
  std::vector<const analysis::Site *> Evidence;
  const analysis::Site *Origin = nullptr;
  Finding Result;
};

class Findings {
public:
  Warning &warn(const analysis::Call &Flagged, const llvm::Twine &Message);
  /// Says that the call is used well in this context, so that a warning from
  /// another belongs on the caller that differs.
  void approve(const analysis::Call &Fine) { Approved.push_back(Fine.Where); }

  std::vector<Finding> finish(llvm::StringRef Check) &&;

private:
  std::deque<Warning> Warnings;
  std::vector<const analysis::Site *> Approved;
};

/// The site in the function of \p Peer through which \p Inner is reached, or
/// the outermost caller of \p Inner if it is not reached from there.
const analysis::Site *statementBeside(const analysis::Site *Inner,
                                      const analysis::Site *Peer);

} // namespace xfer

#endif
