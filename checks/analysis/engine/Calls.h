// Finds the callee of a call, and follows it if the budget allows.

#ifndef XFER_CHECKS_ANALYSIS_ENGINE_CALLS_H
#define XFER_CHECKS_ANALYSIS_ENGINE_CALLS_H

#include "checks/analysis/engine/Exploration.h"
#include "checks/analysis/engine/Havoc.h"

namespace xfer::analysis {

class Interpreter;

/// In steps of Algebra::Effort, for one call of irrelevant code.
constexpr uint64_t IrrelevantAllowance = 100'000;

class Calls {
public:
  Calls(Machine &M, Interpreter &Runner, Exploration &Shared, Variables &Names,
        Threads &Others)
      : M(M), A(M.A), Runner(Runner), Shared(Shared), Others(Others),
        Unknown(M, Names, Others) {}

  Value call(const ir::Instruction &I, Value Callee,
             llvm::ArrayRef<Value> Arguments);
  /// The method that \p I names in the class table \p Table.
  Value method(const ir::Instruction &I, Value Table);

private:
  Value callEither(const ir::Instruction &I, const Atom &Choice,
                   llvm::ArrayRef<Value> Arguments);
  Value follow(const ir::Instruction &I, EntityId Id,
               llvm::ArrayRef<Value> Arguments);
  Value skip(const ir::Instruction &I, EntityId Id,
             llvm::ArrayRef<Value> Arguments);

  Machine &M;
  Algebra &A;
  Interpreter &Runner;
  Exploration &Shared;
  Threads &Others;
  Havoc Unknown;

  /// The step at which the last call that ran long past its deadline ended.
  uint64_t LastOverrun = 0;
  /// What the virtual methods that could not be resolved may do.
  llvm::DenseMap<Value, ir::Behavior> UnknownMethods;
};

} // namespace xfer::analysis

#endif
