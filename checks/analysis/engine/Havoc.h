// Applies a summary to what a call that is not followed can reach.

#ifndef XFER_CHECKS_ANALYSIS_ENGINE_HAVOC_H
#define XFER_CHECKS_ANALYSIS_ENGINE_HAVOC_H

#include "checks/analysis/engine/Threads.h"

namespace xfer::analysis {

class Havoc {
public:
  Havoc(Machine &M, Variables &Names, Threads &Others)
      : M(M), A(M.A), H(M.H), Names(Names), Others(Others) {}

  /// The call's callee, or one that it may call, does what \p Call says.
  void apply(const event::UnknownCall &Call);
  /// The functions whose addresses the call \p I is given.
  llvm::SmallVector<EntityId, 2> callbacksOf(const ir::Instruction &I,
                                             llvm::ArrayRef<Value> Arguments);

private:
  void reach(const event::UnknownCall &Call, Value Pointer, Value Size,
             Use Itself, Use Beyond);
  void use(const event::UnknownCall &Call, const Target &T, Value Size,
           Use Uses, bool IsArgument);
  bool isTestedFlag(Value Content);
  Value spare(const event::UnknownCall &Call, ObjectId Owner, const Cell &C,
              Use Uses);
  void reachGlobals(const event::UnknownCall &Call);
  void publish(const event::UnknownCall &Call, Value Object, Value Size);

  Machine &M;
  Algebra &A;
  Heap &H;
  Variables &Names;
  Threads &Others;
};

} // namespace xfer::analysis

#endif
