// Symbols with one link name become one entity. A symbol with none, such as a
// static function, is an entity of its module's own.

#include "checks/analysis/link/Program.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace xfer::analysis {

using ir::Op;
using SymbolKind = ir::Symbol::Kind;

Program::Program(const ModuleList &Members) : Entities(1) {
  for (const ir::Module *Unit : Members)
    Modules.push_back({Unit, {}, std::vector<FieldKey>(Unit->Strings.size())});
  resolveSymbols();
  for (EntityId Id = 1; Id < Entities.size(); ++Id)
    scan(Id);
  for (bool Entity::*Property :
       {&Entity::IsRelevant, &Entity::Registers, &Entity::MovesPointers,
        &Entity::CallsPointers})
    spreadToUsers(Property);
}

void Program::resolveSymbols() {
  StringMap<EntityId> Linked;
  for (LinkedModule &Unit : Modules) {
    for (const ir::Symbol &Symbol : Unit.Code->Symbols) {
      EntityId Id = Entities.size();
      if (Symbol.LinkName)
        Id = Linked.try_emplace(Unit.Code->Strings[Symbol.LinkName], Id)
                 .first->second;
      if (Id == Entities.size())
        Entities.emplace_back();
      Entity &Known = Entities[Id];
      if (!Known.Symbol || (Symbol.Defined && !Known.Symbol->Defined))
        Known = {.Home = &Unit, .Symbol = &Symbol};
      Unit.Entities.push_back(Id);
    }
    for (const ir::Function &Body : Unit.Code->Functions) {
      EntityId Id = Unit.Entities[Body.Symbol];
      if (Entities[Id].Home == &Unit)
        Entities[Id].Body = &Body;
      if (Entities[Id].Body == &Body &&
          Entities[Id].is(SymbolKind::Initializer))
        Initializers.push_back(Id);
    }
  }
  if (EntityId Id = Linked.lookup("main"); Entities[Id].Body)
    Main = Id;
}

static bool isCuda(const ir::Instruction &I) {
  if (I.Code == Op::Allocate || I.Code == Op::Release)
    return I.Memory >= Allocator::Pinned;
  return I.Code >= Op::Register && I.Code <= Op::CanAccessPeer;
}

static bool callsPointer(const ir::Instruction &I) {
  return I.Code == Op::Call && I.Operands[0].Is == ir::Operand::Kind::Temp;
}

static bool movesPointers(const ir::Instruction &I) {
  return I.Code == Op::Allocate || I.Code == Op::Release ||
         (I.Code == Op::Store && I.has(ir::Pointer) &&
          I.Operands[0].Is != ir::Operand::Kind::Slot) ||
         callsPointer(I);
}

void Program::scan(EntityId Id) {
  Entity &Self = Entities[Id];
  LinkedModule &Unit = Modules[Self.Home - Modules.data()];
  SetVector<EntityId> Uses;
  for (const ir::Method &Method : Self.Symbol->Methods)
    Uses.insert(Unit.Entities[Method.Symbol]);

  auto Scan = [&](const ir::Instruction &I) {
    Self.IsRelevant |= isCuda(I);
    Self.MovesPointers |= movesPointers(I);
    Self.CallsPointers |= callsPointer(I);
    Self.Registers |=
        I.Code == Op::Register || (I.Code == Op::Unregister && I.Operands[0]);
    AsksAboutPeers |= I.Code == Op::CanAccessPeer;
    if (I.Code == Op::EnablePeer)
      PeerEnablings.push_back(&I);
    if (I.Code == Op::Field && I.Name) {
      FieldKey &Key = Unit.Fields[I.Name];
      if (!Key)
        Key = FieldKeys
                  .try_emplace(Unit.Code->Strings[I.Name],
                               Entities.size() + FieldKeys.size())
                  .first->second;
      if (auto &Users = FieldUsers[Key]; Users.empty() || Users.back() != Id)
        Users.push_back(Id);
    }
    for (auto [Index, O] : enumerate(I.Operands)) {
      if (O.Is != ir::Operand::Kind::Symbol)
        continue;
      EntityId Used = Unit.Entities[O.Value];
      Uses.insert(Used);
      bool IsCallee = I.Code == Op::Call && Index == 0;
      Entities[Used].Called |= IsCallee && Used != Id;
      Entities[Used].AddressTaken |= !IsCallee;
      Entities[Used].Written |= I.Code != Op::Load && !O.ReadOnly;
    }
  };
  if (Self.Body)
    for (const ir::Block &Block : Self.Body->Blocks)
      for_each(Block.Instructions, Scan);

  Self.Uses.assign(Uses.begin(), Uses.end());
  for (EntityId Used : Uses)
    Entities[Used].Users.push_back(Id);
}

void Program::spreadToUsers(bool Entity::*Property) {
  std::vector<EntityId> Sources;
  for (EntityId Id = 1; Id < Entities.size(); ++Id)
    if (Entities[Id].*Property)
      Sources.push_back(Id);
  walk(Sources, &Entity::Users,
       [&](EntityId Id) { return Entities[Id].*Property = true; });
}

void Program::walk(ArrayRef<EntityId> Start,
                   std::vector<EntityId> Entity::*Edges,
                   function_ref<bool(EntityId)> Visit) const {
  SetVector<EntityId> Seen(Start.begin(), Start.end());
  for (size_t Next = 0; Next < Seen.size(); ++Next)
    if (EntityId Id = Seen[Next]; Visit(Id))
      Seen.insert_range(Entities[Id].*Edges);
}

ArrayRef<EntityId> Program::globalsOf(EntityId Function) const {
  auto [Entry, IsNew] = GlobalsOf.try_emplace(Function);
  std::vector<EntityId> &Named = Entry->second;
  if (IsNew)
    walk(Function, &Entity::Uses, [&](EntityId Id) {
      if (Entities[Id].is(SymbolKind::Variable))
        Named.push_back(Id);
      return true;
    });
  return Named;
}

ArrayRef<EntityId> Program::usersOf(FieldKey Key) const {
  FieldKey Field = fieldOf(Key);
  if (Field < Entities.size())
    return Entities[Field].Users;
  return FieldUsers.find(Field)->second;
}

} // namespace xfer::analysis
