// Ranges that may lie apart are taken to.

#include "checks/analysis/cuda/Overlaps.h"

using namespace llvm;

namespace xfer::analysis {

/// A copy of unknown size is taken to reach this far: a few elements, and no
/// fixed partition of a buffer.
constexpr Range FirstBytes{0, 64};

bool Overlaps::isWhole(const Footprint &Use) {
  Value Size = H.view(*M.Now, Use.At.Object).Size;
  return Use.IsRelease || (Use.At.Offset == A.Zero && Use.Size && Size &&
                           Use.Size == H.forInstance(Size, Use.At));
}

bool Overlaps::contains(const Footprint &Use, Value Offset) {
  Value Gap = A.subtract(Offset, Use.At.Offset);
  if (Gap == A.Zero)
    return true;
  bool FromStart = Use.At.Offset == A.Zero;
  if (!Use.Size || (!FromStart && M.path().range(Gap).Low < 0))
    return false;
  Range Inside = M.path().range(A.less(Gap, Use.Size));
  return Inside.Low ||
         (Inside.High && Gap->number() && FirstBytes.contains(Gap->Constant));
}

/// What a finished loop did to its element `k` it did to each, and so to the
/// one that an open loop has come to.
bool Overlaps::isSameInstance(const Target &Earlier, const Target &Later) {
  if (Earlier.Base == Later.Base)
    return true;
  if (A.Binders.empty() || H[Earlier.Object].Is != Object::Kind::Symbolic ||
      !Later.Base->has(HasBinder))
    return false;
  return mentions(Earlier.Base, [&](const Atom &Part) {
    return Part.Is == Atom::Kind::Counter &&
           !is_contained(A.Binders, Part.Alone) &&
           A.substitute(Earlier.Base, {{Part.Alone, A.Binders.back()}}) ==
               Later.Base;
  });
}

bool Overlaps::conflict(const Footprint &Earlier, const Footprint &Later) {
  auto Writes = [](const Footprint &Use) {
    return Use.Flags & (ir::Writes | ir::Atomic);
  };
  if (!(Writes(Earlier) || Writes(Later)) ||
      (Earlier.Flags & Later.Flags & ir::Atomic) || Earlier.Size == A.Zero ||
      Later.Size == A.Zero || !isSameInstance(Earlier.At, Later.At))
    return false;
  if (isWhole(Earlier) || isWhole(Later))
    return true;
  return !((Earlier.Flags | Later.Flags) & ir::Shifted) &&
         (contains(Earlier, Later.At.Offset) ||
          (Later.Size && contains(Later, Earlier.At.Offset)));
}

std::optional<Range> Overlaps::rangeWhereBoth(Value Condition, const Target &X,
                                              const Target &Y) {
  if (X.Guard == Y.Guard)
    return M.path().range(Condition);
  // One must follow from the other, or else callers may keep the two apart.
  for (auto [Given, Follows] :
       {std::pair(X.Guard, Y.Guard), std::pair(Y.Guard, X.Guard)})
    if (Conditions Path = M.path();
        (!Given->has(IsImprecise) || Path.isTrue(Given)) &&
        Path.assume(Given) && Path.isTrue(Follows))
      return Path.range(Condition);
  return std::nullopt;
}

} // namespace xfer::analysis
