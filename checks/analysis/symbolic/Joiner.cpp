// Where two paths meet.

#include "checks/analysis/symbolic/Joiner.h"

using namespace llvm;

namespace xfer::analysis {

Value Joiner::separator() {
  if (!Separator)
    Separator = Left.Path.separator(Right.Path);
  if (Value Reverse = Separator ? nullptr : Right.Path.separator(Left.Path))
    Separator = A.negate(Reverse);
  if (!Separator)
    Separator = A.unknown(IsImprecise, Range::boolean());
  return Separator;
}

Value Joiner::pick(Value L, Value R) {
  if (L == R || !L || !R)
    return L ? L : R;
  Value OnLeft = Left.Path.refine(L), OnRight = Right.Path.refine(R);
  // One side may only have learnt what the other's value is on its path.
  if (OnLeft == Left.Path.refine(R))
    return R;
  if (OnRight == Right.Path.refine(L))
    return L;
  Value Choice = A.select(separator(), OnLeft, OnRight);
  if (Choice->has(IsPointer) && Choice->atom(Atom::Kind::Unknown))
    for (Value Dropped : {L, R})
      for (const Target &T : H.resolve(Left, Dropped).Targets)
        H[T.Object].Escaped = true;
  return Choice;
}

Value Joiner::pickBinding(Value L, Value R) {
  return L == R || !L || !R ? (L ? L : R) : A.unknown();
}

bool Joiner::isOneSided(ObjectId Id) const {
  return H[Id].Is == Object::Kind::Heap &&
         !Left.Objects.find(Id) != !Right.Objects.find(Id);
}

static const Cell *sameBytes(const Contents &In, const Cell &Of) {
  const Cell *Found = find_if(In.Cells, [&](const Cell &C) {
    return C.Offset == Of.Offset && C.Size == Of.Size && C.Fill == Of.Fill;
  });
  return Found == In.Cells.end() ? nullptr : Found;
}

Cell Joiner::cell(ObjectId Id, const Contents &L, const Contents &R, Cell C) {
  const Cell *OnLeft = sameBytes(L, C), *OnRight = sameBytes(R, C);
  if (OnLeft && OnRight && OnLeft->Content == OnRight->Content)
    return C;
  // Where the loop was skipped, what it fills has no elements.
  if (C.Family && !OnLeft && Is == Meeting::AfterLoop)
    return C;
  // An element of an array of numbers is not worth a search.
  if (C.Fill || (!(OnLeft && OnRight) && !C.Offset->number() &&
                 !C.Content->has(IsPointer))) {
    C.Content = A.unknown();
    return C;
  }
  auto Read = [&](const Memory &S, const Cell *Own) {
    return Own ? Own->Content
               : H.read(S, Id, C.Offset, C.Size, C.Content->has(IsPointer),
                        C.Key);
  };
  C.Content = pick(Read(Left, OnLeft), Read(Right, OnRight));
  return C;
}

Contents Joiner::object(ObjectId Id) {
  const Contents &L = H.view(Left, Id), &R = H.view(Right, Id);
  Contents Joined{.Numbers = pickBinding(L.Numbers, R.Numbers),
                  .Pointers = pickBinding(L.Pointers, R.Pointers),
                  .Size = pick(L.Size, R.Size)};
  // Fills come first, since each other cell is read anew on both paths.
  for (bool Fills : {true, false})
    for (const Contents *Side : {&L, &R})
      for (const Cell &C : Side->Cells)
        if (C.Fill == Fills && (Side == &L || !sameBytes(L, C)))
          Joined.Cells.push_back(cell(Id, L, R, C));
  // An element that was there before the loop keeps its value if that is
  // skipped.
  if (Is == Meeting::AfterLoop)
    for (const Cell &Filled : R.Cells)
      if (Filled.Family && !sameBytes(L, Filled))
        for (const Cell &Old : L.Cells)
          if (!Old.Family && !Old.Fill && Old.Content->has(IsPointer) &&
              H.match(Filled.Offset, Old.Offset)) {
            erase_if(Joined.Cells, [&](const Cell &C) {
              return C.Offset == Old.Offset && !C.Fill;
            });
            Joined.Cells.push_back(cell(Id, L, R, Old));
          }
  if (Joined.Cells.size() > Heap::MostCells)
    H.thinOut(Joined);
  return Joined;
}

void Joiner::finish(Memory &Into) {
  assert(&Into == &Left && "the result replaces the left side");
  SmallVector<std::pair<ObjectId, Contents>, 0> Changes;
  Left.Objects.compare(Right.Objects,
                       [&](ObjectId Id, const Contents *L, const Contents *R) {
                         if (!isOneSided(Id))
                           Changes.emplace_back(Id, object(Id));
                         else if (!L)
                           Changes.emplace_back(Id, *R);
                       });
  for (auto &[Id, Joined] : Changes)
    H.edit(Into, Id) = std::move(Joined);
  Into.Path.join(Right.Path);
}

} // namespace xfer::analysis
