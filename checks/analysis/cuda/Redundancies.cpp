// An upload is judged by the last write to either side, and a download by the
// next use of its destination. In a loop both searches wrap around the pass.

#include "checks/analysis/cuda/Redundancies.h"
#include "checks/analysis/cuda/Repetition.h"

using namespace llvm;

namespace xfer::analysis {

constexpr Use Changes = Use::WritesNumbers | Use::WritesPointers |
                        Use::WritesUntracked | Use::Overwrites;

bool Redundancies::watches(std::optional<ObjectId> Id) const {
  return Id ? is_contained(M.RunningLoops, Unchanged.lookup(*Id))
            : !M.RunningLoops.empty() && !Unchanged.empty();
}

void Redundancies::add(Touch New) {
  if (Watched.empty())
    return;
  if (New.Object < HiddenOnDevice && !Watched.contains(New.Object)) {
    const Object &Info = H[New.Object];
    bool MayBeAlias =
        Info.Is == Object::Kind::Symbolic || Info.Escaped ||
        (Info.Is == Object::Kind::Global && Info.DeclaredSize > sizeof(void *));
    if (!MayBeAlias)
      return;
  }
  bool Repeats = !New.Whole && Touches.size() > Touches.passStart() &&
                 Touches.back().Object == New.Object &&
                 Touches.back().Does == New.Does && !Touches.back().Whole;
  if (!Repeats)
    Touches.add(std::move(New));
}

void Redundancies::end(ObjectId Id, const Site *Where) {
  if (Watched.contains(Id))
    add({Id, Writing, std::make_shared<Replacement>(M.path(), Where)});
}

/// Whether code may have its address that the analysis does not see use it.
bool Redundancies::isExposed(ObjectId Id) {
  return H[Id].Escaped || H[Id].Is == Object::Kind::Symbolic ||
         H[Id].Is == Object::Kind::Global;
}

bool Redundancies::holdsAddressOf(ObjectId Holder, ObjectId Id) {
  if (const Atom *Loaded = H[Id].Base->atom(Atom::Kind::Initial);
      Loaded && M.Now && H.view(*M.Now, Holder).Pointers == Loaded->Operands[0])
    return true;
  const auto *Source = H.sourceOf(H[Id].Base);
  return Source &&
         (Source->first == Holder || holdsAddressOf(Holder, Source->first));
}

template <typename Kind> static bool differ(Kind One, Kind Two) {
  return One != Two && One != Kind::Unknown && Two != Kind::Unknown;
}

/// For two symbolic regions.
bool Redundancies::areDistinct(ObjectId First, ObjectId Second) {
  const Provenance &One = Known.consult(First), &Two = Known.consult(Second);
  if (One.SoleOrigin && Two.SoleOrigin && One.Origin != Two.Origin)
    return true;
  // Two containers in one object each own their buffer.
  const Atom *Left = H[First].Base->atom(Atom::Kind::Initial),
             *Right = H[Second].Base->atom(Atom::Kind::Initial);
  return One.Memory == Allocator::Container &&
         Two.Memory == Allocator::Container && Left && Right &&
         Left->Operands[0] == Right->Operands[0] &&
         M.A.equal(Left->Operands[1], Right->Operands[1]) == M.A.Zero;
}

bool Redundancies::mayReach(const Touch &Use, ObjectId Id) {
  if (Use.Object == Id || Use.Object == Anything)
    return true;
  if (Use.Object == Hidden)
    return isExposed(Id);
  if (Use.Object == HiddenOnDevice)
    return Known.consult(Id).Lives != Residence::Pageable &&
           (isExposed(Id) || Uploaded.contains(Id) ||
            (M.Now && H.isReferenced(*M.Now, Id, [&](ObjectId Holder) {
              return Known[Holder].Lives > Residence::Pageable;
            })));

  auto IsSymbolic = [&](ObjectId Each) {
    return H[Each].Is == Object::Kind::Symbolic;
  };
  if (!(IsSymbolic(Use.Object) || IsSymbolic(Id)) || !isExposed(Use.Object) ||
      !isExposed(Id) || holdsAddressOf(Use.Object, Id))
    return false;
  const Provenance &One = Known.consult(Use.Object), &Two = Known.consult(Id);
  if (differ(One.Lives, Two.Lives) || differ(One.Memory, Two.Memory))
    return false;
  if (IsSymbolic(Use.Object) && IsSymbolic(Id))
    return !areDistinct(Use.Object, Id);
  // A region that was met before an allocation is not that.
  auto [Earlier, Later] = std::minmax(Use.Object, Id);
  return H[Later].Is != Object::Kind::Heap || !IsSymbolic(Earlier);
}

void Redundancies::on(const event::Access &E) {
  // A use that is only possible comes with an event of its own.
  if (!E.At || !E.usesValues())
    return;
  Touch New{E.Bytes.Object, uint8_t((E.Flags & ir::Reads ? Reading : 0) |
                                    (E.Flags & ir::Writes ? Writing : 0))};
  if (New.Does & Writing)
    Unchanged.erase(New.Object);
  if (New.Does == Writing && E.Size && E.Bytes.Guard == M.A.One &&
      !E.At->has(ir::Touches) && Watched.contains(New.Object))
    New.Whole = std::make_shared<Replacement>(
        M.path(), M.site(*E.At), M.A.add(E.Bytes.Base, E.Bytes.Offset), E.Size);
  add(std::move(New));
}

void Redundancies::on(const event::Escape &E) {
  if (uint8_t Does = (has(E.Uses, Use::Reads | Use::Transfers) ? Reading : 0) |
                     (has(E.Uses, Changes | Use::Releases) ? Writing : 0))
    add({E.Reached.Object, Does});
}

/// A library reaches no more than it is given, now or earlier.
void Redundancies::on(const event::UnknownCall &E) {
  HasLaunched |= E.Does.may(Effect::Launches | Effect::RunsUnseenCode);
  if (E.Does.may(Effect::Launches))
    add({HiddenOnDevice, Reading | Writing});
  if (E.HasBody && !E.Does.may(Effect::RunsUnseenCode)) {
    if (uint8_t Does = (E.Does.objectsOf(Use::Reads) ? Reading : 0) |
                       (E.Does.objectsOf(Changes) ? Writing : 0))
      add({Hidden, Does});
  } else if (E.Does.may(Effect::RunsUnseenCode)) {
    add({Hidden, Reading | Writing});
  } else if (any_of(E.Arguments,
                    [](Value Given) { return Given->has(IsPointer); })) {
    for (ObjectId Id : make_first_range(Watched))
      if (H[Id].Escaped)
        add({Id, Reading | Writing});
  }
}

void Redundancies::on(const event::Launch &E) {
  HasLaunched |= E.At.Code != ir::Op::Fill;
  if (E.At.has(ir::Deferred))
    return add({Anything, Reading | Writing});
  for (const event::Launch::Reach &Each : E.Reaches)
    add({Each.Object, uint8_t(Each.IsOnlyRead ? Reading : Reading | Writing)});
  if (E.At.Code != ir::Op::Fill)
    add({HiddenOnDevice, Reading | Writing});
}

void Redundancies::on(const event::BeginThread &E) {
  if (!E.Number)
    FirstPrivate = H.size();
}

void Redundancies::on(const event::Transfer &E) {
  const Target *To = E.To.At.only();
  // It does not matter to a download where its bytes come from.
  const Target *From =
      E.isDownload() && !E.From.At.only() ? To : E.From.At.only();
  for (const Target &T : E.From.At.Targets) {
    add({T.Object, Reading});
    for (const Target &Listed : H.beyond(*M.Now, T, E.Size))
      Uploaded.insert(Listed.Object);
  }
  if (!E.To.At.isKnown() || (!E.From.At.isKnown() && !E.isDownload()))
    add({Hidden, Reading | Writing});
  // A graph makes the copy at times that the log does not show.
  if (E.Record.Captured)
    FirstPrivate = H.size();

  if (!To || !From || !E.Size || !E.Record.crossesBus() || E.Record.Captured ||
      !E.To.Pointer->has(IsPointer) ||
      (E.isUpload() && !E.From.Pointer->has(IsPointer))) {
    for (const Target &T : E.To.At.Targets)
      add({T.Object, Writing});
    return;
  }

  if (!M.RunningLoops.empty())
    Unchanged[(E.isUpload() ? From : To)->Object] = M.RunningLoops.back();
  bool WereWatched = true;
  for (ObjectId Id : {To->Object, From->Object})
    WereWatched &= !Watched.try_emplace(Id, M.A.now()).second;
  add({To->Object, Writing,
       std::make_shared<Replacement>(M.path(), E.Record.At.Where, E.To.Pointer,
                                     E.Size, E.From.Pointer)});
  // With nothing computed yet, the copy itself is what is tested or timed.
  if (!HasLaunched)
    return;
  Candidate &New =
      Open.add({&E.Record, To->Object, From->Object, Touches.size() - 1});
  if (E.isUpload() && WereWatched)
    lookBack(New, Touches.passStart(), New.Index,
             [&](const Conditions &Path) { return M.path().implies(Path); });
}

/// Searches the log from \p To back to \p From for a write to either side of an
/// upload.
void Redundancies::lookBack(Candidate &C, size_t From, size_t To,
                            Certainty HasRun) {
  const Replacement &Own = *Touches[C.Index].Whole;
  for (size_t Index = To; Index-- > From && !C.IsSettled;) {
    const Touch &Use = Touches[Index];
    if (!(Use.Does & Writing) ||
        !(mayReach(Use, C.To) || mayReach(Use, C.From)))
      continue;
    C.IsSettled = true;
    const Replacement *Last = Use.Whole.get();
    if (!Last || !Last->Source || std::min(C.To, C.From) < FirstPrivate ||
        !Own.Path.isTrue(M.A.atMost(Own.Size, Last->Size)) ||
        !HasRun(Last->Path))
      return;
    if (Last->Pointer == Own.Pointer && Last->Source == Own.Source)
      C.Record->Needless = {Redundancy::Kind::AlreadyThere, Last->Where};
    else if (Last->Pointer == Own.Source && Last->Source == Own.Pointer)
      C.Record->Needless = {Redundancy::Kind::ComesBack, Last->Where};
  }
}

/// Searches the log from \p From up to \p To for what becomes of a download.
void Redundancies::lookAhead(Candidate &C, size_t From, size_t To,
                             Certainty WillRun) {
  const Replacement &Own = *Touches[C.Index].Whole;
  for (size_t Index = From; Index < To && !C.IsSettled; ++Index) {
    const Touch &Use = Touches[Index];
    if (Use.Does & Reading) {
      C.IsSettled = mayReach(Use, C.To);
      continue;
    }
    const Replacement *Next = Use.Object == C.To ? Use.Whole.get() : nullptr;
    if (!Next || !WillRun(Next->Path) ||
        (Next->Pointer && (Next->Pointer != Own.Pointer ||
                           !Own.Path.isTrue(M.A.atMost(Own.Size, Next->Size)))))
      continue;
    C.IsSettled = true;
    if (C.To >= FirstPrivate)
      C.Record->Needless = {Next->Pointer ? Redundancy::Kind::Overwritten
                                          : Redundancy::Kind::DiesUnread,
                            Next->Where};
  }
}

void Redundancies::lookAhead(Candidate &C) {
  const Conditions &Own = Touches[C.Index].Whole->Path;
  lookAhead(C, C.Index + 1, Touches.size(),
            [&](const Conditions &Path) { return Own.implies(Path); });
}

/// Whether the log holds all that the pass over \p Loop does to the two sides.
bool Redundancies::wasWatchedBefore(const Candidate &C,
                                    const OpenLoop &Loop) const {
  return Watched.at(C.To) < Loop.Counter->Birth &&
         (C.Record->Way == Direction::DeviceToHost ||
          Watched.at(C.From) < Loop.Counter->Birth);
}

void Redundancies::on(const event::EndIteration &E) {
  auto EachTime = [&](const Conditions &Path) { return runsEachTime(Path, E); };
  for (Candidate &C : Open.ofPass()) {
    bool IsUpload = C.Record->Way == Direction::HostToDevice;
    if (!IsUpload)
      lookAhead(C);
    // What the iteration has made is another buffer in the next, and if it is
    // kept, its later uses are not all seen as its own.
    C.IsSettled |= !IsUpload && C.To >= E.Loop.FirstOfIteration &&
                   H[C.To].Is != Object::Kind::Symbolic;
    if (C.IsSettled)
      continue;

    const Replacement &Own = *Touches[C.Index].Whole;
    auto Stays = [&](Value Part) { return !mayVary(Part, E.Loop.Counter); };
    bool IsSteady = Stays(Own.Pointer) && Stays(Own.Size) &&
                    (!IsUpload || Stays(Own.Source)) && EachTime(Own.Path);
    if (!wasWatchedBefore(C, E.Loop) || (IsUpload && !IsSteady))
      C.IsSettled = true;
    else if (IsUpload)
      lookBack(C, C.Index, Touches.size(), EachTime);
    else
      lookAhead(
          C, Touches.passStart(), C.Index + 1,
          [&](const Conditions &Path) { return IsSteady && EachTime(Path); });
  }
}

void Redundancies::on(const event::Finish &) {
  for (Candidate &C : Open) {
    if (C.Record->Way != Direction::DeviceToHost)
      continue;
    lookAhead(C);
    bool Dies = H[C.To].Is == Object::Kind::Local ||
                (H[C.To].Is == Object::Kind::Heap && M.startsAtMain());
    if (!C.IsSettled && Dies && !H[C.To].Escaped && C.To >= FirstPrivate)
      C.Record->Needless = {Redundancy::Kind::DiesUnread};
  }
}

} // namespace xfer::analysis
