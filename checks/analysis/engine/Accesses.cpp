// An access through a pointer with several targets applies to each under its
// guard.

#include "checks/analysis/engine/Accesses.h"

using namespace llvm;

namespace xfer::analysis {

constexpr Range MovableSizes{1, 1 << 16};

/// The elements of one table may be reached under the keys of several fields.
static FieldKey ownField(FieldKey Key) { return fieldOf(Key) == Key ? Key : 0; }

Value Accesses::field(const ir::Instruction &I) {
  Value Base = Names.operand(I, 0), Address = A.add(Base, Names.operand(I, 1));
  M.Top->Fields[I.Result] = M.Top->Unit.Fields[I.Name];
  if (!I.has(ir::Pointer))
    return Address;
  if (FieldKey Key = I.Name ? M.Top->Unit.Fields[I.Name] : Names.fieldAt(Base))
    Names.setFieldAt(Address, Key);
  return Address;
}

void Accesses::touch(const Target &T, Value Size, uint16_t Flags,
                     const ir::Instruction &At) {
  Names.noteUse(T.Object);
  M.notify(event::Access{T, Size, Flags, &At});
}

bool Accesses::isOwnLocal(const Pointee &To) const {
  return To.only() && H[To.only()->Object].Is == Object::Kind::Local &&
         is_contained(M.Top->Slots, To.only()->Object);
}

Value Accesses::load(const ir::Instruction &I) {
  bool Pointer = I.has(ir::Pointer);
  Value Size = Names.operand(I, 1), Result = nullptr;
  Pointee From = Names.targets(I.Operands[0]);
  FieldKey Key = Pointer ? Names.fieldAt(Names.operand(I, 0))
                         : Names.fieldOf(I.Operands[0]);
  for (const Target &T : From.Targets) {
    touch(T, Size, ir::Reads, I);
    Cell Place{.Offset = H.cellOffset(T),
               .Size = uint32_t(Size->Constant),
               .Key = ownField(Key)};
    Value Held = Place.Content =
        H.read(*M.Now, T.Object, Place.Offset, Place.Size, Pointer, Place.Key);
    if (Place.Key)
      H.noteRead(T.Object, Place, Pointer);
    Result = A.select(T.Guard, Held, Result);
  }
  if (!Result || From.MayBeOther)
    Result = A.unknown(IsImprecise | (Pointer ? IsPointer : 0));
  Result = M.path().refine(Result);

  if (!Key || !Pointer || Result->number())
    return Result;
  Names.setFieldAt(Result, elementsOf(Key));
  // An argument that the start has put there is not what others store there.
  for (const Target &T : M.resolve(Result).Targets)
    if (Object &Info = H[T.Object]; Info.Is == Object::Kind::Symbolic &&
                                    !Info.Key &&
                                    !is_contained(M.Arguments, T.Base)) {
      Info.Key = Key;
      Info.LoadedIn = M.file();
    }
  return Result;
}

void Accesses::store(const ir::Instruction &I) {
  Value Size = Names.operand(I, 1), New = Names.operand(I, 2);
  Pointee To = Names.targets(I.Operands[0]);
  bool Pointer = I.has(ir::Pointer);
  FieldKey Key = Pointer ? Names.fieldAt(Names.operand(I, 0))
                         : Names.fieldOf(I.Operands[0]);
  for (const Target &T : To.Targets) {
    touch(T, Size, ir::Writes, I);
    Cell C{H.cellOffset(T), uint32_t(Size->Constant), New};
    C.Stepped = I.has(ir::Steps);
    C.Key = ownField(Key);
    if (!To.only())
      C.Content = A.select(T.Guard, New,
                           H.read(*M.Now, T.Object, C.Offset, C.Size, Pointer));
    H.write(*M.Now, T.Object, C);
    if (C.Key && H[T.Object].Is != Object::Kind::Local)
      H.noteStore(T.Object, C.Offset);
  }
  if (Pointer || New->has(IsPointer))
    notePointerStore(To, Pointer ? Key : 0, New);
}

/// A pointer that is stored through an imprecise one escapes.
void Accesses::notePointerStore(const Pointee &To, FieldKey Key,
                                Value Pointer) {
  bool Escapes =
      To.Targets.empty() || any_of(To.Targets, [&](const Target &T) {
        return T.Base->atom(Atom::Kind::Unknown) && T.Base->has(IsImprecise);
      });
  if (!Key && !Escapes)
    return;
  Pointee Stored = M.resolve(Pointer);
  for (const Target &T : Stored.Targets)
    H[T.Object].Escaped |= Escapes;
  // What a variable holds is told when that leaves it, or when it ends. So a
  // value that is replaced before then does not count.
  if (Key && !(ownField(Key) && isOwnLocal(To)))
    M.notify(event::StoreField{
        Key, Stored, isOwnLocal(To) ? Holder::Local : Holder::Lasting});
}

void Accesses::access(const ir::Instruction &I) {
  Pointee At = Names.targets(I.Operands[0]);
  Value Size = Names.operand(I, 1);
  for (const Target &T : At.Targets) {
    touch(T, Size, I.Flags, I);
    if (I.has(ir::Writes) && !I.has(ir::Touches))
      H.havoc(*M.Now, T, Size,
              I.has(ir::Pointer) ? Heap::Loss::Everything : Heap::Loss::Numbers,
              I.has(ir::Zeroes) && At.only());
  }
}

void Accesses::move(const ir::Instruction &I) {
  Pointee To = Names.targets(I.Operands[0]),
          From = Names.targets(I.Operands[1]);
  Value Size = Names.operand(I, 2);
  for (const Target &T : From.Targets)
    touch(T, Size, ir::Reads, I);
  bool IsExact = To.only() && From.only() && Size->number() &&
                 MovableSizes.contains(Size->Constant);
  for (const Target &T : From.Targets) {
    if (!isOwnLocal(To))
      M.reportFields(*M.Now, T, Size, Holder::Lasting);
    if (!IsExact)
      for (const Target &Lost : H.beyond(*M.Now, T, Size))
        H[Lost.Object].Escaped = true;
  }
  for (const Target &T : To.Targets) {
    touch(T, Size, ir::Writes, I);
    if (IsExact)
      H.move(*M.Now, T, *From.only(), Size->Constant);
    else
      H.havoc(*M.Now, T, Size, Heap::Loss::Everything);
  }
}

} // namespace xfer::analysis
