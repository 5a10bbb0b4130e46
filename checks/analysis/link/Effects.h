// What a call may do, as far as that is known without following it.

#ifndef XFER_CHECKS_ANALYSIS_LINK_EFFECTS_H
#define XFER_CHECKS_ANALYSIS_LINK_EFFECTS_H

#include "checks/analysis/link/Program.h"

namespace xfer::analysis {

/// Any callee may read and write the numbers that it can reach.
struct Effects {
  /// Nothing in the run defines it, so it may name any exported variable.
  bool IsUnseen = false;
  /// It may keep the pointers that it is given; it may overwrite pointers.
  bool Keeps = false, StoresPointers = false;
  /// It copies or moves its arguments into a standard container.
  bool Inserts = false;
  /// It searches a set or a map for its last argument.
  bool LooksUp = false;
  /// Its last two arguments are a new thread's function and its argument.
  bool StartsThread = false;
  /// It may wake another thread, or wait for one.
  bool SignalsThreads = false;

  /// It may register or unregister what it can reach.
  bool Registers = false;
  /// It tells what kind of memory a pointer leads to.
  bool Inspects = false;
  bool Waits = false, ChangesDevice = false, EnablesPeers = false;
  /// It queues work on a device, whatever it is given.
  bool Launches = false;
};

/// \p Callee is null for a call through an unknown pointer.
Effects effectsOf(const Entity *Callee, ir::Behavior May);

} // namespace xfer::analysis

#endif
