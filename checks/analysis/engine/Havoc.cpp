// An argument lets the callee reach the bytes of its extent, and all that the
// pointers in those lead to.

#include "checks/analysis/engine/Havoc.h"

using namespace llvm;

namespace xfer::analysis {

/// An object that is copied into a container outlives the variable that held
/// it.
void Havoc::publish(Value Object, const ir::Operand &As) {
  if (!As.Extent)
    return;
  for (const Target &T : M.resolve(Object).Targets)
    for (const Cell &C : H.view(*M.Now, T.Object).Cells)
      if (C.Key && C.Content->has(IsPointer) &&
          !H.areDisjoint(*M.Now, {C.Offset, A.number(C.Size)},
                         {H.cellOffset(T), A.number(As.Extent)}))
        M.notify(event::PublishField{C.Key});
}

void Havoc::lookUp(Value Key, const ir::Operand &As) {
  if (!As.Extent)
    return;
  for (const Target &T : M.resolve(Key).Targets)
    for (const Target &Sought : H.beyond(*M.Now, T, A.number(As.Extent)))
      M.notify(event::LookUp{Sought.Object});
}

void Havoc::escape(Value Pointer, const ir::Operand &As, const Effects &Does) {
  if (const Atom *Callback = Pointer->atom(Atom::Kind::Code))
    return escapeGlobalsOf(Callback->Id, Does);
  if (!Pointer->has(IsPointer))
    return;
  auto Reach = [&](const Target &T, bool IsArgument, Value Size, bool ReadOnly,
                   bool Pointers) {
    H[T.Object].Escaped |= Does.Keeps;
    M.notify(event::Escape{T, Does, IsArgument});
    if (H[T.Object].IsOpaque)
      return;
    M.notify(event::Access{T, Size, ir::Reads | ir::Writes, nullptr});
    if (!ReadOnly && !H[T.Object].IsConstant)
      H.havoc(*M.Now, T, Size,
              Pointers ? Heap::Loss::Everything : Heap::Loss::Numbers);
  };

  Value Size = As.Extent ? A.number(As.Extent) : nullptr;
  // A callee that is given an object of a known size is meant to fill it.
  bool Pointers = Does.StoresPointers || (Size && Does.Keeps);
  if (Does.Inserts)
    publish(Pointer, As);
  else if (FieldKey Key = Names.fieldAt(Pointer);
           Key && Pointers && !As.ReadOnly)
    M.notify(event::StoreField{Key, {.MayBeOther = true}, /*IsLocal=*/false});
  for (const Target &T : M.resolve(Pointer).Targets) {
    for (const Target &Further : H.beyond(*M.Now, T, Size))
      Reach(Further, /*IsArgument=*/false, nullptr,
            /*ReadOnly=*/As.ReadOnly && !Does.StoresPointers,
            Does.StoresPointers && !As.ReadOnly);
    Reach(T, /*IsArgument=*/true, Pointers ? Size : nullptr, As.ReadOnly,
          Pointers);
  }
}

void Havoc::escapeGlobalsOf(EntityId Function, const Effects &Does) {
  ArrayRef<EntityId> Named = M.Code.globalsOf(Function);
  A.Effort += Named.size();
  for (EntityId Id : Named)
    escape(H[Names.global(Id)].Base, {.ReadOnly = !M.Code.Entities[Id].Written},
           Does);
}

Value Havoc::call(const ir::Instruction &I, EntityId Callee,
                  const Effects &Does, ArrayRef<Value> Arguments) {
  for (auto [Argument, As] : zip(Arguments, drop_begin(I.Operands)))
    escape(Argument, As, Does);
  if (Does.LooksUp)
    lookUp(Arguments.back(), I.Operands.back());
  if (Does.StartsThread)
    Others.share(Arguments.take_back(2));
  else if (Does.SignalsThreads)
    Others.meetAt(Arguments);
  if (M.Code.Entities[Callee].Body)
    escapeGlobalsOf(Callee, Does);
  if (Does.IsUnseen)
    for (EntityId Id : Names.expose())
      escape(H[Names.global(Id)].Base, {}, Does);
  M.notify(event::UnknownCall{Does, /*IsIndirect=*/!Callee, Arguments});
  return A.unknown(IsImprecise | (I.has(ir::Pointer) ? IsPointer : 0));
}

Value Havoc::forgetResult(const ir::Instruction &I, Value Result) {
  if (I.has(ir::Writes) && I.Operands.size() > 1)
    for (const Target &T : Names.targets(I.Operands[1]).Targets)
      H.havoc(*M.Now, T, nullptr, Heap::Loss::Numbers);
  return Result && !I.has(ir::Pointer) ? A.unknown() : Result;
}

} // namespace xfer::analysis
