// Sizes are compared as symbolic values, so `n` against `4 * n` needs no bound
// on `n`.

#include "checks/analysis/cuda/Sizes.h"
#include "checks/analysis/ir/ApiTable.h"

using namespace llvm;

namespace xfer::analysis {

/// The sizes that a row's elements may have, where its pointer has no type.
constexpr int64_t ElementSizes[] = {2, 4, 8, 16};

void Sizes::on(const event::Allocate &E) {
  // A wrapper may count in elements, and a container keeps spare room.
  if (!E.At.has(ir::Strided) && E.Memory != Allocator::Container &&
      (ir::findApi(M.name(E.At)) || E.Memory == Allocator::NewArray))
    Exact.insert(E.Object);
}

void Sizes::on(const event::Mark &E) {
  if (E.At.Marks == ir::Mark::Width)
    Widths[E.Operand] = M.site(E.At);
}

Value Sizes::sizeOf(const Pointee &Buffer) {
  const Target *Only = Buffer.only();
  if (!Only)
    return nullptr;
  if (uint64_t Declared = H[Only->Object].DeclaredSize)
    return A.number(Declared);
  Value Size = H.view(*M.Now, Only->Object).Size;
  return Size && H[Only->Object].Is == Object::Kind::Heap
             ? M.path().refine(H.forInstance(Size, *Only))
             : nullptr;
}

int64_t Sizes::ratio(Value Large, Value Small) {
  auto Leading = [](Value V) {
    return V->Terms.empty() ? V->Constant : V->Terms.front().Factor;
  };
  if (!Large || !Small || Leading(Small) <= 0 || Leading(Large) <= 0)
    return 0;
  int64_t Factor = Leading(Large) / Leading(Small);
  return A.scale(Small, Factor) == Large ? Factor : 0;
}

bool Sizes::exceeds(Value Large, Value Small) {
  return ratio(Large, Small) > 1 || M.path().isTrue(A.less(Small, Large));
}

void Sizes::judge(const ir::Instruction &I, ArrayRef<Side> Sides, Value Size,
                  Value Width) {
  Size = M.path().refine(Size);
  for (const Side &Each : Sides)
    for (const Target &T : Each.At.Targets)
      if (T.Offset != A.Zero)
        UsedInParts.insert(T.Object);
  auto Report = [&](WrongSize::Kind Is, const Side &Of, Value Actual,
                    Value Limit, std::optional<ObjectId> IfWhole = {}) {
    WrongSize Record{Calls.call(I),
                     Is,
                     &Of == Sides.begin(),
                     Described.at(Of.At),
                     Known.amount(Actual),
                     Known.amount(Limit),
                     std::max(ratio(Actual, Limit), ratio(Limit, Actual)),
                     Width ? Widths.lookup(Width) : nullptr};
    if (!Record.At.Guard && Record.At.Where)
      Candidates.add({Record, IfWhole});
  };

  for (const Side &Each : Sides) {
    Value Room = sizeOf(Each.At);
    if (Width && Each.Pitch && Width != Size && exceeds(Width, Each.Pitch) &&
        Each.Pitch != A.Zero)
      return Report(WrongSize::Kind::ExceedsPitch, Each, Width, Each.Pitch);
    if (!Room)
      continue;
    const Target &T = *Each.At.only();
    if (H[T.Object].Is != Object::Kind::Heap || Exact.contains(T.Object))
      if (Value End = A.add(T.Offset, Size);
          Size != A.Zero && M.path().range(Room).High > 0 && exceeds(End, Room))
        return Report(WrongSize::Kind::PassesEnd, Each, End, Room);

    int64_t Share = T.Offset == A.Zero ? ratio(Room, Size) : 0;
    if (Width && is_contained(ElementSizes, Share) && Widths.contains(Width) &&
        any_of(Sides, [&](const Side &Other) {
          return &Other != &Each && ratio(Other.Pitch, Width) == Share;
        }))
      return Report(WrongSize::Kind::CountsElements, Each, Size, Room,
                    T.Object);
    if (I.has(ir::Strided) || Share < 2 || Share != Each.Element)
      continue;
    // A known number may be a deliberate part, unless it fits each side so.
    bool SplitsElements = !Size->number() ? A.shapeOf(Size).Scale % Share != 0
                                          : Size->Constant % Share != 0;
    if (SplitsElements ||
        (Size->number() && Size->Constant > Share * Share &&
         Sides.size() == 2 && sizeOf(Sides[0].At) == sizeOf(Sides[1].At) &&
         I.has(ir::Bare)))
      return Report(WrongSize::Kind::CountsElements, Each, Size, Room,
                    T.Object);
  }
}

void Sizes::on(const event::Finish &E) {
  for (const auto &[Record, IfWhole] : Candidates)
    if (!IfWhole || !UsedInParts.contains(*IfWhole))
      E.Out.Found.WrongSizes.push_back(Record);
}

} // namespace xfer::analysis
