// A global has its initial value only in a start at `main`, or if nothing
// writes it.

#include "checks/analysis/engine/Variables.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace xfer::analysis {

void NamedGlobals::add(const NamedGlobals &Other) {
  SharedMap<bool>(Objects).compare(
      Other.Objects, [&](ObjectId Id, const bool *Mine, const bool *) {
        if (!Mine)
          Objects.edit(Id);
      });
}

FieldKey Variables::fieldOf(const ir::Operand &O) const {
  if (O.Is == ir::Operand::Kind::Symbol)
    return M.Top->Unit.Entities[O.Value];
  return O.Is == ir::Operand::Kind::Temp ? M.Top->Fields[O.Value] : 0;
}

void Variables::noteUse(ObjectId Id) {
  if (H[Id].Is == Object::Kind::Global && Exported.contains(Id) &&
      !state().Objects.find(Id))
    editState().Objects.edit(Id);
}

Value Variables::operand(const ir::Operand &O) {
  switch (O.Is) {
  case ir::Operand::Kind::Constant:
    return A.number(O.Value);
  case ir::Operand::Kind::Temp: {
    Value &Known = M.Top->Temps[O.Value];
    return Known ? Known : Known = A.unknown();
  }
  case ir::Operand::Kind::Slot:
    return H[slot(O.Value)].Base;
  case ir::Operand::Kind::Symbol: {
    EntityId Id = M.Top->Unit.Entities[O.Value];
    if (!M.Code.Entities[Id].is(ir::Symbol::Kind::Variable))
      return A.code(Id);
    ObjectId Storage = global(Id);
    noteUse(Storage);
    Value Address = H[Storage].Base;
    FieldAt[Address] = Id;
    return Address;
  }
  default:
    return A.unknown();
  }
}

Pointee Variables::targets(const ir::Operand &Address) {
  if (Address.Is == ir::Operand::Kind::Slot)
    return {.Targets = {H.startOf(slot(Address.Value))}};
  return M.resolve(operand(Address));
}

ObjectId Variables::slot(size_t Index) {
  std::optional<ObjectId> &Known = M.Top->Slots[Index];
  if (!Known) {
    const ir::Slot &Variable = M.Top->Body.Slots[Index];
    Known = H.create({.Is = Object::Kind::Local,
                      .Name = M.Top->Unit.Code->Strings[Variable.Name],
                      .Origin = M.site(Variable.Where),
                      .DeclaredSize = Variable.Size});
    M.notify(event::Declare{*Known, nullptr});
  }
  return *Known;
}

ObjectId Variables::global(EntityId Id) {
  if (auto Known = Globals.find(Id); Known != Globals.end())
    return Known->second;
  const Entity &Variable = M.entity(Id);
  Named.set(Id);
  const ir::Symbol &Symbol = *Variable.Symbol;
  ObjectId New = Globals[Id] =
      H.create({.Is = Object::Kind::Global,
                .Name = Variable.name(),
                .Origin = M.Sites.intern({nullptr, &Variable, Symbol.Where}),
                .DeclaredSize = Symbol.Size,
                .Key = storageOf(Id)});
  M.notify(event::Declare{New, &Symbol});
  if (Variable.isConstant()) {
    initializeConstant(Id, New);
    return New;
  }

  // Code in other files can name a variable only if it has a link name.
  bool IsExported = Symbol.LinkName && (Variable.Written || !Symbol.Initial);
  if (IsExported)
    Exported.insert(New);
  bool AsAtStart = M.startsAtMain() && !Disturbed.test(Id) && Symbol.Defined &&
                   !(IsExported && UnseenCodeRan);
  H[New].StartsZeroed = AsAtStart && Symbol.Memory == Allocator::Static;
  if (Symbol.Initial && (AsAtStart || !Variable.Written))
    H[New].StartsAs = A.number(*Symbol.Initial);
  return New;
}

/// What a constant holds is known on every path, wherever the start was.
void Variables::initializeConstant(EntityId Id, ObjectId Storage) {
  SaveAndRestore Interrupted(M.Now, std::optional(M.Blank));
  Initialize(Id);
  if (M.Now)
    H.startAs(Storage, H.view(*M.Now, Storage));
  H[Storage].IsConstant = true;
}

SmallVector<std::pair<EntityId, ObjectId>>
Variables::namedBy(const Summary &Callee) {
  SmallVector<std::pair<EntityId, ObjectId>> Found;
  for (EntityId Id : Named &Callee.Globals)
    Found.emplace_back(Id, Globals[Id]);
  // The numbers of entities differ from run to run, and those of objects do
  // not.
  sort(Found, less_second());
  A.Effort += Found.size();
  return Found;
}

SmallVector<ObjectId> Variables::expose() {
  UnseenCodeRan = true;
  SmallVector<ObjectId> Found;
  state().Objects.forEach([&](ObjectId Id, bool) { Found.push_back(Id); });
  if (!Found.empty())
    editState() = {};
  A.Effort += Found.size();
  return Found;
}

} // namespace xfer::analysis
