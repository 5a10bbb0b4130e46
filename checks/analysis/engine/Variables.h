// The values of operands, and the objects of local and global variables, each
// made when it is first named.

#ifndef XFER_CHECKS_ANALYSIS_ENGINE_VARIABLES_H
#define XFER_CHECKS_ANALYSIS_ENGINE_VARIABLES_H

#include "checks/analysis/engine/Machine.h"
#include "llvm/ADT/FunctionExtras.h"

namespace xfer::analysis {

class Variables {
public:
  /// \p Initialize runs the function that gives a constant its value.
  Variables(Machine &M, llvm::unique_function<void(EntityId)> Initialize)
      : M(M), A(M.A), H(M.H), Initialize(std::move(Initialize)) {}

  Value operand(const ir::Operand &O);
  Value operand(const ir::Instruction &I, size_t Index) {
    return operand(I.Operands[Index]);
  }
  Pointee targets(const ir::Operand &Address);
  ObjectId slot(size_t Index);
  ObjectId global(EntityId Id);

  /// The field or the global that \p Address was last reached as, or 0.
  FieldKey fieldAt(Value Address) const { return FieldAt.lookup(Address); }
  void setFieldAt(Value Address, FieldKey Key) { FieldAt[Address] = Key; }

  /// Notes that code outside the run has run, and gives the globals so far that
  /// it could write. Those that are named later start unknown.
  std::vector<EntityId> expose();

private:
  void initializeConstant(EntityId Id, ObjectId Storage);

  Machine &M;
  Algebra &A;
  Heap &H;
  llvm::unique_function<void(EntityId)> Initialize;

  llvm::DenseMap<EntityId, ObjectId> Globals;
  llvm::DenseMap<Value, FieldKey> FieldAt;
  std::vector<EntityId> Exported;
  bool UnseenCodeRan = false;
};

} // namespace xfer::analysis

#endif
