// The records of loops, and which of those around it repeat a call.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_REPETITION_H
#define XFER_CHECKS_ANALYSIS_CUDA_REPETITION_H

#include "checks/analysis/cuda/Events.h"
#include "checks/analysis/engine/Machine.h"

namespace xfer::analysis {

/// Whether each iteration that goes round takes \p Path, if one does.
bool runsEachTime(const Conditions &Path, const event::EndIteration &E);

class Repetition {
public:
  explicit Repetition(Machine &M);

  /// Each open loop, outermost first, with the draft of its record.
  auto open() {
    return llvm::zip_equal(M.OpenLoops, llvm::make_pointee_range(Drafts));
  }
  /// The record of the loop whose iteration is ending.
  Loop &ending() const { return *Drafts.back(); }
  const OpenLoop &loopOf(const Recurrence &Repeat) const;

  /// Fills \p Into, which must stay in place, with the loops around the current
  /// path. Each is taken out again at its end if it does not repeat the path.
  /// Recursion and the start's callers are added when the start ends.
  void findRecurrences(Recurrences &Into);

  void on(const event::BeginIteration &E);
  void on(const event::DropIteration &) { Drafts.pop_back(); }
  void on(const event::EndIteration &E);
  /// Comes after all the properties have seen the end of the iteration.
  void close() { Drafts.pop_back(); }
  void on(const event::Launch &) { noteLaunch(); }
  void noteLaunch();
  void on(const event::Cut &E);
  void on(const event::Finish &E);
  /// Whether the cut call is one by which the start goes on to other arguments.
  bool recurses(const event::Cut &E) const;

private:
  struct Candidate {
    Recurrences *Loops;
    Conditions Path;
    bool OnOwnThread;
  };
  struct RecursiveCall {
    const Site *Where;
    Conditions Path;
  };

  bool isDoneOnce(const Conditions &Path) const;

  Machine &M;
  Log<Loop> Loops;
  Log<Candidate> Candidates;
  Log<RecursiveCall> RecursiveCalls;
  llvm::SmallVector<Loop *> Drafts;
};

} // namespace xfer::analysis

#endif
