// Runs one function, and what it calls, over symbolic values.

#ifndef XFER_CHECKS_ANALYSIS_ENGINE_INTERPRETER_H
#define XFER_CHECKS_ANALYSIS_ENGINE_INTERPRETER_H

#include "checks/analysis/engine/Accesses.h"
#include "checks/analysis/engine/Calls.h"
#include "checks/analysis/engine/Loops.h"
#include "checks/analysis/engine/Probe.h"

namespace xfer::analysis {

class Interpreter {
public:
  explicit Interpreter(Machine &M, const Probe *Watch = nullptr);

  /// Runs the machine's start. The machine is left in the state at its end, if
  /// it has one.
  void run();

  Value enter(EntityId Id, llvm::ArrayRef<Value> Arguments, const Site *Caller);
  /// Runs the states that wait at the blocks from \p Begin up to \p End, which
  /// lie in the loop \p Inside.
  void runBlocks(uint32_t Begin, uint32_t End, const ir::Loop *Inside);
  llvm::ArrayRef<EntityId> stack() const { return Stack; }

private:
  void runBlock(const ir::Block &Block);
  Value execute(const ir::Instruction &I);
  Value arithmetic(const ir::Instruction &I);
  void branch(const ir::Instruction &I);
  bool isWatched(const ir::Instruction &I) const;
  void printState(const ir::Instruction &I);

  Machine &M;
  Algebra &A;
  const Probe *Watch;
  Variables Names;
  Accesses Bytes;
  Threads Others;
  Calls Callees;
  Loops Iterations;
  llvm::SmallVector<EntityId> Stack;
};

} // namespace xfer::analysis

#endif
