// An object's cells are a history of stores, which a read searches from the
// newest back. So a store at an unknown index never has to erase anything.

#include "checks/analysis/symbolic/Heap.h"
#include <numeric>

using namespace llvm;

namespace xfer::analysis {

using Kind = Atom::Kind;

constexpr size_t MostSymbolicCells = 48, MostAliases = 8, MostReads = 32;

ObjectId Heap::create(Object New) {
  assert(New.Is != Object::Kind::Symbolic && "resolve makes symbolic regions");
  ObjectId Id = Table.size();
  assert(Id < 1U << 24 && "a SharedMap has no room for its key");
  New.Base =
      A.address(Id, New.Is == Object::Kind::Heap ? ArrayRef<Value>(A.Binders)
                                                 : ArrayRef<Value>());
  Table.push_back(New);
  return Id;
}

/// The term of \p Pointer that is the address, if one is.
static const Atom *baseOf(Value Pointer) {
  const Atom *Best = nullptr;
  auto Rank = [](const Atom *Of) {
    return Of ? 1 + bool(Of->Traits & IsPointer) + (Of->Is == Kind::Address)
              : 0;
  };
  for (const Term &T : Pointer->Terms)
    if (T.Factor == 1 && T.Of->Is <= Kind::Select && !T.Of->isBinder() &&
        ((T.Of->Traits & IsPointer) || Pointer->Terms.size() == 1) &&
        Rank(T.Of) > Rank(Best))
      Best = T.Of;
  return Best;
}

Pointee Heap::resolve(const Memory &S, Value Pointer) {
  Pointee Result;
  resolve(S, Pointer, A.One, Result);
  if (Result.only())
    Result.Targets.front().Guard = A.One;
  return Result;
}

void Heap::resolve(const Memory &S, Value Pointer, Value Guard, Pointee &Into) {
  const Atom *Base = baseOf(Pointer);
  if (!Base || Base->Is == Kind::Code) {
    (Pointer->number() ? Into.MayBeNull : Into.MayBeOther) = true;
    return;
  }
  Value Offset = A.subtract(Pointer, Base->Alone);
  if (Base->Is == Kind::Select) {
    Value Condition = Base->Operands[0];
    Range Known = S.Path.range(Condition);
    for (bool Holds : {true, false}) {
      Value Side = Base->Operands[Holds ? 1 : 2];
      if (!Known.contains(Holds))
        continue;
      Into.MayBeNull |= Side == A.Zero;
      if (Side != A.Zero)
        resolve(S, A.add(Side, Offset),
                Known.single()
                    ? Guard
                    : A.both(Guard, Holds ? Condition : A.negate(Condition)),
                Into);
    }
    return;
  }

  ObjectId Id = Base->Id;
  if (Base->Is != Kind::Address) {
    auto [Entry, IsNew] = SymbolicRegions.try_emplace(Base, size());
    if (IsNew)
      Table.push_back({.Is = Object::Kind::Symbolic, .Base = Base->Alone});
    Id = Entry->second;
  }
  for (Target &Known : Into.Targets)
    if (Known.Base == Base->Alone && Known.Offset == Offset) {
      Known.Guard = A.select(Guard, A.One, Known.Guard);
      return;
    }
  Into.Targets.push_back({Id, Base->Alone, Offset, Guard});
}

Value Heap::forInstance(Value V, const Target &T) {
  const Atom *Own = Table[T.Object].Base->atom(Kind::Address);
  if (!Own || Own->Alone == T.Base)
    return V;
  Substitution Instance;
  for (auto [Binder, Setting] : zip(Own->Operands, T.Base->atom()->Operands))
    Instance.emplace_back(Binder, Setting);
  return A.substitute(V, Instance);
}

Value Heap::cellOffset(const Target &T) {
  const Atom *Base = T.Base->atom(Kind::Address);
  Value Offset = T.Offset;
  if (!Base)
    return Offset;
  // Loop indices are packed into address bits 36 and up, so they never collide
  // with an offset.
  constexpr unsigned FirstShift = 36, ShiftApart = 9, MostBinders = 3;
  for (auto [Index, Setting] : enumerate(Base->Operands.take_back(MostBinders)))
    Offset =
        A.add(Offset, A.scale(Setting,
                              int64_t(1) << (FirstShift + Index * ShiftApart)));
  return Offset;
}

Contents Heap::initialContents(ObjectId Id) {
  const Object &Info = Table[Id];
  Contents Start;
  if (Info.Is != Object::Kind::Local)
    Start.Numbers = Start.Pointers = Info.StartsZeroed ? A.Zero : Info.Base;
  if (Info.DeclaredSize)
    Start.Size = A.number(Info.DeclaredSize);
  if (Info.StartsAs && Start.Size)
    Start.Cells.push_back(
        {A.Zero, uint32_t(Start.Size->Constant), Info.StartsAs});
  return Start;
}

const Contents &Heap::view(const Memory &S, ObjectId Id) {
  if (const Contents *Known = S.Objects.find(Id))
    return *Known;
  return Initially.edit(Id, [&] { return initialContents(Id); });
}

Contents &Heap::edit(Memory &S, ObjectId Id) {
  return S.Objects.edit(Id, [&] {
    return Table[Id].IsConstant ? view(S, Id) : initialContents(Id);
  });
}

void Heap::startAs(ObjectId Id, Contents Start) {
  Initially.edit(Id) = std::move(Start);
}

Value Heap::unwritten(Value Binding, Value Offset, bool Pointer) {
  if (const Atom *Slice = Binding ? Binding->atom(Kind::Slice) : nullptr)
    return unwritten(Slice->Operands[Pointer],
                     A.add(Offset, Slice->Operands[2]), Pointer);
  return !Binding || Binding == A.Zero ? Binding
                                       : A.initial(Binding, Offset, Pointer);
}

bool Heap::areDisjoint(const Memory &S, Extent X, Extent Y) {
  Value Gap = A.subtract(Y.Offset, X.Offset);
  if ((X.Size && S.Path.range(A.subtract(Gap, X.Size)).Low >= 0) ||
      (Y.Size && S.Path.range(A.add(Gap, Y.Size)).High <= 0))
    return true;
  if (!X.Size || !Y.Size || !X.Size->number() || !Y.Size->number() ||
      Gap->number())
    return false;
  // Different members of an array of structs, or indices known to differ.
  int64_t Stride = std::abs(A.shapeOf(Gap).Scale);
  int64_t Phase = (Gap->Constant % Stride + Stride) % Stride;
  if (Phase == 0 && Stride >= std::max(X.Size->Constant, Y.Size->Constant))
    return S.Path.isFalse(A.isZero(Gap));
  return Phase >= X.Size->Constant && Stride - Phase >= Y.Size->Constant;
}

SmallVector<Value, 2> Heap::closedBindersIn(Value V) {
  SmallVector<Value, 2> Found;
  if (V->has(HasBinder))
    mentions(V, [&](const Atom &Part) {
      if (Closed.contains(Part.Alone) && !is_contained(Found, Part.Alone))
        Found.push_back(Part.Alone);
      return false;
    });
  return Found;
}

std::optional<Substitution> Heap::match(Value Pattern, Value Offset) {
  SmallVector<Value, 2> Binders = closedBindersIn(Pattern);
  if (Binders.empty())
    return std::nullopt;
  auto Solution = A.solve(Pattern, Binders, Offset);
  if (Solution && any_of(*Solution, [&](const auto &Setting) {
        return Setting.second->Bounds.meet(Closed[Setting.first]).isEmpty();
      }))
    return std::nullopt;
  return Solution;
}

Value Heap::read(const Memory &S, ObjectId Id, Value Offset, uint32_t Size,
                 bool Pointer, FieldKey Key) {
  const Contents &Bytes = view(S, Id);
  auto Lost = [&] {
    return A.unknown(IsImprecise | (Pointer ? IsPointer : 0));
  };
  // The cells that may be this one, newest first, and when each is.
  SmallVector<std::pair<Value, Value>, 4> Aliases;
  auto Otherwise = [&](Value Result) {
    for (auto [Condition, Content] : reverse(Aliases))
      Result = A.select(Condition, Content, Result);
    return Result;
  };

  for (const Cell &C : reverse(Bytes.Cells)) {
    if (C.Offset == Offset && !C.Fill)
      return Otherwise(C.Size == Size || C.Content == A.Zero ? C.Content
                                                             : Lost());
    if (C.Offset->Terms == Offset->Terms) {
      int64_t Gap = Offset->Constant - C.Offset->Constant;
      if (Gap >= C.Size || Gap <= -int64_t(Size))
        continue;
      return Otherwise(C.Fill ? unwritten(C.Content, Offset, Pointer) : Lost());
    }
    if (Key && C.Key && Key != C.Key)
      continue;
    // An index is not checked against its bounds, so it may seem to lead from
    // an array into the member beside it.
    bool IsAlike = C.Fill || (C.Size == Size && (C.Key || !Key));
    if (auto Solution =
            C.Family && IsAlike ? match(C.Offset, Offset) : std::nullopt) {
      // The first iteration left a cell of its own only if it was special.
      if (any_of(Bytes.Cells, [&](const Cell &First) {
            return First.Offset == Offset && &First < &C &&
                   all_of(
                       *Solution,
                       [&](const auto &Is) { return Is.second == A.Zero; });
          }))
        continue;
      Value Content = A.substitute(
          C.Fill ? unwritten(C.Content, Offset, Pointer) : C.Content,
          *Solution);
      Value InRange = A.atMost(A.Zero, Solution->front().second);
      if (S.Path.isTrue(InRange) ||
          none_of(Bytes.Cells, [&](const Cell &Older) {
            return Older.Family && &Older < &C && match(Older.Offset, Offset);
          }))
        return Otherwise(Content);
      Aliases.emplace_back(InRange, Content);
      continue;
    }
    if (areDisjoint(S, {C.Offset, A.number(C.Size)}, {Offset, A.number(Size)}))
      continue;
    // Among numbers, only a small table of constants is worth the effort.
    bool IsWorthIt =
        Pointer || (!C.Fill && C.Content->number() && C.Offset->number());
    if (!IsWorthIt || Aliases.size() == MostAliases ||
        (!C.Fill && C.Size != Size))
      return Lost();
    Substitution Any;
    if (C.Family)
      for (Value Binder : closedBindersIn(C.Offset))
        Any.emplace_back(Binder, A.unknown(IsImprecise, Closed[Binder]));
    Aliases.emplace_back(C.Family || C.Fill
                             ? A.unknown(IsImprecise, Range::boolean())
                             : A.equal(C.Offset, Offset),
                         C.Fill ? unwritten(C.Content, Offset, Pointer)
                                : A.substitute(C.Content, Any));
  }
  return Otherwise(
      unwritten(Pointer ? Bytes.Pointers : Bytes.Numbers, Offset, Pointer));
}

void Heap::write(Memory &S, ObjectId Id, Cell New) {
  Contents &Bytes = edit(S, Id);
  New.Family |=
      New.Offset->has(HasBinder) && mentions(New.Offset, [](const Atom &Part) {
        return Part.Is == Kind::Thread;
      });
  size_t Symbolic = 0;
  erase_if(Bytes.Cells, [&](const Cell &Old) {
    Symbolic += !Old.Offset->number();
    int64_t Gap = Old.Offset->Constant - New.Offset->Constant;
    return Old.Offset->Terms == New.Offset->Terms && Gap >= 0 &&
           Gap + Old.Size <= New.Size;
  });
  if (Bytes.Cells.size() >= MostCells || Symbolic >= MostSymbolicCells)
    thinOut(Bytes);
  Bytes.Cells.push_back(New);
}

/// Numbers go first: where the pointers lead matters more.
void Heap::thinOut(Contents &Bytes) {
  auto Holds = [](const Cell &C) { return C.Content->has(IsPointer); };
  Bytes.Numbers = A.unknown();
  if (size_t(count_if(Bytes.Cells, Holds)) * 4 >= Bytes.Cells.size() * 3) {
    Bytes.Pointers = Bytes.Numbers;
    Bytes.Cells.clear();
  }
  erase_if(Bytes.Cells, std::not_fn(Holds));
}

/// What lies under the cells in these bytes, as a Slice at distance zero.
Value Heap::bindingOf(const Memory &S, ObjectId Id, Value Offset,
                      uint32_t Size) {
  const Contents &Bytes = view(S, Id);
  for (const Cell &C : reverse(Bytes.Cells)) {
    if (!C.Fill ||
        areDisjoint(S, {C.Offset, A.number(C.Size)}, {Offset, A.number(Size)}))
      continue;
    int64_t Gap = Offset->Constant - C.Offset->Constant;
    bool Covers =
        C.Offset->Terms == Offset->Terms && Gap >= 0 && Gap + Size <= C.Size;
    Value Own = Covers ? C.Content : A.unknown();
    return Own->atom(Kind::Slice) ? Own : A.slice(Own, Own, A.Zero);
  }
  return A.slice(Bytes.Numbers ? Bytes.Numbers : A.unknown(),
                 Bytes.Pointers ? Bytes.Pointers : A.unknown(), A.Zero);
}

void Heap::move(Memory &S, const Target &To, const Target &From,
                uint32_t Size) {
  Value Source = cellOffset(From), Destination = cellOffset(To);
  ArrayRef<Cell> Cells = view(S, From.Object).Cells;
  bool MayAlias = any_of(
      Cells, [&](const Cell &C) { return C.Offset->Terms != Source->Terms; });
  A.Effort += Cells.size();

  SmallVector<Cell> Moved;
  SmallDenseSet<int64_t, 16> Taken;
  for (const Cell &C : reverse(Cells)) {
    int64_t Gap = C.Offset->Constant - Source->Constant;
    // Another element of an array has its members at the same places.
    if (C.Offset->Terms != Source->Terms)
      Gap = mod(Gap, Size);
    if (C.Fill || Gap < 0 || Gap + C.Size > Size || !Taken.insert(Gap).second)
      continue;
    Value Content = C.Content;
    if (MayAlias || any_of(Cells.drop_front(&C - Cells.begin()),
                           [](const Cell &Later) { return Later.Fill; }))
      Content = read(S, From.Object, A.add(Source, A.number(Gap)), C.Size,
                     Content->has(IsPointer), C.Key);
    if (Content)
      Moved.push_back({.Offset = A.add(Destination, A.number(Gap)),
                       .Size = C.Size,
                       .Content = Content,
                       .Key = C.Key});
  }

  Value Under = bindingOf(S, From.Object, Source, Size);
  if (const Atom *Slice = Under->atom(Kind::Slice))
    Under = Slice->Operands[0] == A.Zero && Slice->Operands[1] == A.Zero
                ? A.Zero
                : A.slice(Slice->Operands[0], Slice->Operands[1],
                          A.add(Slice->Operands[2],
                                A.subtract(Source, Destination)));
  write(S, To.Object, {Destination, Size, Under, /*Fill=*/true});
  if (Destination->number())
    append_range(edit(S, To.Object).Cells, reverse(Moved));
  else
    for (const Cell &C : reverse(Moved))
      write(S, To.Object, C);
}

void Heap::noteRead(ObjectId Id, Cell Place, bool Pointer) {
  if (!Place.Content || !Place.Content->atom(Kind::Initial) ||
      !Sources.try_emplace(Place.Content, Id, Place).second)
    return;
  SmallVector<Read, 2> &Known = Reads[Id];
  if (Known.size() < MostReads && none_of(Known, [&](const Read &Earlier) {
        return Earlier.Place.Offset == Place.Offset;
      }))
    Known.push_back({Place, Pointer});
}

/// The fields that were read and have no cell, with what they hold now.
SmallVector<Cell> Heap::readWithoutCell(const Memory &S, ObjectId Id) {
  SmallVector<Cell> Found;
  auto Known = Reads.find(Id);
  if (Known == Reads.end())
    return Found;
  A.Effort += Known->second.size();
  for (auto [Place, Pointer] : Known->second) {
    // An index from a loop that has ended names no element.
    if (!closedBindersIn(Place.Offset).empty() ||
        any_of(view(S, Id).Cells, [&](const Cell &C) {
          return C.Offset == Place.Offset && !C.Fill;
        }))
      continue;
    Place.Content = read(S, Id, Place.Offset, Place.Size, Pointer, Place.Key);
    if (Place.Content && Sources.contains(Place.Content))
      Found.push_back(Place);
  }
  return Found;
}

void Heap::havocExcept(Memory &S, const Target &T, Value Size, Loss Lost,
                       function_ref<Value(const Cell &)> Kept) {
  Extent Reached{cellOffset(T), Size};
  auto IsReached = [&](const Cell &C) {
    return !areDisjoint(S, {C.Offset, A.number(C.Size)}, Reached);
  };
  SmallVector<Cell> Restored;
  auto Restore = [&](Cell C) {
    C.Content = Kept(C);
    if (C.Content)
      Restored.push_back(C);
  };
  for (const Cell &C : readWithoutCell(S, T.Object))
    IsReached(C) ? Restore(C) : Restored.push_back(C);

  // A cell that a later fill hides is not restored.
  size_t First = Restored.size();
  erase_if(edit(S, T.Object).Cells, [&](const Cell &C) {
    if (!IsReached(C))
      return false;
    if (!C.Fill)
      Restore(C);
    else if (!C.Offset->number())
      Restored.truncate(First);
    return !C.Fill;
  });
  havoc(S, T, Size, Lost);
  append_range(edit(S, T.Object).Cells, Restored);
}

void Heap::havoc(Memory &S, const Target &T, Value Size, Loss Lost,
                 bool ToZero) {
  Value Binding = ToZero ? A.Zero : A.unknown();
  Value Offset = cellOffset(T);
  const Contents &Before = view(S, T.Object);
  bool IsWhole =
      T.Offset == A.Zero && Offset == A.Zero && Size && Size == Before.Size;
  constexpr Range FillSizes{1, 1 << 16};
  if (!IsWhole && Size && Size->number() &&
      FillSizes.contains(Size->Constant) &&
      (Lost == Loss::Everything || Offset->number()))
    return write(S, T.Object,
                 {Offset, uint32_t(Size->Constant), Binding, /*Fill=*/true});

  if (ToZero && !IsWhole && Before.Numbers)
    Binding = A.unknown();
  Contents &Bytes = edit(S, T.Object);
  erase_if(Bytes.Cells, [&](const Cell &C) {
    return (Lost == Loss::Everything || !C.Content->has(IsPointer)) &&
           !areDisjoint(S, {C.Offset, A.number(C.Size)}, {Offset, Size});
  });
  Bytes.Numbers = Binding;
  if (Lost == Loss::Everything || !Bytes.Pointers)
    Bytes.Pointers = Binding;
}

SmallVector<Cell> Heap::cellsIn(const Memory &S, const Target &From,
                                Value Size) {
  SmallVector<Cell> Found;
  if (const Contents *Bytes = S.Objects.find(From.Object))
    for (const Cell &C : Bytes->Cells)
      if (!C.Fill && (!Size || !areDisjoint(S, {C.Offset, A.number(C.Size)},
                                            {cellOffset(From), Size})))
        Found.push_back(C);
  return Found;
}

SmallVector<Target> Heap::beyond(const Memory &S, const Target &From,
                                 Value Size) {
  SmallVector<Target> Found;
  SmallDenseSet<ObjectId, 8> Seen{From.Object};
  auto Follow = [&](const Cell &C) {
    if (!C.Fill && C.Content->has(IsPointer))
      for (const Target &T : resolve(S, C.Content).Targets)
        if (Seen.insert(T.Object).second)
          Found.push_back(T);
  };
  auto FollowAll = [&](const Target &In, Value Bytes) {
    SmallVector<Cell> Unwritten = readWithoutCell(S, In.Object);
    for (const Cell &C :
         concat<const Cell>(view(S, In.Object).Cells, Unwritten))
      if (!Bytes || !areDisjoint(S, {C.Offset, A.number(C.Size)},
                                 {cellOffset(In), Bytes}))
        Follow(C);
  };
  FollowAll(From, Size);
  // The list grows meanwhile.
  for (size_t Next = 0; Next < Found.size();)
    FollowAll(Target(Found[Next++]), nullptr);
  return Found;
}

void Heap::forEachReachable(const Memory &S, Value Pointer,
                            function_ref<void(const Target &)> Visit) {
  if (!Pointer->has(IsPointer))
    return;
  for (const Target &T : resolve(S, Pointer).Targets) {
    Visit(T);
    for_each(beyond(S, T, nullptr), Visit);
  }
}

bool Heap::isReferenced(const Memory &S, ObjectId Id,
                        function_ref<bool(ObjectId)> IsLive) {
  auto Refers = [&](const Cell &C) {
    return mentions(C.Content, [&](const Atom &Part) {
      return Part.Is == Kind::Address && Part.Id == Id;
    });
  };
  bool Found = false;
  S.Objects.forEach([&](ObjectId Holder, const Contents &Bytes) {
    Found = Found || (any_of(Bytes.Cells, Refers) && IsLive(Holder));
  });
  return Found;
}

} // namespace xfer::analysis
