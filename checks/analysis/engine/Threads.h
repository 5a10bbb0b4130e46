// Threads. Each is run where it starts, so what it does later, on a signal from
// another, is known only as something that it may do.

#ifndef XFER_CHECKS_ANALYSIS_ENGINE_THREADS_H
#define XFER_CHECKS_ANALYSIS_ENGINE_THREADS_H

#include "checks/analysis/engine/Variables.h"
#include "llvm/ADT/SetVector.h"

namespace xfer::analysis {

class Threads {
public:
  Threads(Machine &M, Variables &Names) : M(M), A(M.A), Names(Names) {}

  void begin(const ir::Instruction &I);
  void end();
  void barrier();
  Value number();

  /// Whether the current frame has just started a thread on its own.
  bool isStarting() const;
  /// A stream's host function is run where it is queued, by this frame.
  void beginCallback() { Queuers.push_back(M.Top); }
  void endCallback() {
    if (isQueuing())
      Queuers.pop_back();
  }
  /// Whether the current frame goes on even if its callee never returns.
  bool outlivesCallee() const { return isStarting() || isQueuing(); }
  /// Notes what a new thread can reach: these pointers, and the variables that
  /// the functions among them name.
  void share(llvm::ArrayRef<Value> Given);
  bool shareAnything() const {
    return !Shared.empty() || !SharedGlobals.empty();
  }
  /// Another thread may use what it can reach, and what lies beside \p Signal.
  void meetAt(llvm::ArrayRef<Value> Signal);

private:
  bool isQueuing() const { return !Queuers.empty() && Queuers.back() == M.Top; }

  Machine &M;
  Algebra &A;
  Variables &Names;
  llvm::SmallVector<const Frame *, 1> Queuers;
  llvm::SetVector<Value> Shared;
  llvm::SparseBitVector<> SharedGlobals;
};

} // namespace xfer::analysis

#endif
