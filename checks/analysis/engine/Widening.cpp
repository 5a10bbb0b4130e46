// A cell goes from "advances by a fixed step", or "stays as the first iteration
// left it", to "one of these objects" or "somewhere in this object", and last
// to "anything".

#include "checks/analysis/engine/Widening.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace xfer::analysis {

bool Widening::isFromLoop(ObjectId Id) const {
  return Id >= FirstObject && H[Id].Is == Object::Kind::Heap;
}

bool Widening::isPerIteration(ObjectId Id) const {
  return isFromLoop(Id) || H[Id].Base->Birth > Start;
}

Value Widening::loosen(const Memory &S, Value Head, Value Next) {
  auto Wildcard = [&](uint8_t Traits) {
    Value Any = A.unknown(IsImprecise | Traits);
    Wildcards.insert(Any->atom());
    return Any;
  };
  if (!Head->has(IsPointer) && !Next->has(IsPointer))
    return Wildcard((Head->Traits | Next->Traits) & IsAnswer);

  Pointee Old = H.resolve(S, Head), New = H.resolve(S, Next);
  auto All = Old.Targets;
  All.append(New.Targets);
  constexpr size_t MostTargets = 8;
  if (Old.MayBeOther || New.MayBeOther || All.size() > MostTargets ||
      any_of(New.Targets, [&](const Target &T) {
        return H[T.Object].Is == Object::Kind::Symbolic &&
               T.Object >= FirstObject && T.Base->has(HasBinder);
      })) {
    for (const Target &T : All)
      H[T.Object].Escaped = true;
    return Wildcard(IsPointer);
  }
  Value Result = Old.MayBeNull || New.MayBeNull ? A.Zero : nullptr;
  for (const Target &T : All) {
    auto Twins = make_filter_range(
        All, [&](const Target &Other) { return Other.Base == T.Base; });
    if (&*Twins.begin() != &T)
      continue;
    bool Moves = any_of(
        Twins, [&](const Target &Other) { return Other.Offset != T.Offset; });
    Result = A.select(A.unknown(IsImprecise, Range::boolean()),
                      A.add(T.Base, Moves ? Wildcard(0) : T.Offset), Result);
  }
  return Result;
}

Value Widening::guessCell(const Memory &S, Value Before, const Cell &After) {
  Value Now = After.Content;
  if (Before && After.Stepped) {
    Value Step = A.subtract(Now, Before);
    bool IsFixed = Step->Birth <= Start && !Step->has(IsPointer);
    return Stepped
        .emplace_back(Now, IsFixed ? A.add(Before, A.multiply(Step, Counter))
                                   : loosen(S, Before, Now))
        .second;
  }
  if (Now->has(IsPointer) || (Before && Now->Birth <= Start))
    return Now;
  return loosen(S, Now, Now);
}

State Widening::guess(const State &Entry, const State &AfterFirst) {
  State Head = AfterFirst;
  AfterFirst.Objects.compare(
      Entry.Objects, [&](ObjectId Id, const Contents *After, const Contents *) {
        if (!After || isFromLoop(Id))
          return;
        const Contents &Before = H.view(Entry, Id);
        Contents &Later = H.edit(Head, Id);
        for (Value Contents::*Binding :
             {&Contents::Numbers, &Contents::Pointers})
          if (After->*Binding != Before.*Binding && After->*Binding != A.Zero)
            Later.*Binding = A.unknown();
        for (Cell &C : Later.Cells) {
          if (is_contained(Before.Cells, C) || C.Family)
            continue;
          if (C.Fill) {
            C.Content = C.Content == A.Zero ? A.Zero : A.unknown();
            continue;
          }
          Value Old =
              H.read(Entry, Id, C.Offset, C.Size, C.Content->has(IsPointer));
          // An element of an array is left as the first iteration wrote it.
          bool IsVariable = After->Size && After->Size->number() == C.Size;
          if (Old != C.Content &&
              (IsVariable || C.Stepped || (Old && !Old->number())))
            C.Content = guessCell(AfterFirst, Old, C);
        }
      });
  return Head;
}

/// Whether \p Next is what \p Head says it should be one iteration later.
bool Widening::covers(const Memory &S, Value Head, Value Next) {
  auto IsWild = [&](Value V) {
    return any_of(V->Terms,
                  [&](const Term &T) { return Wildcards.contains(T.Of); });
  };
  if (!Head->has(IsPointer))
    return (IsWild(Head) && !Next->has(IsPointer)) ||
           S.Path.areEqual(
               A.substitute(Head, {{Counter, A.add(Counter, A.One)}}), Next);
  if (Wildcards.contains(Head->atom()))
    return true;

  Pointee Old = H.resolve(S, Head), New = H.resolve(S, Next);
  auto IsCovered = [&](const Target &T) {
    return any_of(Old.Targets, [&](const Target &Had) {
      // What one line allocated in the last iteration stands for all of them.
      bool Alike = Had.Base == T.Base ||
                   (isFromLoop(Had.Object) && isFromLoop(T.Object) &&
                    H[Had.Object].Origin == H[T.Object].Origin);
      return Alike && covers(S, Had.Offset, T.Offset);
    });
  };
  return Head == Next || ((Old.MayBeNull || !New.MayBeNull) &&
                          (Old.MayBeOther || !New.MayBeOther) &&
                          all_of(New.Targets, IsCovered));
}

bool Widening::widenMemory(Memory &Head, const Memory &Back) {
  SmallVector<std::pair<ObjectId, Cell>> Corrections;
  Back.Objects.compare(Head.Objects, [&](ObjectId Id, const Contents *After,
                                         const Contents *) {
    if (!After || (isFromLoop(Id) && !Head.Objects.find(Id)))
      return;
    const Contents &Before = H.view(Head, Id);
    for (Cell C : After->Cells) {
      if (C.Fill || C.Family || mayVary(C.Offset, Counter))
        continue;
      const Cell *Same = find_if(Before.Cells, [&](const Cell &Old) {
        return Old.Offset == C.Offset && !Old.Fill;
      });
      Value Old =
          Same != Before.Cells.end()
              ? Same->Content
              : H.read(Head, Id, C.Offset, C.Size, C.Content->has(IsPointer));
      if (!Old || covers(Back, Old, C.Content))
        continue;
      C.Content = loosen(Back, Old, C.Content);
      Corrections.emplace_back(Id, C);
    }
  });
  for (const auto &[Id, C] : Corrections) {
    H.write(Head, Id, C);
    // What the last guess allocated is now there at the top of an iteration.
    if (C.Content->has(IsPointer))
      for (const Target &T : H.resolve(Head, C.Content).Targets)
        if (isFromLoop(T.Object) && !Head.Objects.find(T.Object)) {
          H.edit(Head, T.Object);
          Carried.push_back(T.Object);
        }
  }
  return !Corrections.empty();
}

bool Widening::widen(State &Head, const State &Back) {
  SaveAndRestore<const Memory *> AtEnd(End, &Back);
  Carried.clear();
  bool Changed = widenMemory(Head, Back);
  return Head.widenParts(Back, *this) || Changed;
}

bool Widening::widen(Value &Head, Value Next) {
  assert(End && "no state is being widened");
  if (Head == Next || covers(*End, Head, Next) ||
      (Head->has(IsImprecise) && Head->atom(Atom::Kind::Unknown)))
    return false;
  // It may be what each iteration leaves for the next, as after `x = f(i)`.
  bool Follows = !Next->has(IsImprecise) &&
                 A.substitute(Next, {{Counter, A.Zero}}) == Head;
  Head = Follows ? A.substitute(Next, {{Counter, A.subtract(Counter, A.One)}})
                 : A.unknown(IsImprecise, Head->Bounds.join(Next->Bounds));
  return true;
}

bool Widening::confineToSecondIteration(Value &Condition) {
  if (A.substitute(Condition, {{Counter, A.number(2)}}) == A.Zero)
    return false;
  Condition = A.both(A.atMost(Counter, A.One), Condition);
  return true;
}

void Widening::finish(State &Back, const State &Head) {
  SmallVector<ObjectId> Changed;
  Back.Objects.compare(
      Head.Objects, [&](ObjectId Id, const Contents *After, const Contents *) {
        if (After && any_of(After->Cells, [&](const Cell &C) {
              return variesWith(C.Offset, Counter);
            }))
          Changed.push_back(Id);
      });

  Substitution First{{Counter, A.Zero}};
  auto OriginOf = [&](Value Pointer) {
    Pointee To = H.resolve(Back, Pointer);
    return To.only() ? H[To.only()->Object].Origin : nullptr;
  };
  for (ObjectId Id : Changed) {
    SmallVector<Cell, 1> &Cells = H.edit(Back, Id).Cells;
    SmallVector<Cell> Firsts;
    for (Cell &C : Cells)
      if (variesWith(C.Offset, Counter)) {
        C.Family = true;
        Firsts.push_back({A.substitute(C.Offset, First), C.Size,
                          A.substitute(C.Content, First), C.Fill});
      }
    // The family speaks for the first iteration too, unless that was special.
    erase_if(Cells, [&](const Cell &C) {
      return any_of(Firsts, [&](const Cell &Own) {
        if (Own.Offset != C.Offset || Own.Fill != C.Fill)
          return false;
        if (Own.Content->has(IsPointer) && C.Content->has(IsPointer))
          return OriginOf(Own.Content) == OriginOf(C.Content);
        return Own.Content == C.Content || Own.Content->has(IsImprecise);
      });
    });
  }
}

} // namespace xfer::analysis
