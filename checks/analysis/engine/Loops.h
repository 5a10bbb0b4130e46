// A loop is run twice: its first iteration exactly, and then one that stands
// for all the later ones. Whatever is said to repeat is seen in the second.

#ifndef XFER_CHECKS_ANALYSIS_ENGINE_LOOPS_H
#define XFER_CHECKS_ANALYSIS_ENGINE_LOOPS_H

#include "checks/analysis/engine/Variables.h"

namespace xfer::analysis {

class Interpreter;

class Loops {
public:
  Loops(Machine &M, Interpreter &Runner, Variables &Names)
      : M(M), A(M.A), H(M.H), Runner(Runner), Names(Names) {}

  /// Takes the machine's state, and sends those that leave \p L to their
  /// blocks.
  void run(const ir::Loop &L);

private:
  struct Pass;
  struct Beginning;
  Pass runPass(const ir::Loop &L, State Start, bool TestOnly = false);
  Pass runOnce(const ir::Loop &L, State Start);
  void lookAhead(const ir::Loop &L, State Next);
  Pass runUntilStable(const ir::Loop &L, State &Head, Widening &Guess);
  void runLaterIterations(const ir::Loop &L, const Beginning &Before,
                          Pass &First);

  Machine &M;
  Algebra &A;
  Heap &H;
  Interpreter &Runner;
  Variables &Names;
  unsigned Depth = 0;
  bool IsLookingAhead = false;
};

} // namespace xfer::analysis

#endif
