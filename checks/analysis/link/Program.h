// The modules of one program, with their symbols and fields resolved.

#ifndef XFER_CHECKS_ANALYSIS_LINK_PROGRAM_H
#define XFER_CHECKS_ANALYSIS_LINK_PROGRAM_H

#include "checks/analysis/link/FieldKey.h"
#include "checks/analysis/link/Linker.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringRef.h"

namespace xfer::analysis {

/// An index into Program::Entities. That of a variable is its FieldKey too.
using EntityId = uint32_t;

/// Names an entity or a field in every run, and in every program that has it.
using Identity = uint64_t;

struct LinkedModule {
  const ir::Module *Code;
  /// By the module's own symbols, and by its strings where they name fields.
  std::vector<EntityId> Entities;
  std::vector<FieldKey> Fields;
};

/// A function, variable or class table, however many modules mention it.
struct Entity {
  const LinkedModule *Home = nullptr;
  const ir::Symbol *Symbol = nullptr;
  const ir::Function *Body = nullptr;
  /// The entities that its body or its table mentions.
  std::vector<EntityId> Uses;

  /// Stands for the source file that holds its body.
  uint64_t File = 0;

  /// Another function calls it by name.
  bool Called = false;
  bool AddressTaken = false;
  /// For a variable: some function stores to it or takes its address.
  bool Written = false;

  llvm::StringRef name() const { return Home->Code->Strings[Symbol->Name]; }
  bool is(ir::Symbol::Kind Kind) const { return Symbol->Is == Kind; }
  bool isCallback() const {
    return isFunction() && (AddressTaken || name().ends_with("<lambda>"));
  }
  bool isConstant() const { return Body && is(ir::Symbol::Kind::Variable); }
  bool isFunction() const { return Symbol->Is < ir::Symbol::Kind::Variable; }
  /// It is a function that the user wrote, and not one of a library or of the
  /// lowering.
  bool isUsers() const {
    return is(ir::Symbol::Kind::Function) || is(ir::Symbol::Kind::Initializer);
  }
  /// The method of this name in a class table, or 0.
  EntityId method(llvm::StringRef Name) const;
  /// The entity that \p O, a symbol in its body, stands for.
  EntityId resolve(const ir::Operand &O) const {
    assert(O.Is == ir::Operand::Kind::Symbol && "not a symbol");
    return Home->Entities[O.Value];
  }
};

class Program {
public:
  explicit Program(const ModuleList &Members);
  Program(const Program &) = delete;

  std::vector<LinkedModule> Modules;
  /// Entry 0 is not used.
  std::vector<Entity> Entities;
  EntityId Main = 0;
  std::vector<EntityId> Initializers;

  /// One more than the greatest entity or field.
  FieldKey keyCount() const { return Identities.size(); }
  /// The functions that mention a field or a variable.
  llvm::ArrayRef<EntityId> usersOf(FieldKey Key) const {
    return Users[fieldOf(Key)];
  }
  /// The name of a field or a variable.
  llvm::StringRef nameOf(FieldKey Key) const;

  /// These take an entity as well as a key. `find` gives 0 for none.
  Identity identityOf(FieldKey Key) const;
  FieldKey find(Identity Name) const;

private:
  void resolveSymbols();
  void scan(EntityId Function);
  /// Gives the key that \p Name has, or the next one.
  FieldKey intern(Identity Name);

  std::vector<Identity> Identities{0};
  llvm::DenseMap<Identity, FieldKey> Keys;
  std::vector<std::vector<EntityId>> Users{{}};
  std::vector<llvm::StringRef> FieldNames;
};

/// Whether \p I makes a stream that need not keep in step with the legacy one.
inline bool mayMakeNonBlockingStream(const ir::Instruction &I) {
  if (I.Code != ir::Op::Allocate || I.Memory != Allocator::Stream)
    return false;
  const ir::Operand &Flags = I.Operands[ir::AllocateFlags];
  return !Flags.isConstant() || Flags.Value;
}

/// Calls \p Visit on each instruction of \p Body.
template <typename Visitor>
void forEachInstruction(const ir::Function &Body, Visitor &&Visit) {
  for (const ir::Block &Block : Body.Blocks)
    for (const ir::Instruction &I : Block.Instructions)
      Visit(I);
}

} // namespace xfer::analysis

#endif
