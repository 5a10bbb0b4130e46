// An argument lets the callee reach the bytes of its extent, and all that the
// pointers in those lead to.

#include "checks/analysis/engine/Havoc.h"

using namespace llvm;

namespace xfer::analysis {

static Value extentOf(Algebra &A, const ir::Operand &Argument) {
  return Argument.Extent ? A.number(Argument.Extent) : nullptr;
}

bool Havoc::isTestedFlag(Value Content) {
  return Content->atom(Atom::Kind::Initial) &&
         (M.path().range(Content) != Content->Bounds ||
          M.path().range(A.truth(Content)).single());
}

/// What the cell \p C of \p Owner holds after the call, or null if that is not
/// known.
Value Havoc::spare(const event::UnknownCall &Call, ObjectId Owner,
                   const Cell &C, Use Uses) {
  const Atom *Code = C.Content->atom(Atom::Kind::Code);
  if (Code && M.entity(Code->Id).is(ir::Symbol::Kind::ClassTable))
    return C.Content;
  if (C.Key && !has(Uses, Use::Overwrites)) {
    if (!Call.Does.Stores.test(C.Key))
      return C.Content;
    H.noteStore(Owner, C.Offset);
    return nullptr;
  }
  // A flag that has chosen this path is taken to stay as it is. In a loop's
  // later iterations it is not, or the loop might never end.
  if (!C.Content->has(IsPointer))
    return C.Key && !Call.HasBody && M.OpenLoops.empty() &&
                   isTestedFlag(C.Content)
               ? C.Content
               : nullptr;
  if (!has(Uses, Use::WritesPointers))
    return C.Content;
  // A table of buffers is more often lent than rearranged, so each entry may
  // still be what it was.
  const Atom *Address = C.Content->atom(Atom::Kind::Address);
  if (Address && H[Address->Id].IsOpaque && !Call.HasBody && !C.Key)
    return A.select(A.unknown(IsImprecise, Range::boolean()), C.Content,
                    A.unknown(IsImprecise | IsPointer));
  return nullptr;
}

void Havoc::use(const event::UnknownCall &Call, const Target &T, Value Size,
                Use Uses, bool IsArgument) {
  H[T.Object].Escaped |= has(Uses, Use::Keeps | Use::Lends);
  M.notify(event::Escape{Call, T, Uses, IsArgument});
  bool Writes = has(Uses, Use::WritesNumbers | Use::WritesPointers);
  if (H[T.Object].IsOpaque || !(Writes || has(Uses, Use::Reads)))
    return;
  M.notify(event::Access{T, Size, ir::Reads | ir::Writes, nullptr});
  // What the fields held counts for the others of their kind, though it is
  // lost.
  if (has(Uses, Use::WritesPointers) && H[T.Object].Is == Object::Kind::Local)
    M.reportFields(*M.Now, T, Size, Holder::Local);
  if (Writes && !H[T.Object].IsConstant)
    H.havocExcept(
        *M.Now, T, Size,
        has(Uses, Use::WritesPointers) ? Heap::Loss::Everything
                                       : Heap::Loss::Numbers,
        [&](const Cell &C) { return spare(Call, T.Object, C, Uses); });
}

void Havoc::reach(const event::UnknownCall &Call, Value Pointer, Value Size,
                  Use Itself, Use Beyond) {
  if (!Pointer->has(IsPointer))
    return;
  for (const Target &T : M.resolve(Pointer).Targets) {
    if (any(Beyond))
      for (const Target &Further : H.beyond(*M.Now, T, Size))
        use(Call, Further, nullptr, Beyond, /*IsArgument=*/false);
    if (any(Itself))
      use(Call, T, Size, Itself, /*IsArgument=*/true);
  }
}

/// The fields of a variable become those of an object from elsewhere, where the
/// callee is analysed on its own or puts a copy into a container.
void Havoc::publish(const event::UnknownCall &Call, Value Object, Value Size) {
  if (!Object->has(IsPointer) ||
      !(Call.HasBody || has(Call.May, ir::Behavior::Inserts)))
    return;
  for (const Target &T : M.resolve(Object).Targets)
    if (H[T.Object].Is == Object::Kind::Local)
      M.reportFields(*M.Now, T, Size,
                     Call.HasBody ? Holder::Lent : Holder::Lasting);
}

void Havoc::reachGlobals(const event::UnknownCall &Call) {
  Use Itself = Call.Does.useOf(reachOf(GlobalRoot, Depth::Itself));
  Use Beyond = Call.Does.useOf(reachOf(GlobalRoot, Depth::Beyond));
  constexpr Use Writes =
      Use::WritesNumbers | Use::WritesPointers | Use::Overwrites;
  Names.disturb(Call.Does);
  for (auto [Id, Storage] : Names.namedBy(Call.Does)) {
    // It may also write a global through a pointer that another one holds.
    bool IsWritten = Call.Does.Stores.test(Id);
    reach(Call, H[Storage].Base, nullptr, IsWritten ? Itself : Itself & ~Writes,
          Beyond);
  }
  if (!Call.Does.may(Effect::RunsUnseenCode))
    return;
  constexpr Use Anything = Use::Reads | Writes | Use::Keeps;
  for (ObjectId Storage : Names.expose())
    reach(Call, H[Storage].Base, nullptr, Anything, Anything);
}

void Havoc::apply(const event::UnknownCall &Call) {
  for (auto [Index, Argument, As] :
       zip(seq(Call.Arguments.size()), Call.Arguments,
           drop_begin(Call.At.Operands))) {
    Use Itself = Call.Does.useOf(Index, Depth::Itself);
    Use Beyond = Call.Does.useOf(Index, Depth::Beyond);
    if (!Call.HasBody) {
      Itself = limitedBy(As, Depth::Itself, Itself);
      Beyond = limitedBy(As, Depth::Beyond, Beyond);
    }
    Value Size = extentOf(A, As);
    publish(Call, Argument, Size);
    // The callee may store in this field what no analysis of it would see.
    if (FieldKey Key = Names.fieldAt(Argument);
        Key && has(Itself, Use::WritesPointers) &&
        has(Itself, Use::Overwrites) && !has(Call.May, ir::Behavior::Inserts))
      M.notify(event::StoreField{Key, {.MayBeOther = true}, Holder::Lasting});
    reach(Call, Argument, Size, Itself, Beyond);
  }
  if (has(Call.May, ir::Behavior::LooksUp) && !Call.Arguments.empty())
    reach(Call, Call.Arguments.back(), extentOf(A, Call.At.Operands.back()),
          Use::None, Use::Inspects);
  if (has(Call.May, ir::Behavior::StartsThread))
    Others.share(Call.Arguments.take_back(2));
  else if (Call.Does.may(Effect::SignalsThreads))
    Others.meetAt(Call.HasBody ? ArrayRef<Value>() : Call.Arguments);
  reachGlobals(Call);
  M.notify(Call);
}

SmallVector<EntityId, 2> Havoc::callbacksOf(const ir::Instruction &I,
                                            ArrayRef<Value> Arguments) {
  SmallVector<EntityId, 2> Found;
  auto Search = [&](Value Held) {
    if (Held->has(IsPointer))
      mentions(Held, [&](const Atom &Part) {
        if (Part.Is == Atom::Kind::Code && M.entity(Part.Id).isFunction() &&
            !is_contained(Found, Part.Id))
          Found.push_back(Part.Id);
        return false;
      });
  };
  for (auto [Argument, As] : zip(Arguments, drop_begin(I.Operands))) {
    Search(Argument);
    if (Argument->has(IsPointer))
      for (const Target &T : M.resolve(Argument).Targets)
        for (const Cell &C : H.cellsIn(*M.Now, T, extentOf(A, As)))
          Search(C.Content);
  }
  return Found;
}

} // namespace xfer::analysis
