// Of nested loops, only the innermost that changes streams is a pipeline.

#include "checks/analysis/cuda/Pipelines.h"

namespace xfer::analysis {

void Pipelines::noteWork(Value Stream, const ir::Instruction &I) {
  for (auto [Open, Record] : Loops.open())
    if (variesWith(Stream, Open.Counter))
      noteFanOut(Open, Record, Stream, I);
}

/// Notes work on a stream that looks different in each iteration of \p Open.
void Pipelines::noteFanOut(const OpenLoop &Open, Loop &Record, Value Stream,
                           const ir::Instruction &I) {
  for (const Target &T : M.resolve(Stream).Targets) {
    if (H[T.Object].Is != Object::Kind::Symbolic) {
      if (T.Object < Open.FirstOfIteration)
        continue;
      OnNewStreams.add({&Record, M.site(I), T.Object});
      return;
    }
    // It must come from a table that stays as it is.
    const Atom *Entry = T.Base->atom(Atom::Kind::Initial);
    if (!Entry || mayVary(Entry->Operands[0], Open.Counter))
      return;
  }
  Record.FanOut = M.site(I);
  Record.FansOutToBlockingStreams |= Handles.isBlocking(Stream) == true;
}

/// A stream that the iteration created counts only if it outlives that.
void Pipelines::on(const event::EndIteration &E) {
  Loop &Record = Loops.ending();
  if (!Dealers.ofPass().empty()) {
    Record.FanOut = nullptr;
    return;
  }
  for (auto [In, Where, Stream] : OnNewStreams.ofPass())
    if (In == &Record && E.Back && !Record.FanOut &&
        Lives.isLive(*E.Back, Stream).Low &&
        H[Stream].Base->atom()->Operands.back() == E.Loop.Counter &&
        Lives.isReferenced(*E.Back, Stream)) {
      Record.FanOut = Where;
      Record.FansOutToBlockingStreams = Known[Stream].Blocking == true;
    }
  if (Record.FanOut)
    Dealers.add(&Record);
}

} // namespace xfer::analysis
