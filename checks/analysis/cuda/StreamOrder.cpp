// A wait or an event that may cover some work is taken to cover it.

#include "checks/analysis/cuda/StreamOrder.h"

using namespace llvm;

namespace xfer::analysis {

constexpr size_t MostQueued = 32;
/// Up to this size, a blocking upload from pageable memory was never seen to
/// outlast its call.
constexpr uint64_t InlineUploadBytes = 64 << 10;

void Queued::absorb(const Queued &Other) {
  Awaited |= Other.Awaited;
  PrecedesGraph |= Other.PrecedesGraph;
  Raced |= Other.Raced;
  addMissing(Followers, Other.Followers);
  // A wait has failed only if it has on both paths.
  llvm::erase_if(FailedWaits, [&](const FailedWait &Mine) {
    return std::ranges::find(Other.FailedWaits, Mine.Stream,
                             &FailedWait::Stream) == Other.FailedWaits.end();
  });
}

void StreamState::join(const StreamState &Other, Joiner &Both) {
  joinTraces(Work, Other.Work, Both);
  // Many paths that meet must not pile up more than two could bring.
  if (Work.size() > 2 * MostQueued)
    Work.erase(Work.begin() + (2 * MostQueued), Work.end());
}

/// Only a copy's host side is held against later iterations here. Other races
/// between iterations are found by looking ahead.
bool StreamState::widen(const StreamState &Back, Widening &Guess) {
  bool Changed = false;
  for (Queued &Mine : Work) {
    if (Mine.Holds == Guess.values().Zero ||
        none_of(Mine.Touches, std::mem_fn(&Footprint::HostMayTouch)))
      continue;
    const Queued *Same = nullptr;
    bool IsRenewed = false;
    for (const Queued &Later : Back.Work)
      if (Later.Record == Mine.Record)
        Same = &Later;
      else if (Later.Record->At.Where == Mine.Record->At.Where)
        IsRenewed |= Later.Holds != Guess.values().Zero;
    if (!IsRenewed && (!Same || Same->Awaited) &&
        (!Same || Same->Holds != Mine.Holds)) {
      Changed |= Guess.confineToSecondIteration(Mine.Holds);
      Mine.Awaited |= Same && Same->Holds != Guess.values().Zero;
    }
  }
  return Changed;
}

void StreamState::print(Printer &Out) const {
  for (const Queued &W : Work) {
    if (W.Holds->number() == 0)
      continue;
    raw_ostream &Line = Out.line("in flight");
    Line << spelling(W.Record->Is);
    for (const Footprint &Use : W.Touches)
      Line << (Use.Flags & ir::Writes   ? " writes "
               : Use.Flags & ir::Atomic ? " updates "
                                        : " reads ")
           << Out.text(Use.At);
    Line << " if " << Out.text(W.Holds) << ", before ";
    interleaveComma(W.Followers, Line, [&](Value V) { Line << Out.text(V); });
    Line << '\n';
  }
}

StreamOrder::StreamOrder(Machine &M, Origins &Known, Streams &Handles,
                         Devices &Gpus, Captures &Graphs, Buffers &Described,
                         bool LegacyMayRace)
    : Property(M), Known(Known), Handles(Handles), Gpus(Gpus), Graphs(Graphs),
      Described(Described), LegacyMayRace(LegacyMayRace), Ranges(M),
      Windows(M.Output), Operations(M.Output),
      Races(M.Output, Journal::Lookahead::Kept),
      StreamRaces(M.Output, Journal::Lookahead::Kept) {}

SmallVector<Queued *> StreamOrder::pending() {
  SmallVector<Queued *> Found;
  for (size_t Index = 0; Index < state().Work.size(); ++Index)
    if (mayBePending(state().Work[Index]))
      Found.push_back(&editState().Work[Index]);
  return Found;
}

bool StreamOrder::isInUse(std::optional<ObjectId> Id) const {
  return any_of(state().Work, [&](const Queued &W) {
    return any_of(W.Touches,
                  [&](const Footprint &Use) {
                    return Use.HostMayTouch && (!Id || Use.At.Object == Id);
                  }) &&
           mayBePending(W);
  });
}

bool StreamOrder::carriesWork(const State &Entry, const State &Back) const {
  return any_of(stateIn(Back).Work, [&](const Queued &W) {
    bool MayRace = W.Followers.front() != A.Zero ||
                   any_of(W.Touches, std::mem_fn(&Footprint::HostMayTouch));
    return MayRace && !W.Touches.empty() && !Back.Path.isFalse(W.Holds) &&
           std::ranges::find(stateIn(Entry).Work, W.Record, &Queued::Record) ==
               stateIn(Entry).Work.end();
  });
}

bool StreamOrder::mayFollow(const Queued &W, Value Handle) {
  if (is_contained(W.Followers, Handle) ||
      Handles.mayBeAny(W.Followers, Handle))
    return true;
  return W.PrecedesGraph &&
         any_of(M.resolve(Handle).Targets, [&](const Target &T) {
           return Known.consult(T.Object).Memory != Allocator::Stream;
         });
}

bool StreamOrder::isNeverRecorded(Value Event) {
  Pointee Handle = M.resolve(Event);
  const Target *Only = Handle.only();
  return Only && !AnyMayBeRecorded &&
         H[Only->Object].Is == Object::Kind::Heap && !H[Only->Object].Escaped &&
         !EverRecorded.contains(Only->Object);
}

/// Something is put on \p Stream: work, or only a mark or a wait.
void StreamOrder::enqueue(Value Stream, const ir::Instruction &I, bool IsWork) {
  for (Queued *W : pending()) {
    if (!is_contained(W->Followers, Stream) &&
        any_of(W->Followers, [&](Value Earlier) {
          return (Handles.mayBeSame(Stream, A.Zero) &&
                  Handles.isBlocking(Earlier) != false) ||
                 (Handles.mayBeSame(Earlier, A.Zero) &&
                  Handles.isBlocking(Stream) != false);
        }))
      W->Followers.push_back(Stream);
    // A blocking copy on a stream that follows this one is a wait, not work.
    bool Awaits = I.Code == ir::Op::Copy && !I.has(ir::Async) &&
                  is_contained(W->Followers, Stream);
    if (!IsWork || !W->Transfer || W->Awaited || Awaits)
      continue;
    if (Handles.lookDifferent(W->Followers[0], Stream))
      Windows.note(W->Transfer, &CopyWindow::WorkOnOtherStream, M.site(I));
    else
      Windows.note(W->Transfer, &CopyWindow::WorkOnSameStream);
  }
}

Queued StreamOrder::begin(const ir::Instruction &I, Operation::Kind Is,
                          Value Stream, ArrayRef<Footprint> Touches) {
  enqueue(Stream, I, /*IsWork=*/Is != Operation::Kind::Release);
  Queued New{&Operations.add({{M.site(I), M.name(I)}, Is}), A.One, {Stream}};
  if (Graphs.mayCapture(Stream) || I.has(ir::Deferred))
    return New;
  New.Time = A.now();
  for (const Footprint &Use : Touches)
    if (Use.HostMayTouch || Stream != A.Zero || LegacyMayRace)
      New.Touches.push_back(Use);
  if (!New.Touches.empty()) {
    Operations.back().On = Handles.kindOf(Stream);
    findStreamRaces(New);
  }
  return New;
}

void StreamOrder::keep(Queued New) {
  if (New.Touches.empty() && !New.Transfer)
    return;
  New.Device = Gpus.deviceOfStream(New.Followers.front());
  std::vector<Queued> &Work = editState().Work;
  if (Work.size() == MostQueued)
    llvm::erase_if(Work, [&](const Queued &W) { return !mayBePending(W); });
  // The oldest work gives way, but no copy whose window is still open.
  while (Work.size() >= MostQueued) {
    auto Oldest = std::ranges::find(Work, nullptr, &Queued::Transfer);
    if (Oldest == Work.end())
      return;
    Work.erase(Oldest);
  }
  Work.push_back(std::move(New));
}

void StreamOrder::await(const event::Wait &E,
                        function_ref<bool(const Queued &)> Covers) {
  for (Queued *W : pending()) {
    if (!Covers(*W))
      continue;
    if (E.Unless)
      Windows.note(W->Transfer, &CopyWindow::HostWork);
    // After a race the wait comes too late to count.
    if (!W->Raced)
      Windows.note(W->Transfer, &CopyWindow::Wait, M.site(E.At));
    W->Holds = E.Unless ? A.both(E.Unless, W->Holds) : A.Zero;
    W->Awaited = true;
  }
}

void StreamOrder::awaitStream(const ir::Instruction &I, Value Stream) {
  await({I, Stream}, [&](const Queued &W) { return mayFollow(W, Stream); });
}

void StreamOrder::awaitAll(const ir::Instruction &I) {
  await({I, nullptr}, [](const Queued &) { return true; });
}

void StreamOrder::on(const event::Wait &E) {
  if (E.Handle)
    enqueue(E.Handle, E.At, /*IsWork=*/false);
  await(E, [&](const Queued &W) {
    if (E.Handle)
      return mayFollow(W, E.Handle);
    // A stream of this device may have been made to follow another's.
    return !W.Device || W.Followers.size() > 1 ||
           !M.path().isFalse(A.equal(W.Device, Gpus.current()));
  });
}

void StreamOrder::on(const event::Order &E) {
  bool Records = E.At.Code == ir::Op::Record;
  if (Records) {
    Pointee Events = M.resolve(E.Follower);
    for (const Target &T : Events.Targets) {
      EverRecorded.insert(T.Object);
      AnyMayBeRecorded |= T.Base->has(IsImprecise);
    }
    AnyMayBeRecorded |= !Events.isKnown();
  }
  if (Value Stream = Records ? E.Leader : E.Follower)
    enqueue(Stream, E.At, /*IsWork=*/false);

  for (Queued *W : pending()) {
    if (!E.Leader ||
        (mayFollow(*W, E.Leader) && (Records || !isNeverRecorded(E.Leader)))) {
      addMissing(W->Followers, {E.Follower ? E.Follower : A.unknown()});
      W->FailedWaits.clear();
    } else if (Records && is_contained(W->Followers, E.Follower)) {
      llvm::erase(W->Followers, E.Follower);
      W->Overwritten.push_back(E.Follower);
    } else if (!Records && E.Follower) {
      using enum StreamRace::Failure;
      W->FailedWaits.push_back({E.Follower, M.site(E.At),
                                isNeverRecorded(E.Leader) ? NeverRecorded
                                : is_contained(W->Overwritten, E.Leader)
                                    ? RecordedAgain
                                    : RecordedElsewhere});
    }
  }
}

static Operation::Kind kindOf(const Copy &Record) {
  if (Record.Way == Direction::DeviceToHost)
    return Operation::Kind::Download;
  if (Record.Way != Direction::HostToDevice)
    return Operation::Kind::DeviceCopy;
  return Record.From.Lives == Residence::Pageable
             ? Operation::Kind::PageableUpload
             : Operation::Kind::Upload;
}

/// The first target of a host side stands for all.
static SmallVector<Footprint> footprintsOf(const event::Transfer &E) {
  SmallVector<Footprint> Touches;
  for (const auto *Side : {&E.To, &E.From}) {
    bool IsHost = E.Record.crossesBus() && &Side->At == &E.host();
    uint16_t Flags = Side == &E.To ? ir::Writes : ir::Reads;
    if (IsHost ? E.Record.Async && E.ReadsInOrder && !Side->At.Targets.empty()
               : Side->At.isKnown())
      Touches.push_back(
          {Side->At.Targets.front(), E.Size,
           uint16_t(Flags | (IsHost || E.BeginsAtPointers ? 0 : ir::Shifted)),
           IsHost});
  }
  return Touches;
}

void StreamOrder::on(const event::Transfer &E) {
  const Copy &Record = E.Record;
  if (E.At.has(ir::Deferred))
    return;
  // A blocking copy between GPUs follows all the work of both.
  if (Record.NamesDevices && !Record.Async) {
    for (Queued *W : pending())
      addMissing(W->Followers, {E.Stream});
    return enqueue(E.Stream, E.At, /*IsWork=*/true);
  }

  Queued New = begin(E.At, kindOf(Record), E.Stream, footprintsOf(E));
  if (Record.Captured)
    return;
  // CUDA goes by where the memory is, whatever direction the call declares.
  auto IsOnHost = [](const Buffer &Side) {
    return Side.Lives == Residence::Pageable || Side.Lives == Residence::Pinned;
  };
  if (Record.Way == Direction::DeviceToDevice &&
      (Record.Async || !(IsOnHost(Record.To) || IsOnHost(Record.From))))
    return keep(std::move(New));
  if (!Record.Async || !Record.crossesBus()) {
    awaitStream(E.At, E.Stream);
    // The call returns once the driver has the bytes, before the device has.
    if (New.Record->Is == Operation::Kind::PageableUpload &&
        !Record.Bytes.isAtMost(InlineUploadBytes))
      keep(std::move(New));
    return;
  }

  // With pageable memory the call may wait for the stream, though it need not.
  if (Record.hostSide().Lives != Residence::Pinned) {
    await({E.At, E.Stream}, [&](const Queued &W) {
      return (!W.Transfer ||
              W.Transfer->hostSide().Lives == Residence::Pinned) &&
             mayFollow(W, E.Stream);
    });
    if (E.isDownload())
      llvm::erase_if(New.Touches,
                     [](const Footprint &Use) { return !Use.HostMayTouch; });
  }
  New.Transfer = &E.Record;
  keep(std::move(New));
}

void StreamOrder::on(const event::Launch &E) {
  if (E.MayAwaitOthers)
    for (Queued *W : pending())
      addMissing(W->Followers, {E.Stream});
  keep(begin(E.At,
             E.At.Code == ir::Op::Fill ? Operation::Kind::Fill
                                       : Operation::Kind::Kernel,
             E.Stream, E.Touches));
  if (E.At.has(ir::Deferred))
    for (Queued *W : pending())
      W->PrecedesGraph |= mayFollow(*W, E.Stream);
  if (E.MayBlock)
    awaitStream(E.At, E.Stream);
}

void StreamOrder::on(const event::Release &E) {
  if (E.Stream && E.Freed.only())
    keep(begin(E.At, Operation::Kind::Release, E.Stream,
               {{*E.Freed.only(), nullptr, ir::Writes, /*HostMayTouch=*/false,
                 /*IsRelease=*/true}}));
  else if (E.waitsForDevice())
    awaitAll(E.At);
}

/// Code that the analysis does not see may wait for anything.
void StreamOrder::giveUp() {
  AnyMayBeRecorded = true;
  for (Queued *W : pending()) {
    if (!W->Awaited)
      Windows.note(W->Transfer, &CopyWindow::HostWork);
    W->Holds = A.Zero;
    W->Awaited = true;
  }
}

void StreamOrder::on(const event::UnknownCall &E) {
  if (E.Does.may(Effect::Waits))
    return giveUp();
  // Its kernels may be on the legacy stream, which orders the blocking ones.
  if (E.Does.may(Effect::Launches))
    enqueue(A.Zero, E.At, /*IsWork=*/false);
  if (E.HasBody)
    for (const Queued *W : pending())
      if (!W->Awaited)
        Windows.note(W->Transfer, &CopyWindow::HostWork);
}

/// The work of a thread on its own is not ordered with what follows its start.
void StreamOrder::on(const event::EndThread &E) {
  if (!E.Number)
    giveUp();
}

void StreamOrder::on(const event::LeaveLoop &E) {
  const std::vector<Queued> &Before = stateIn(E.Entry).Work;
  for (const Queued &W : stateIn(E.Exit).Work)
    if (W.Transfer && !W.Awaited &&
        std::ranges::find(Before, W.Record, &Queued::Record) != Before.end())
      Windows.note(W.Transfer, &CopyWindow::HostWork);
}

/// Whether it says no more than that some loops have run, where two flags might
/// rule each other out.
static bool comparesOnlyBounds(Value Condition) {
  return !Condition->has(IsImprecise) &&
         !mentions(Condition, [](const Atom &Part) {
           return Part.Is == Atom::Kind::Equals;
         });
}

void StreamOrder::findStreamRaces(const Queued &New) {
  Value Stream = New.Followers.front();
  // The guess for a loop's later iterations lacks what those before have
  // ordered.
  uint32_t Since = M.OpenLoops.empty() ? 0 : M.OpenLoops.back().Counter->Birth;
  for (Queued *W : pending()) {
    if (W->Raced || W->Time < Since || W->Followers.front() == Stream)
      continue;
    auto Latest = reverse(W->FailedWaits);
    auto Failed = std::ranges::find(Latest, Stream, &FailedWait::Stream);
    // A wait for nothing shows that the code takes the streams for two.
    bool IsVain = Failed != Latest.end() &&
                  Failed->Why == StreamRace::Failure::NeverRecorded &&
                  W->Record->On == StreamKind::Unknown &&
                  New.Record->On == StreamKind::Unknown &&
                  Handles.lookDifferent(W->Followers.front(), Stream);
    for (const Footprint &Earlier : W->Touches)
      for (const Footprint &Later : New.Touches) {
        if (W->Raced || !Ranges.conflict(Earlier, Later) ||
            (!IsVain && mayFollow(*W, Stream)))
          continue;
        Buffer Memory = Described.at({.Targets = {Later.At}});
        std::optional<Range> Pending =
            Ranges.rangeWhereBoth(W->Holds, Earlier.At, Later.At);
        if (!Pending || Memory.Lives == Residence::Pageable ||
            !(Pending->Low ||
              (Pending->High && !W->Awaited && comparesOnlyBounds(W->Holds))))
          continue;
        StreamRace &Found = StreamRaces.add(
            {*W->Record, *New.Record, !(Earlier.Flags & ir::Reads),
             !(Later.Flags & ir::Reads), Memory});
        if (Value Size = Earlier.Size ? Earlier.Size : Later.Size)
          Found.Bytes = Known.amount(Size);
        if (Failed != Latest.end())
          std::tie(Found.FailedWait, Found.Why) = {Failed->Where, Failed->Why};
        W->Raced = true;
      }
  }
}

void StreamOrder::findHostRaces(const Target &T, Race::Use How,
                                const ir::Instruction &At) {
  Footprint Own{T, nullptr, How == Race::Use::Read ? ir::Reads : ir::Writes,
                /*HostMayTouch=*/true, How == Race::Use::Unregister};
  for (size_t Index = 0; Index < state().Work.size(); ++Index)
    for (const Footprint &Use : state().Work[Index].Touches) {
      const Queued &W = state().Work[Index];
      if (W.Raced || !(Use.HostMayTouch || At.has(ir::AnySpace)) ||
          !Ranges.conflict(Use, Own))
        continue;
      // Where a wait stands on some paths, the conditions must rule it out.
      // Where none does, any path through the work will do.
      std::optional<Range> Pending = Ranges.rangeWhereBoth(W.Holds, Use.At, T);
      if (!Pending || (W.Awaited ? Pending->Low : Pending->High) == 0)
        continue;
      if (W.Transfer && Use.HostMayTouch) {
        Windows.note(W.Transfer,
                     How == Race::Use::Read ? &CopyWindow::HostRead
                                            : &CopyWindow::HostWrite,
                     M.site(At));
        if (W.Transfer->hostSide().Lives != Residence::Pinned)
          continue;
        Races.add(Race::withCopy(M.site(At), How, *W.Transfer));
      } else {
        Races.add({M.site(At), How, *W.Record, !(Use.Flags & ir::Reads),
                   Described.at({.Targets = {T}})});
      }
      editState().Work[Index].Raced = true;
      break;
    }
}

void StreamOrder::on(const event::Access &E) {
  if (E.At && E.usesValues())
    findHostRaces(E.Bytes,
                  E.Flags & ir::Writes ? Race::Use::Write : Race::Use::Read,
                  *E.At);
}

void StreamOrder::on(const event::Unregister &E) {
  if (E.Host.only())
    findHostRaces(*E.Host.only(), Race::Use::Unregister, E.At);
  awaitAll(E.At);
}

void StreamOrder::on(const event::Finish &E) {
  if (M.Now)
    for (const Queued *W : pending())
      if (!W->Awaited)
        Windows.note(W->Transfer, &CopyWindow::NeverAwaited);
  Windows.finish();
  append_range(E.Out.Found.Races, Races);
  E.Out.Found.StreamRaces = StreamRaces.take();
}

} // namespace xfer::analysis
