// The values of operands, and the objects of local and global variables, each
// made when it is first named.

#ifndef XFER_CHECKS_ANALYSIS_ENGINE_VARIABLES_H
#define XFER_CHECKS_ANALYSIS_ENGINE_VARIABLES_H

#include "checks/analysis/engine/Machine.h"
#include "llvm/ADT/FunctionExtras.h"

namespace xfer::analysis {

/// The exported globals that the path has named since code outside the run last
/// had them. The others hold nothing that such code could spoil.
struct NamedGlobals {
  SharedMap<bool> Objects;

  void join(const NamedGlobals &Other, Joiner &) { add(Other); }
  bool widen(const NamedGlobals &Back, Widening &) {
    add(Back);
    return false;
  }
  void print(Printer &) const {}
  void add(const NamedGlobals &Other);
};

class Variables : Property<NamedGlobals> {
public:
  /// \p Initialize runs the function that gives a constant its value.
  Variables(Machine &M, llvm::unique_function<void(EntityId)> Initialize)
      : Property(M), Initialize(std::move(Initialize)) {}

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

  /// The field, or the global, whose address \p O is by its making.
  FieldKey fieldOf(const ir::Operand &O) const;

  /// Notes that the path uses this object, which may be a global.
  void noteUse(ObjectId Id);
  /// The globals so far that a callee can name.
  llvm::SmallVector<std::pair<EntityId, ObjectId>>
  namedBy(const Summary &Callee);
  /// Of those that are named later, the ones that it writes start unknown.
  void disturb(const Summary &Callee) {
    if (M.startsAtMain())
      Disturbed |= Callee.Stores;
  }
  /// Does both for code outside the run.
  llvm::SmallVector<ObjectId> expose();

private:
  void initializeConstant(EntityId Id, ObjectId Storage);

  llvm::unique_function<void(EntityId)> Initialize;

  llvm::DenseMap<EntityId, ObjectId> Globals;
  llvm::DenseMap<Value, FieldKey> FieldAt;
  llvm::SparseBitVector<> Named, Disturbed;
  llvm::DenseSet<ObjectId> Exported;
  bool UnseenCodeRan = false;
};

} // namespace xfer::analysis

#endif
