// Finds the callee of a call, and follows it or applies its summary.

#ifndef XFER_CHECKS_ANALYSIS_ENGINE_CALLS_H
#define XFER_CHECKS_ANALYSIS_ENGINE_CALLS_H

#include "checks/analysis/engine/Havoc.h"

namespace xfer::analysis {

class Interpreter;

class Calls {
public:
  Calls(Machine &M, Interpreter &Runner, Variables &Names, Threads &Others)
      : M(M), A(M.A), Runner(Runner), Names(Names), Others(Others),
        Unknown(M, Names, Others) {}

  Value call(const ir::Instruction &I, Value Callee,
             llvm::ArrayRef<Value> Arguments);
  /// The method that \p I names in the class table \p Table.
  Value method(const ir::Instruction &I, Value Table);

private:
  using Arguments = llvm::ArrayRef<Value>;

  Value callEither(const ir::Instruction &I, const Atom &Choice,
                   Arguments Given);
  Value callIndirect(const ir::Instruction &I, Arguments Given);
  Value callFunction(const ir::Instruction &I, EntityId Id, Arguments Given);
  bool usesWatched(const Summary &Callee, Arguments Given);
  std::optional<CutReason> reasonToCut(EntityId Id, Arguments Given);
  Value follow(const ir::Instruction &I, EntityId Id, Arguments Given);
  void cut(const ir::Instruction &I, EntityId Id, CutReason Why,
           Arguments Given);
  void runCallbacks(const ir::Instruction &I, Arguments Given);

  Machine &M;
  Algebra &A;
  Interpreter &Runner;
  Variables &Names;
  Threads &Others;
  Havoc Unknown;
};

} // namespace xfer::analysis

#endif
