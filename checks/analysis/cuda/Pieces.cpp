// Addresses are sums, so a stride or a gap is a difference of two.

#include "checks/analysis/cuda/Pieces.h"

using namespace llvm;

namespace xfer::analysis {

constexpr uint64_t ScalarBytes = 16;

/// Whether \p Side is another part of one device's memory, or of the host's, in
/// each iteration of \p Open.
bool Pieces::movesWith(const Pointee &Side, const OpenLoop &Open) {
  if (Value Device = Gpus.deviceOf(Side);
      Device && variesWith(Device, Open.Counter))
    return false;
  return any_of(Side.Targets, [&](const Target &T) {
    Object::Kind Is = H[T.Object].Is;
    if (T.Object >= Open.FirstOfIteration && Is != Object::Kind::Symbolic)
      return false;
    return variesWith(T.Offset, Open.Counter) ||
           (variesWith(T.Base, Open.Counter) &&
            (!T.Base->has(IsImprecise) || Is == Object::Kind::Heap));
  });
}

/// Null unless \p Pointer goes forwards by the same amount in each iteration.
Value Pieces::strideOf(Value Pointer, Value Counter) {
  Value First = A.substitute(Pointer, {{Counter, A.Zero}});
  Value Stride = A.subtract(A.substitute(Pointer, {{Counter, A.One}}), First);
  return !mayVary(First, Counter) && !mayVary(Stride, Counter) &&
                 !Stride->has(IsPointer) && M.path().range(Stride).High > 0 &&
                 Pointer == A.add(First, A.multiply(Stride, Counter))
             ? Stride
             : nullptr;
}

/// Pieces that adjoin on both sides are chunks, and no rows.
bool Pieces::isRow(const event::Transfer &E, Value Counter) {
  if (!E.Size || mayVary(E.Size, Counter) || mayVary(E.Stream, Counter))
    return false;
  Value To = strideOf(E.To.Pointer, Counter),
        From = strideOf(E.From.Pointer, Counter);
  return To && From && (To != E.Size || From != E.Size) &&
         !M.path().isTrue(A.less(To, E.Size)) &&
         !M.path().isTrue(A.less(From, E.Size));
}

void Pieces::describe(const event::Transfer &E) {
  Loops.findRecurrences(E.Record.Loops);
  for (Recurrence &Repeat : E.Record.Loops) {
    const OpenLoop &Open = Loops.loopOf(Repeat);
    for (const Pointee *Side : {&E.To.At, &E.From.At}) {
      if (!movesWith(*Side, Open))
        continue;
      Repeat.Moves = true;
      Repeat.HostMoves |= Side == &E.host();
      if (const Target *Only = Side->only();
          Only && Only->Base == H[Only->Object].Base && !Repeat.Through)
        Repeat.Through = Known[Only->Object].MostBytes;
    }
    Repeat.Rows = Repeat.Moves && isRow(E, Open.Counter);
  }
  E.Record.IsSampled = any_of(M.path().facts(), [](const Conditions::Fact &F) {
    const Atom *Tested = F.Shape->atom(Atom::Kind::Rem);
    return Tested && F.Bounds.single();
  });
  extendRun(E);
}

void Pieces::extendRun(const event::Transfer &E) {
  Copy &Record = E.Record;
  if (!Record.crossesBus() || !E.Size || !Record.Bytes.isAtMost(ScalarBytes))
    return endRun();
  Value Begin = E.isDownload() ? E.From.Pointer : E.To.Pointer;
  Scalar New{&Record, Begin, A.add(Begin, E.Size), M.path()};
  if (Scalars.size() > Scalars.passStart())
    if (const Scalar &Last = Scalars.back();
        Last.Record && Last.Record->Way == Record.Way &&
        Last.Record->At.Where != Record.At.Where &&
        (Last.End == New.Begin || New.End == Last.Begin) &&
        M.path().implies(*Last.Path)) {
      const Copy &Before = *Last.Record;
      Record.Run = {Before.Run.First ? Before.Run.First : Before.At.Where,
                    Before.Run.Length + 1};
    }
  Scalars.add(std::move(New));
}

void Pieces::endRun() {
  if (Scalars.size() && Scalars.back().Record)
    Scalars.add({});
}

void Pieces::on(const event::UnknownCall &E) {
  if (E.Does.may(Effect::Launches | Effect::Waits | Effect::RunsUnseenCode))
    endRun();
}

} // namespace xfer::analysis
