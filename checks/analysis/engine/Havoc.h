// Calls that are not followed: they may read, write or keep what they reach.

#ifndef XFER_CHECKS_ANALYSIS_ENGINE_HAVOC_H
#define XFER_CHECKS_ANALYSIS_ENGINE_HAVOC_H

#include "checks/analysis/engine/Threads.h"

namespace xfer::analysis {

class Havoc {
public:
  Havoc(Machine &M, Variables &Names, Threads &Others)
      : M(M), A(M.A), H(M.H), Names(Names), Others(Others) {}

  /// \p Callee is 0 for a call through an unknown pointer.
  Value call(const ir::Instruction &I, EntityId Callee, const Effects &Does,
             llvm::ArrayRef<Value> Arguments);
  /// Makes the numbers that call \p I gave unknown.
  Value forgetResult(const ir::Instruction &I, Value Result);

private:
  void escape(Value Pointer, const ir::Operand &As, const Effects &Does);
  void escapeGlobalsOf(EntityId Function, const Effects &Does);
  void publish(Value Object, const ir::Operand &As);
  void lookUp(Value Key, const ir::Operand &As);

  Machine &M;
  Algebra &A;
  Heap &H;
  Variables &Names;
  Threads &Others;
};

} // namespace xfer::analysis

#endif
