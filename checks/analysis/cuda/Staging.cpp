// Each download is remembered until the host uses its bytes, and each upload
// looks for the downloads that it reads.

#include "checks/analysis/cuda/Staging.h"

using namespace llvm;

namespace xfer::analysis {

constexpr size_t MostDownloads = 16;

void Download::substitute(Algebra &A, const Substitution &With) {
  for (Value *Part : {&Offset, &Size, &Source, &Device})
    *Part = A.substitute(*Part, With);
}

void StagingState::join(const StagingState &Other, Joiner &Both) {
  auto Before = Downloads;
  Before.compare(
      Other.Downloads, [&](ObjectId Id, const auto *Mine, const auto *Theirs) {
        if (!Both.isOneSided(Id))
          joinTraces(Downloads.edit(Id),
                     Theirs ? *Theirs : std::vector<Download>(), Both);
        else if (!Mine)
          Downloads.edit(Id) = *Theirs;
      });
}

bool StagingState::widen(const StagingState &Back, Widening &Guess) {
  bool Changed = false;
  auto Before = Downloads;
  Before.compare(Back.Downloads, [&](ObjectId Id, const auto *Mine,
                                     const auto *Theirs) {
    if (Mine && !Guess.isPerIteration(Id))
      Changed |= widenTraces(Downloads.edit(Id),
                             Theirs ? *Theirs : std::vector<Download>(), Guess);
  });
  return Changed;
}

void StagingState::print(Printer &Out) const {
  Downloads.forEach([&](ObjectId Id, const std::vector<Download> &Held) {
    for (const Download &D : Held)
      Out.line("downloaded")
          << Out.object(Id) << " at " << Out.text(D.Offset) << " from "
          << Out.text(D.Source) << " if " << Out.text(D.Holds) << '\n';
  });
}

Staging::Staging(Machine &M, Origins &Known, Devices &Gpus, Lifetime &Lives,
                 Buffers &Described)
    : Property(M), Known(Known), Gpus(Gpus), Lives(Lives), Described(Described),
      Candidates(M.Output), Examined(M.Output) {}

Value Staging::deviceOf(const Pointee &Side) {
  Value Own = Gpus.deviceOf(Side);
  return Own ? Own : Gpus.current();
}

void Staging::on(const event::Transfer &E) {
  if (E.isUpload() && E.host().isKnown())
    upload(E, E.host().Targets.front());
  else if (E.isDownload())
    download(E);
}

/// A graph may hold host functions and copies that change any of the bytes.
void Staging::on(const event::Launch &E) {
  if (E.At.has(ir::Deferred))
    editState() = {};
}

void Staging::download(const event::Transfer &E) {
  for (const Target &T : E.host().Targets) {
    Value Offset = H.cellOffset(T);
    std::vector<Download> &Held = editState().Downloads.edit(T.Object);
    llvm::erase_if(Held, [&](const Download &D) { return D.Offset == Offset; });
    for (Download &D : Held)
      D.Overlaid |=
          !H.areDisjoint(*M.Now, {D.Offset, D.Size}, {Offset, E.Size});
    if (E.Record.Captured)
      continue;
    if (Held.size() == MostDownloads)
      Held.erase(Held.begin());
    Held.push_back({&E.Record, T.Guard, Offset, E.Size, E.From.Pointer,
                    deviceOf(E.From.At)});
  }
}

/// Code that kept a buffer, as a library's view does, may use it in a later
/// call.
void Staging::on(const event::UnknownCall &E) {
  if (E.HasBody ||
      none_of(E.Arguments, [](Value Given) { return Given->has(IsPointer); }))
    return;
  SmallVector<ObjectId> Kept;
  state().Downloads.forEach(
      [&](ObjectId Id, const std::vector<Download> &Held) {
        if (H[Id].Escaped && !Held.empty())
          Kept.push_back(Id);
      });
  for (ObjectId Id : Kept)
    on(event::Access{H.startOf(Id), nullptr, ir::Reads, nullptr});
}

void Staging::on(const event::Access &E) {
  const std::vector<Download> *Held = state().Downloads.find(E.Bytes.Object);
  if (!Held || Held->empty() || !E.usesValues())
    return;
  Extent Used{H.cellOffset(E.Bytes), E.Size};
  llvm::erase_if(editState().Downloads.edit(E.Bytes.Object),
                 [&](const Download &D) {
                   if (H.areDisjoint(*M.Now, {D.Offset, D.Size}, Used))
                     return false;
                   if (!D.Overlaid)
                     Examined.add(D.Record);
                   return true;
                 });
}

/// After a barrier, what this thread has downloaded stands for what each of the
/// others has, whichever branches they took.
void Staging::on(const event::Barrier &E) {
  Value Me = E.Number, Other = A.binder(Atom::Kind::Thread, Me->Bounds);
  H.close(Other, Me->Bounds);
  auto Before = state().Downloads;
  Before.forEach([&](ObjectId Id, const auto &) {
    for (Download &D : editState().Downloads.edit(Id)) {
      if (variesWith(D.Holds, Me))
        D.Holds = A.One;
      D.substitute(A, {{Me, Other}});
    }
  });
}

void Staging::on(const event::Forget &E) {
  for (ObjectId Id : E.Objects)
    if (stateIn(E.In).Downloads.find(Id))
      editStateIn(E.In).Downloads.erase(Id);
}

bool Staging::areTwoLiveBuffers(Value Source, Value Destination) {
  Pointee From = M.resolve(Source), To = M.resolve(Destination);
  return From.isKnown() && To.isKnown() &&
         all_of(From.Targets, [&](const Target &Old) {
           return Lives.isLive(*M.Now, Old.Object).High != 0 &&
                  all_of(To.Targets, [&](const Target &New) {
                    return Known.relate(Old.Base, New.Base,
                                        Origins::Doubt::MeansDifferent) ==
                           Relation::Different;
                  });
         });
}

/// Whether some loop changes \p HostOffset, and leaves \p OnDevice as it is.
static bool movesAlone(Value HostOffset, Value OnDevice) {
  return mentions(HostOffset, [&](const Atom &Part) {
    return Part.isBinder() && !variesWith(OnDevice, Part.Alone);
  });
}

/// Where the parts of a large array take turns on the devices, each may go back
/// to the buffer that it came from.
bool Staging::mayReturn(const Download &D, Value Offset, Value Destination) {
  auto OriginOf = [&](Value Pointer) {
    return Described.at(M.resolve(Pointer)).Origin;
  };
  return M.Threads.empty() && D.Offset != Offset &&
         (movesAlone(D.Offset, D.Source) || movesAlone(Offset, Destination)) &&
         OriginOf(D.Source) == OriginOf(Destination);
}

void Staging::upload(const event::Transfer &E, const Target &Host) {
  const std::vector<Download> *Held = state().Downloads.find(Host.Object);
  if (!Held)
    return;
  Value Offset = H.cellOffset(Host);
  Value Device = deviceOf(E.To.At);
  std::optional<Download> Exact, Overlapping;
  for (Download D : *Held) {
    if (M.path().isFalse(D.Holds))
      continue;
    if (auto Which =
            D.Offset == Offset ? std::nullopt : H.match(D.Offset, Offset))
      D.substitute(A, *Which);
    if (H.areDisjoint(*M.Now, {D.Offset, D.Size}, {Offset, E.Size}))
      continue;

    // Bytes that go back where they came from were only spilled. So were those
    // whose buffer is gone by now, unless they go on to another device.
    bool ChangesDevice = D.Offset == Offset && D.Source != E.To.Pointer &&
                         Gpus.wasSelected(D.Device) &&
                         Gpus.wasSelected(Device) &&
                         Gpus.compare(D.Device, Device) != Relation::Same;
    if (mayReturn(D, Offset, E.To.Pointer) ||
        !(areTwoLiveBuffers(D.Source, E.To.Pointer) || ChangesDevice)) {
      if (D.Offset == Offset)
        return;
      Overlapping.reset();
      break;
    }
    bool Fits = E.Size == D.Size ||
                (E.Size && D.Size && M.path().isTrue(A.atMost(E.Size, D.Size)));
    // Of several targets, both copies must choose this one alike.
    bool IsCertain = !D.Overlaid && (E.host().only() ? M.path().isTrue(D.Holds)
                                                     : D.Holds == Host.Guard);
    (D.Offset == Offset && Fits && IsCertain ? Exact : Overlapping) = D;
  }
  const Object &Info = H[Host.Object];
  bool AllUsesSeen = Info.Is != Object::Kind::Symbolic ||
                     (Info.Key && Known[Host.Object].Origin);
  if (!Exact && !(Overlapping && AllUsesSeen && E.host().only()))
    return;

  const Download &D = Exact ? *Exact : *Overlapping;
  Candidates.add(
      {{D.Record, &E.Record, Gpus.ordinal(D.Device), Gpus.ordinal(Device),
        Gpus.compare(D.Device, Device), Gpus.isPeerAccessDenied()},
       Exact ? std::nullopt : std::optional(Host.Object)});
}

void Staging::on(const event::Finish &E) {
  for (Copy *Down : Examined)
    Down->Examined = true;
  for (auto &[Record, IfUnused] : Candidates) {
    Record.Examined = Record.Down->Examined ||
                      (IfUnused && Known.consult(*IfUnused).MayBeUsedByHost);
    E.Out.Found.StagedCopies.push_back(Record);
  }
}

} // namespace xfer::analysis
