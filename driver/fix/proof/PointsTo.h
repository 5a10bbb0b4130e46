// What each value of a program may point to, on any path and from any caller.
//
// Unlike the checks' analysis it assumes nothing: error paths, handlers and
// loops that never run all count, and what code outside the run can reach is
// exposed.

#ifndef XFER_DRIVER_FIX_PROOF_POINTSTO_H
#define XFER_DRIVER_FIX_PROOF_POINTSTO_H

#include "driver/fix/proof/LibraryCalls.h"
#include "driver/fix/proof/Steps.h"
#include "llvm/ADT/BitVector.h"

namespace xfer::proof {

using ObjectId = uint32_t;
using CellId = uint32_t;

/// The first cell, and the first object, stands for all memory that is exposed
/// or that the program did not make.
constexpr CellId Outside = 0;

/// A variable, a function, or all that one step allocates.
struct Object {
  Allocator Memory = Allocator::Unknown;
  StepId Made = NoStep;
  /// The function of a local variable, or else the global or the function.
  EntityId Entity = 0;
  uint32_t Slot = 0;
  /// Code outside the run may read, write, keep and release it.
  bool IsExposed = false;
  /// A library has its address, and may write it in any of its calls.
  bool IsRetained = false;
  /// The step that exposes it, if that is known.
  StepId ExposedBy = NoStep;
  std::vector<CellId> Cells;

  bool isLocal() const { return Memory == Allocator::Stack && Made == NoStep; }
};

/// A field of an object. All elements of an array are one cell.
struct Cell {
  ObjectId Of;
  int64_t Offset;
};

struct PointsTo {
  /// With \p IsPartial, the program has files that are not among its modules.
  PointsTo(const Steps &Code, bool IsPartial);

  /// What an operand of \p Step may point to, null aside.
  llvm::SmallVector<CellId, 4> targets(StepId Step, size_t Operand) const;
  /// Whether it may be null, or one of the handles of the default streams.
  bool mayBeNull(StepId Step, size_t Operand) const;
  /// The variable or the function that a slot or a symbol is the address of.
  ObjectId objectAt(EntityId Function, const ir::Operand &Address) const {
    return Cells[Sets[nodeOf(Function, Address)][0]].Of;
  }
  ObjectId objectMadeBy(StepId Allocation) const {
    return objectAt(
        Code.functionOf(Allocation),
        {.Is = ir::Operand::Kind::Temp, .Value = Code[Allocation].Result});
  }
  llvm::ArrayRef<CellId> contents(CellId Holder) const;
  llvm::ArrayRef<CellId> results(EntityId Function) const;
  const Object &objectOf(CellId Part) const { return Objects[Cells[Part].Of]; }

  /// The functions with a body that a call may run.
  llvm::ArrayRef<EntityId> calleesOf(StepId Call) const;

  std::vector<Object> Objects;
  std::vector<Cell> Cells;
  /// By step: the worst of its callees.
  std::vector<Callee> Calls;
  /// Code outside the run may call the program's exported functions.
  bool IsOpen = false;
  /// By function. An entry has callers that are not seen. Code that is not seen
  /// has the address of a callback, and may run it at any time.
  llvm::BitVector IsEntry, IsCallback;

private:
  friend class Solver;
  using NodeId = uint32_t;

  NodeId nodeOf(EntityId Function, const ir::Operand &O) const;

  const Steps &Code;
  /// What each temp, address, result and cell holds.
  std::vector<llvm::SmallVector<CellId, 2>> Sets;
  /// By entity: the node of its address, which that of its result, those of its
  /// slots and those of its temps follow.
  std::vector<NodeId> FirstNode;
  std::vector<NodeId> Contents;
  llvm::DenseMap<StepId, llvm::SmallVector<EntityId, 1>> Callees;
};

} // namespace xfer::proof

#endif
