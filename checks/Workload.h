// Tells a program's work from its set-up: whether a work loop repeats a call,
// how often, and why. docs/impact.md has the rules.

#ifndef XFER_CHECKS_WORKLOAD_H
#define XFER_CHECKS_WORKLOAD_H

#include "checks/CodeShapes.h"
#include "checks/Settings.h"
#include "llvm/ADT/DenseSet.h"

namespace xfer {

/// How a call recurs.
struct Pace {
  bool InWorkLoop = false;
  /// Why it is in one, or is not, as a clause.
  std::string Reason = "no work loop repeats it";
  /// The work loop if that is in sight, and else the innermost loop, if any.
  std::optional<analysis::Recurrence> In;
  /// How often it is taken to run.
  double Times = 1;
};

class Workload {
public:
  Workload(const analysis::Facts &Program, const Settings &Config);

  /// \p Loops lie around the call at \p At, innermost first.
  Pace paceOf(const analysis::Site *At,
              llvm::ArrayRef<analysis::Recurrence> Loops);
  /// For memory that the statement \p Owner holds, and that \p Loops acquire
  /// and release each time. \p Innermost is the record of the first.
  Pace paceOf(const analysis::Churn &Innermost, const analysis::Site *Owner,
              llvm::ArrayRef<analysis::Recurrence> Loops);
  /// The same for memory that each call of a start acquires and releases. None
  /// unless callers that are out of sight are taken to repeat \p Owner.
  std::optional<Pace> paceOfEachCall(const analysis::Churn &Record,
                                     const analysis::Site *Owner);

  CodeShapes &shapes() { return Shapes; }

private:
  Pace
  judge(const analysis::Site *At, llvm::ArrayRef<analysis::Recurrence> Loops,
        bool OnEachCall,
        llvm::function_ref<const char *(const analysis::Loop *)> WhyAmortised);
  std::optional<Pace> configured(const analysis::Site *At) const;
  std::string excuseBelow(const analysis::Site *At, const analysis::Loop &In);
  std::string excuseOf(const analysis::Loop &In);
  std::optional<Pace> paceOfEntry(const analysis::Site *At);
  std::optional<Pace> paceOfEntry(const analysis::Entity &Function);
  bool servesWorkLoop(const analysis::Churn &Record,
                      const analysis::Site *Owner);

  const Settings &Config;
  CodeShapes Shapes;
  llvm::DenseSet<const analysis::Site *> OnEachCall;
  llvm::DenseMap<const analysis::Entity *,
                 llvm::SmallVector<const analysis::Site *, 1>>
      Approaches;
};

} // namespace xfer

#endif
