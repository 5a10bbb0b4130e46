// The modules of one program with their symbols resolved, and what can be told
// of each function without running it.

#ifndef XFER_CHECKS_ANALYSIS_LINK_PROGRAM_H
#define XFER_CHECKS_ANALYSIS_LINK_PROGRAM_H

#include "checks/analysis/link/FieldKey.h"
#include "checks/analysis/link/Linker.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"

namespace xfer::analysis {

/// An index into Program::Entities. That of a variable is its FieldKey too.
using EntityId = uint32_t;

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
  /// What its body or its table mentions, and the other way round.
  std::vector<EntityId> Uses, Users;

  /// Another function calls it by name.
  bool Called = false;
  bool AddressTaken = false;
  /// It, or something that it uses, holds an operation that a check judges.
  bool IsRelevant = false;
  /// Likewise: it registers or unregisters a buffer; it allocates, stores a
  /// pointer or calls through one; it does the last.
  bool Registers = false, MovesPointers = false, CallsPointers = false;
  /// For a variable: some function stores to it or takes its address.
  bool Written = false;

  llvm::StringRef name() const { return Home->Code->Strings[Symbol->Name]; }
  bool is(ir::Symbol::Kind Kind) const { return Symbol->Is == Kind; }
  bool isConstant() const { return Body && is(ir::Symbol::Kind::Variable); }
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
  std::vector<const ir::Instruction *> PeerEnablings;
  bool AsksAboutPeers = false;

  /// The functions that mention a field or a variable.
  llvm::ArrayRef<EntityId> usersOf(FieldKey Key) const;
  /// The variables that a function, or what it calls, can name.
  llvm::ArrayRef<EntityId> globalsOf(EntityId Function) const;
  /// Calls \p Visit on all that \p Start reaches through \p Edges, itself too.
  /// It goes no further from one for which \p Visit returns false.
  void walk(llvm::ArrayRef<EntityId> Start,
            std::vector<EntityId> Entity::*Edges,
            llvm::function_ref<bool(EntityId)> Visit) const;

private:
  void resolveSymbols();
  void scan(EntityId Function);
  void spreadToUsers(bool Entity::*Property);

  mutable llvm::DenseMap<EntityId, std::vector<EntityId>> GlobalsOf;
  llvm::StringMap<FieldKey> FieldKeys;
  llvm::DenseMap<FieldKey, std::vector<EntityId>> FieldUsers;
};

} // namespace xfer::analysis

#endif
