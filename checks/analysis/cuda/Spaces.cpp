// Only memory that the start saw made is judged. What a field or a caller's
// argument holds may differ for code that runs on both sides.

#include "checks/analysis/cuda/Spaces.h"

namespace xfer::analysis {

void Spaces::judge(const ir::Instruction &I, const Target &T, uint16_t Flags,
                   Residence Wrong) {
  if (M.H[T.Object].Is == Object::Kind::Symbolic || T.Guard != M.A.One)
    return;
  Buffer Memory = Described.at({.Targets = {T}});
  if (Memory.Lives != Wrong)
    return;
  if (Call At = Calls.call(I); At.Where && !At.Guard)
    Found.add({At, !(Flags & ir::Reads), Memory});
}

void Spaces::on(const event::Access &E) {
  const Object &Used = M.H[E.Bytes.Object];
  if (Used.IsOpaque && Used.Is == Object::Kind::Heap && E.At &&
      E.usesValues() && !E.At->has(ir::AnySpace) && E.Size != M.A.Zero)
    judge(*E.At, E.Bytes, E.Flags, Residence::Device);
}

void Spaces::on(const event::Launch &E) {
  for (const Footprint &Use : E.Touches)
    if (!(Use.Flags & ir::Maybe))
      judge(E.At, Use.At, Use.Flags, Residence::Pageable);
}

} // namespace xfer::analysis
