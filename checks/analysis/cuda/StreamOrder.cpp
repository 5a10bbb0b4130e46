// A wait that may cover a copy is taken to cover it.

#include "checks/analysis/cuda/StreamOrder.h"

using namespace llvm;

namespace xfer::analysis {

using Doubt = Origins::Doubt;

/// cudaStreamLegacy and cudaStreamPerThread.
constexpr int64_t LegacyStream = 1, PerThreadStream = 2;
constexpr size_t MostPendingCopies = 32;

void PendingCopy::absorb(const PendingCopy &Other) {
  Awaited |= Other.Awaited;
  Raced |= Other.Raced;
  for (Value Follower : Other.Followers)
    if (!is_contained(Followers, Follower))
      Followers.push_back(Follower);
}

void StreamState::join(const StreamState &Other, Joiner &Both) {
  joinTraces(Copies, Other.Copies, Both);
  Capturing |= Other.Capturing;
}

bool StreamState::widen(const StreamState &Back, Widening &Guess) {
  bool Changed = Capturing < Back.Capturing;
  Capturing |= Back.Capturing;
  return widenTraces(Copies, Back.Copies, Guess) || Changed;
}

void StreamState::print(Printer &Out) const {
  if (Capturing)
    Out.line("capturing") << "yes\n";
  for (const PendingCopy &C : Copies) {
    if (C.Holds->number() == 0)
      continue;
    raw_ostream &Line = Out.line("in flight");
    Line << (C.IsDownload ? "download to " : "upload from ") << Out.text(C.Host)
         << " if " << Out.text(C.Holds) << ", before ";
    interleaveComma(C.Followers, Line, [&](Value V) { Line << Out.text(V); });
    Line << '\n';
  }
}

StreamOrder::StreamOrder(Machine &M, Origins &Known, Repetition &Loops,
                         Lifetime &Lives)
    : Property(M), Known(Known), Loops(Loops), Lives(Lives), Overlaps(M.Output),
      OnNewStreams(M.Output), Races(M.Output) {}

Value StreamOrder::stream(Value Handle) const {
  Handle = Handle ? M.path().refine(Handle) : A.unknown();
  if (Handle == A.Zero && M.Top->Unit.Code->PerThreadStream)
    return A.number(PerThreadStream);
  return Handle->number() == LegacyStream ? A.Zero : Handle;
}

SmallVector<PendingCopy *> StreamOrder::pending() {
  SmallVector<PendingCopy *> Found;
  for (size_t Index = 0; Index < state().Copies.size(); ++Index)
    if (mayBePending(state().Copies[Index]))
      Found.push_back(&editState().Copies[Index]);
  return Found;
}

bool StreamOrder::isInUse(std::optional<ObjectId> Id) const {
  return any_of(state().Copies, [&](const PendingCopy &C) {
    return C.Host.Base && (!Id || C.Host.Object == Id) && mayBePending(C);
  });
}

bool StreamOrder::mayFollow(const PendingCopy &C, Value Handle) {
  return any_of(C.Followers, [&](Value Earlier) {
    return Known.relate(Earlier, Handle, Doubt::MeansUnclear) !=
           Relation::Different;
  });
}

/// Whether it waits for the legacy default stream, and that for it.
std::optional<bool> StreamOrder::isBlocking(Value Stream) {
  if (Stream->number())
    return true;
  std::optional<bool> Result;
  Pointee Handles = M.resolve(Stream);
  for (const Target &T : Handles.Targets) {
    const Provenance &Handle = Known.consult(T.Object);
    auto Own = Handle.Memory == Allocator::Event ? false : Handle.Blocking;
    if (!Own || (Result && Result != Own))
      return std::nullopt;
    Result = Own;
  }
  return Handles.MayBeOther ? std::nullopt : Result;
}

/// Something is put on \p Stream: work, or only a mark or a wait.
void StreamOrder::enqueue(Value Stream, const ir::Instruction &I, bool IsWork) {
  auto MayBeLegacy = [&](Value Handle) {
    return Known.relate(Handle, A.Zero, Doubt::MeansUnclear) !=
           Relation::Different;
  };
  for (PendingCopy *C : pending()) {
    if (!is_contained(C->Followers, Stream) &&
        any_of(C->Followers, [&](Value Earlier) {
          return (MayBeLegacy(Stream) && isBlocking(Earlier) != false) ||
                 (MayBeLegacy(Earlier) && isBlocking(Stream) != false);
        }))
      C->Followers.push_back(Stream);
    // A blocking copy on a stream that follows this one is a wait, not work.
    bool Awaits = I.Code == ir::Op::Copy && !I.has(ir::Async) &&
                  is_contained(C->Followers, Stream);
    if (!IsWork || C->Awaited || Awaits)
      continue;
    bool IsOther = Known.relate(C->Followers[0], Stream,
                                Doubt::MeansDifferent) == Relation::Different;
    Overlaps.add({C->Record,
                  IsOther ? Overlap::Kind::WorkOnOtherStream
                          : Overlap::Kind::WorkOnSameStream,
                  M.site(I)});
  }

  if (IsWork)
    for (auto [Open, Record] : Loops.open())
      if (variesWith(Stream, Open.Counter))
        noteFanOut(Open, Record, Stream, I);
}

/// Notes work on a stream that looks different in each iteration of \p Open.
void StreamOrder::noteFanOut(const OpenLoop &Open, Loop &Record, Value Stream,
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
  Record.FansOutToBlockingStreams |= isBlocking(Stream) == true;
}

/// A stream that the iteration created counts only if it outlives that.
void StreamOrder::on(const event::EndIteration &E) {
  Loop &Record = Loops.ending();
  for (auto [In, Where, Stream] : OnNewStreams.ofPass())
    if (In == &Record && E.Back && !Record.FanOut &&
        Lives.isLive(*E.Back, Stream).Low &&
        H[Stream].Base->atom()->Operands.back() == E.Loop.Counter &&
        Lives.isReferenced(*E.Back, Stream)) {
      Record.FanOut = Where;
      Record.FansOutToBlockingStreams = Known[Stream].Blocking == true;
    }
}

void StreamOrder::await(const event::Wait &E, bool PinnedOnly) {
  for (PendingCopy *C : pending()) {
    if ((PinnedOnly && !C->IsPinned) || (E.Handle && !mayFollow(*C, E.Handle)))
      continue;
    if (E.Unless)
      Overlaps.add({C->Record, Overlap::Kind::HostWork});
    // After a race the wait comes too late to count.
    if (!C->Raced)
      Overlaps.add({C->Record, Overlap::Kind::Wait, M.site(E.At)});
    C->Holds = E.Unless ? A.both(E.Unless, C->Holds) : A.Zero;
    C->Awaited = true;
  }
}

void StreamOrder::on(const event::Wait &E) {
  if (E.Handle)
    enqueue(E.Handle, E.At, /*IsWork=*/false);
  await(E, /*PinnedOnly=*/false);
}

void StreamOrder::on(const event::Order &E) {
  enqueue(E.Leader, E.At, /*IsWork=*/false);
  for (PendingCopy *C : pending())
    if (!is_contained(C->Followers, E.Follower) && mayFollow(*C, E.Leader))
      C->Followers.push_back(E.Follower);
}

void StreamOrder::on(const event::Transfer &E) {
  const Copy &Record = E.Record;
  bool IsPinned = Record.hostSide().Lives == Residence::Pinned;
  enqueue(E.Stream, E.At, /*IsWork=*/true);
  if (Record.Way == Direction::DeviceToDevice)
    return;
  if (!Record.Async)
    return on(event::Wait{E.At, E.Stream});
  // With pageable memory the call may wait for the stream, though it need not.
  if (!IsPinned)
    await({E.At, E.Stream}, /*PinnedOnly=*/true);
  if (Record.Captured || !(E.isUpload() || E.isDownload()))
    return;

  std::vector<PendingCopy> &Copies = editState().Copies;
  if (Copies.size() >= MostPendingCopies)
    llvm::erase_if(Copies,
                   [&](const PendingCopy &C) { return !mayBePending(C); });
  if (Copies.size() < MostPendingCopies)
    Copies.push_back(
        {&E.Record,
         A.One,
         E.host().Targets.empty() ? Target() : E.host().Targets.front(),
         E.Size,
         E.isDownload(),
         IsPinned,
         {E.Stream}});
}

void StreamOrder::on(const event::Release &E) {
  if (isFromDriver(E.At.Memory) && !isPooled(E.Record.Memory.Memory))
    on(event::Wait{E.At, nullptr});
}

/// Code that the analysis does not see may wait for anything.
void StreamOrder::giveUp() {
  for (PendingCopy *C : pending()) {
    if (!C->Awaited)
      Overlaps.add({C->Record, Overlap::Kind::HostWork});
    C->Holds = A.Zero;
    C->Awaited = true;
  }
}

void StreamOrder::on(const event::UnknownCall &E) {
  if (E.Does.may(Effect::Waits))
    giveUp();
  else if (E.HasBody)
    for (const PendingCopy *C : pending())
      if (!C->Awaited)
        Overlaps.add({C->Record, Overlap::Kind::HostWork});
  auto MayBeOnDevice = [&](Value Pointer) {
    return Pointer->has(IsPointer) &&
           any_of(M.resolve(Pointer).Targets, [&](const Target &T) {
             return Known[T.Object].Lives != Residence::Pageable;
           });
  };
  if (E.Does.may(Effect::Launches) || (E.Does.may(Effect::RunsUnseenCode) &&
                                       any_of(E.Arguments, MayBeOnDevice)))
    Loops.noteLaunch();
}

/// The work of a thread on its own is not ordered with what follows its start.
void StreamOrder::on(const event::EndThread &E) {
  if (!E.Number)
    giveUp();
}

void StreamOrder::on(const event::LeaveLoop &E) {
  for (auto [Before, After] :
       zip(stateIn(E.Entry).Copies, stateIn(E.Exit).Copies))
    if (Before.Record == After.Record && !After.Awaited)
      Overlaps.add({After.Record, Overlap::Kind::HostWork});
}

/// Whether \p C is sure to be using the byte at \p T, if it is in flight.
bool StreamOrder::covers(const PendingCopy &C, const Target &T, Race::Use How) {
  // Of several targets, the two must be this one under the same condition.
  if (C.Host.Base != T.Base || C.Host.Guard != T.Guard)
    return false;
  Value Gap = A.subtract(T.Offset, C.Host.Offset);
  if (Gap == A.Zero || How == Race::Use::Unregister)
    return true;
  bool FromStart = C.Host.Offset == A.Zero;
  if (!C.Size || (!FromStart && M.path().range(Gap).Low < 0))
    return false;
  return (FromStart && C.Size == H.view(*M.Now, T.Object).Size) ||
         M.path().isTrue(A.less(Gap, C.Size));
}

void StreamOrder::findRaces(const Target &T, Race::Use How,
                            const ir::Instruction &At) {
  for (size_t Index = 0; Index < state().Copies.size(); ++Index) {
    const PendingCopy &C = state().Copies[Index];
    if (C.Raced || (How == Race::Use::Read && !C.IsDownload) ||
        !covers(C, T, How))
      continue;
    // Where a wait stands on some paths, the conditions must rule it out. Where
    // none does, any path through the copy will do.
    Range Pending = M.path().range(C.Holds);
    if ((C.Awaited ? Pending.Low : Pending.High) == 0)
      continue;
    Overlaps.add({C.Record,
                  How == Race::Use::Read ? Overlap::Kind::HostRead
                                         : Overlap::Kind::HostWrite,
                  M.site(At)});
    if (!C.IsPinned)
      continue;
    Races.add({M.site(At), How, C.Record});
    editState().Copies[Index].Raced = true;
  }
}

void StreamOrder::on(const event::Access &E) {
  if (E.At && E.usesValues())
    findRaces(E.Bytes,
              E.Flags & ir::Writes ? Race::Use::Write : Race::Use::Read, *E.At);
}

void StreamOrder::on(const event::Unregister &E) {
  if (E.Host.only())
    findRaces(*E.Host.only(), Race::Use::Unregister, E.At);
}

void StreamOrder::on(const event::Finish &E) {
  auto KeepFirst = [](const Site *&Kept, const Site *New) {
    Kept = Kept ? Kept : New;
  };
  for (auto [With, Is, Where] : Overlaps) {
    CopyWindow &Window = With->After;
    switch (Is) {
    case Overlap::Kind::Wait:
      KeepFirst(Window.Wait, Where);
      break;
    case Overlap::Kind::HostRead:
      KeepFirst(Window.HostRead, Where);
      break;
    case Overlap::Kind::HostWrite:
      KeepFirst(Window.HostWrite, Where);
      break;
    case Overlap::Kind::HostWork:
      Window.HostWork = true;
      break;
    case Overlap::Kind::WorkOnSameStream:
      Window.WorkOnSameStream = true;
      break;
    case Overlap::Kind::WorkOnOtherStream:
      Window.WorkOnOtherStream = Where;
      break;
    }
  }
  if (M.Now)
    for (const PendingCopy *C : pending())
      C->Record->After.NeverAwaited |= !C->Awaited;
  E.Out.Found.Races = Races.take();
}

} // namespace xfer::analysis
