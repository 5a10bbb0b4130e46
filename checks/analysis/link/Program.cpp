// Symbols with one link name become one entity. A symbol with none, such as a
// static function, is an entity of its module's own.

#include "checks/analysis/link/Program.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StableHashing.h"

using namespace llvm;

namespace xfer::analysis {

/// An identity keeps the level of its key in these bits.
constexpr unsigned LevelBits = 3;

/// The top bit stays clear, since DenseMap reserves the greatest keys.
static Identity toIdentity(stable_hash Hash) {
  return Hash >> (LevelBits + 1) << LevelBits;
}

EntityId Entity::method(StringRef Name) const {
  for (const ir::Method &Entry : Symbol->Methods)
    if (Home->Code->Strings[Entry.Name] == Name)
      return Home->Entities[Entry.Symbol];
  return 0;
}

Program::Program(const ModuleList &Members) : Entities(1) {
  for (const ir::Module *Unit : Members)
    Modules.push_back({Unit, {}, std::vector<FieldKey>(Unit->Strings.size())});
  resolveSymbols();
  for (EntityId Id = 1; Id < Entities.size(); ++Id)
    scan(Id);
}

FieldKey Program::intern(Identity Name) {
  auto [Known, IsNew] = Keys.try_emplace(Name, Identities.size());
  if (IsNew) {
    Identities.push_back(Name);
    Users.emplace_back();
  }
  return Known->second;
}

void Program::resolveSymbols() {
  for (LinkedModule &Unit : Modules) {
    const ir::Module &Code = *Unit.Code;
    stable_hash File = xxh3_64bits(Code.MainFile);
    // Overloads, instances and lambdas with no link name go by their order.
    std::vector<uint32_t> Namesakes(Code.Strings.size());
    for (const ir::Symbol &Symbol : Code.Symbols) {
      EntityId Id = intern(toIdentity(
          Symbol.LinkName ? xxh3_64bits(Code.Strings[Symbol.LinkName])
                          : stable_hash_combine(
                                File, xxh3_64bits(Code.Strings[Symbol.Name]),
                                Namesakes[Symbol.Name]++)));
      if (Id == Entities.size())
        Entities.emplace_back();
      Entity &Known = Entities[Id];
      if (!Known.Symbol || (Symbol.Defined && !Known.Symbol->Defined))
        Known = {.Home = &Unit, .Symbol = &Symbol};
      Unit.Entities.push_back(Id);
    }
    for (const ir::Function &Body : Code.Functions) {
      EntityId Id = Unit.Entities[Body.Symbol];
      if (Entities[Id].Home != &Unit)
        continue;
      Entities[Id].Body = &Body;
      if (Entities[Id].is(ir::Symbol::Kind::Initializer))
        Initializers.push_back(Id);
    }
  }
  if (EntityId Id = find(toIdentity(xxh3_64bits("main"))); Entities[Id].Body)
    Main = Id;
}

void Program::scan(EntityId Id) {
  Entity &Self = Entities[Id];
  LinkedModule &Unit = Modules[Self.Home - Modules.data()];
  auto Mention = [&](FieldKey Key) {
    if (!Users[Key].empty() && Users[Key].back() == Id)
      return;
    Users[Key].push_back(Id);
    if (Key < Entities.size())
      Self.Uses.push_back(Key);
  };
  for (const ir::Method &Method : Self.Symbol->Methods) {
    Mention(Unit.Entities[Method.Symbol]);
    Entities[Unit.Entities[Method.Symbol]].AddressTaken = true;
  }
  if (!Self.Body)
    return;

  forEachInstruction(*Self.Body, [&](const ir::Instruction &I) {
    if (!Self.File && I.Where)
      Self.File =
          xxh3_64bits(Unit.Code->Strings[Unit.Code->Spans[I.Where].File]);
    if (I.Code == ir::Op::Field && I.Name) {
      FieldKey &Key = Unit.Fields[I.Name];
      if (StringRef Name = Unit.Code->Strings[I.Name]; !Key) {
        Key = intern(toIdentity(~xxh3_64bits(Name)));
        if (Key == Entities.size() + FieldNames.size())
          FieldNames.push_back(Name);
      }
      Mention(Key);
    }
    for (auto [Index, O] : enumerate(I.Operands)) {
      if (O.Is != ir::Operand::Kind::Symbol)
        continue;
      EntityId Used = Unit.Entities[O.Value];
      Mention(Used);
      bool IsCallee = I.Code == ir::Op::Call && Index == 0;
      Entities[Used].Called |= IsCallee && Used != Id;
      Entities[Used].AddressTaken |= !IsCallee;
      Entities[Used].Written |= I.Code != ir::Op::Load && !O.ReadOnly;
    }
  });
}

StringRef Program::nameOf(FieldKey Key) const {
  FieldKey Field = fieldOf(Key);
  return Field < Entities.size() ? Entities[Field].name()
                                 : FieldNames[Field - Entities.size()];
}

Identity Program::identityOf(FieldKey Key) const {
  return Identities[fieldOf(Key)] | Key / KeyLevel;
}

FieldKey Program::find(Identity Name) const {
  FieldKey Field = Keys.lookup(Name >> LevelBits << LevelBits);
  return Field ? Field + Name % (1 << LevelBits) * KeyLevel : 0;
}

} // namespace xfer::analysis
