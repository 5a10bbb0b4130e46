// Who may call whom: by name, through the class hierarchy, and through the
// fields, tables and parameters in which functions' addresses are kept.

#ifndef XFER_CHECKS_ANALYSIS_LINK_CALLGRAPH_H
#define XFER_CHECKS_ANALYSIS_LINK_CALLGRAPH_H

#include "checks/analysis/link/Program.h"

namespace xfer::analysis {

struct IndirectCall {
  /// The functions of the program that it may lead to. Code outside the run may
  /// add others.
  std::vector<EntityId> Targets;
  /// What the name of a virtual method says of it.
  ir::Behavior May = ir::Behavior::None;
};

class CallGraph {
public:
  explicit CallGraph(const Program &Code);

  const IndirectCall &indirect(const ir::Instruction &Call) const {
    auto Known = Targets.find(&Call);
    return Known == Targets.end() ? Unresolved : Known->second;
  }
  /// The callee of a call in \p Caller, or the targets of an indirect one.
  llvm::ArrayRef<EntityId> calleesOf(const Entity &Caller,
                                     const ir::Instruction &Call) const;

  /// These count a function whose address is passed or stored as called.
  llvm::ArrayRef<EntityId> calleesOf(EntityId Id) const { return Callees[Id]; }
  llvm::ArrayRef<EntityId> callersOf(EntityId Id) const { return Callers[Id]; }
  /// The sets of functions that call each other, callees first.
  llvm::ArrayRef<std::vector<EntityId>> components() const {
    return Components;
  }

  bool callEachOther(EntityId First, EntityId Second) const {
    return ComponentOf[First] == ComponentOf[Second];
  }

private:
  void findComponents();

  llvm::DenseMap<const ir::Instruction *, IndirectCall> Targets;
  IndirectCall Unresolved;
  std::vector<std::vector<EntityId>> Callees, Callers, Components;
  std::vector<uint32_t> ComponentOf;
};

} // namespace xfer::analysis

#endif
