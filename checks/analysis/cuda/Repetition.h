// The records of loops, and which of those around it repeat a call.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_REPETITION_H
#define XFER_CHECKS_ANALYSIS_CUDA_REPETITION_H

#include "checks/analysis/cuda/Events.h"
#include "checks/analysis/engine/Machine.h"

namespace xfer::analysis {

class Repetition {
public:
  explicit Repetition(Machine &M)
      : M(M), Loops(M.Output), Candidates(M.Output) {}

  /// Each open loop, outermost first, with the draft of its record.
  auto open() {
    return llvm::zip_equal(M.OpenLoops, llvm::make_pointee_range(Drafts));
  }
  /// The record of the loop whose iteration is ending.
  Loop &ending() const { return *Drafts.back(); }
  const OpenLoop &loopOf(const Recurrence &Repeat) const;

  /// Fills \p Into, which must stay in place, with the loops around the current
  /// path. Each is taken out again at its end if it does not repeat the path.
  void findRecurrences(Recurrences &Into);

  void on(const event::BeginIteration &E);
  void on(const event::DropIteration &) { Drafts.pop_back(); }
  void on(const event::EndIteration &E);
  /// Comes after all the properties have seen the end of the iteration.
  void close() { Drafts.pop_back(); }
  void on(const event::Launch &) { noteLaunch(); }
  void noteLaunch();
  void on(const event::Finish &E) { E.Out.Loops = Loops.take(); }

private:
  struct Candidate {
    Recurrences *Loops;
    Conditions Path;
  };

  Machine &M;
  Log<Loop> Loops;
  Log<Candidate> Candidates;
  llvm::SmallVector<Loop *> Drafts;
};

} // namespace xfer::analysis

#endif
