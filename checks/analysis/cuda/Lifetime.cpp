// The records of churn are made at the end of each iteration, and those of
// pinned memory at the end of the start.

#include "checks/analysis/cuda/Lifetime.h"

using namespace llvm;

namespace xfer::analysis {

void LifetimeState::join(const LifetimeState &Other, Joiner &Both) {
  Allocated.join(Other.Allocated, Both, ObjectValues::IfUnallocated::Zero);
  Released.join(Other.Released, Both, ObjectValues::IfUnallocated::Zero);
}

bool LifetimeState::widen(const LifetimeState &Back, Widening &Guess) {
  for (ObjectId Id : Guess.carried())
    Allocated.set(Id, Guess.values().One);
  bool Changed = Allocated.widen(Back.Allocated, Guess);
  Changed |= Released.widen(Back.Released, Guess);
  return Changed || !Guess.carried().empty();
}

void LifetimeState::print(Printer &Out) const {
  Allocated.print(Out, "allocated");
  Released.print(Out, "released");
}

Lifetime::Lifetime(Machine &M, Origins &Known, Repetition &Loops)
    : Property(M), Known(Known), Loops(Loops), Acquisitions(M.Output),
      Transfers(M.Output), Outlasted(M.Output), Churns(M.Output) {}

Range Lifetime::isLive(const State &S, ObjectId Id) const {
  if (H[Id].Is == Object::Kind::Heap) {
    Value Allocated = stateIn(S).Allocated.get(Id);
    return Allocated ? S.Path.range(Allocated) : Range::of(0);
  }
  Value Released = stateIn(S).Released.get(Id);
  return Released ? S.Path.range(A.negate(Released)) : Range::of(1);
}

bool Lifetime::isReferenced(const State &S, ObjectId Id) const {
  return H.isReferenced(
      S, Id, [&](ObjectId Holder) { return isLive(S, Holder).High != 0; });
}

/// Whether the path tests what this iteration may have lost track of only for
/// lack of budget, such as a flag that a constructor sets.
bool Lifetime::mayOweToBudget() const {
  return M.hasSpent() && !M.OpenLoops.empty() &&
         any_of(M.path().facts(), [&](const Conditions::Fact &F) {
           return F.Shape->has(IsImprecise) &&
                  F.Shape->Birth > M.OpenLoops.back().Counter->Birth &&
                  mentions(F.Shape, [](const Atom &Part) {
                    return Part.Is == Atom::Kind::Initial;
                  });
         });
}

void Lifetime::acquire(ObjectId Id, Value Size, const ir::Instruction &At) {
  editState().Allocated.set(Id, A.One);
  if (mayOweToBudget())
    return;
  Loops.findRecurrences(
      Acquisitions
          .add({Id, At.Code == ir::Op::Register, At.has(ir::Scratch), Size,
                Known.amount(Size)})
          .Loops);
}

void Lifetime::end(ObjectId Id, const Call &Release) {
  if (H[Id].Is == Object::Kind::Heap)
    editState().Allocated.set(Id, A.Zero);
  else
    editState().Released.set(Id, A.One);
  LastRelease[Id] = Release;
}

void Lifetime::noteTransfer(ObjectId Id, const Copy &Record, bool MayRepeat) {
  Transfers.add({Id, &Record, MayRepeat});
}

void Lifetime::on(const event::Allocate &E) {
  if (isFromDriver(E.Memory))
    acquire(E.Object, E.Size, E.At);
  else
    editState().Allocated.set(E.Object, A.One);
}

/// A loop that frees one of several frees them all in the end.
void Lifetime::on(const event::Release &E) {
  if (E.At.Memory != Allocator::Container)
    for (const Target &T : E.Freed.Targets)
      if (!is_contained(make_second_range(Mappings), T.Object))
        end(T.Object, E.Record.At);
}

/// Physical memory outlives the release of its handle for as long as it is
/// mapped.
void Lifetime::on(const event::Map &E) {
  for (const Target &Address : E.Address.Targets)
    if (const Target *Memory = E.Memory.only())
      Mappings[Address.Object] = Memory->Object;
    else if (auto Mapped = Mappings.find(Address.Object);
             Mapped != Mappings.end())
      end(Mapped->second, {M.site(E.At), M.name(E.At)});
}

void Lifetime::on(const event::Forget &E) {
  for (ObjectId Id : E.Objects)
    if (stateIn(E.In).Released.get(Id))
      editStateIn(E.In).Released.set(Id, nullptr);
}

void Lifetime::on(const event::Launch &E) {
  for (const Target &T : E.HostMemory)
    noteSharing(T.Object);
}

void Lifetime::on(const event::Cut &E) {
  if (Loops.recurses(E))
    for (const Acquisition &Made : Acquisitions)
      if (isLive(*M.Now, Made.Object).High)
        HeldInRecursion.insert(Made.Object);
}

void Lifetime::on(const event::Escape &E) {
  ObjectId Id = E.Reached.Object;
  if (E.Call.HasBody && Known[Id].Memory == Allocator::Pinned)
    noteSharing(Id);
  Value Allocated = state().Allocated.get(Id);
  if (!has(E.Uses, Use::Releases) || !Allocated ||
      Known[Id].Lives == Residence::Pageable)
    return;
  editState().Allocated.set(
      Id, A.both(A.unknown(IsImprecise, Range::boolean()), Allocated));
  LastRelease[Id] = {M.site(E.Call.At)};
}

/// Code out of sight that is given a buffer may launch kernels on it.
void Lifetime::on(const event::UnknownCall &E) {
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

/// Whether \p Size grows from what the last iteration left, or was compared
/// with that, as when a buffer proves too small and the work is tried again.
static bool outgrowsLast(Value Size, const event::EndIteration &E) {
  auto IsLeftOver = [&](const Term &T) { return E.Guess.isWildcard(*T.Of); };
  auto IsNeed = [&](const Term &T) {
    return !IsLeftOver(T) && mayVary(T.Of->Alone, E.Loop.Counter) &&
           mentions(Size, [&](const Atom &Part) { return &Part == T.Of; });
  };
  return any_of(Size->Terms, IsLeftOver) ||
         any_of(E.Back->Path.facts(), [&](const Conditions::Fact &F) {
           return any_of(F.Shape->Terms, IsLeftOver) &&
                  any_of(F.Shape->Terms, IsNeed);
         });
}

bool Lifetime::isGone(const State &S, const Acquisition &Made) const {
  Range Live = isLive(S, Made.Object);
  // If nothing refers to it, a path that keeps it only leaks it.
  return Live.High == 0 ||
         (Live.Low == 0 && LastRelease.contains(Made.Object) &&
          !H[Made.Object].Escaped && !Made.IsRegistration &&
          !isReferenced(S, Made.Object));
}

/// What the iteration releases in return for \p Made: that itself, or what the
/// same call made in the iteration before.
std::optional<ObjectId>
Lifetime::releasedFor(const Acquisition &Made,
                      const event::EndIteration &E) const {
  if (isGone(*E.Back, Made))
    return Made.Object;
  std::optional<ObjectId> Earlier;
  if (isLive(*E.Back, Made.Object).Low == 1)
    for (auto [Id, Before, After] :
         stateIn(E.Head).Allocated.differences(stateIn(*E.Back).Allocated))
      if (H[Id].Origin == H[Made.Object].Origin &&
          isLive(E.Head, Id).High == 1 && isLive(*E.Back, Id).High == 0)
        Earlier = Id;
  return Earlier;
}

void Lifetime::findChurn(const Acquisition &Made,
                         const event::EndIteration &E) {
  auto Here = std::ranges::find(Made.Loops, &Loops.ending(), &Recurrence::In);
  // What is not in the state was acquired on a way out of the loop.
  if (Here == Made.Loops.end() || !E.Back->Objects.find(Made.Object))
    return;
  std::optional<ObjectId> Released = releasedFor(Made, E);
  if (!Released && isLive(*E.Back, Made.Object).Low == 1)
    Loops.ending().Builds = true;
  if (Released &&
      (Released == Made.Object || E.Counted || !outgrowsLast(Made.Size, E)))
    addChurn(Made, *Here, *Released, mayVary(Made.Size, E.Loop.Counter));
}

/// The same for one call of the start: it releases \p Made, or else what the
/// field held that now holds \p Made.
std::optional<ObjectId>
Lifetime::releasedInCallFor(const Acquisition &Made) const {
  if (isGone(*M.Now, Made))
    return Made.Object;
  for (auto [Id, Released, None] : state().Released.differences({}))
    if (const auto *Source = H.sourceOf(H[Id].Base)) {
      const auto &[Holder, Field] = *Source;
      Value New = H.read(*M.Now, Holder, Field.Offset, Field.Size, true);
      if (New &&
          is_contained(map_range(M.resolve(New).Targets,
                                 [](const Target &T) { return T.Object; }),
                       Made.Object))
        return Id;
    }
  return std::nullopt;
}

void Lifetime::findChurnOfCall(const Acquisition &Made) {
  // An object of a loop is told by that of the loop's first iteration.
  if (Made.Loops.empty() ||
      Made.Loops.front().In->Is == Loop::Kind::Statement ||
      !M.Now->Objects.find(Made.Object))
    return;
  std::optional<ObjectId> Released = releasedInCallFor(Made);
  for (const Recurrence &Repeat : Made.Loops)
    if (Released &&
        (Repeat.In->Is == Loop::Kind::Callers ||
         (Released == Made.Object && !HeldInRecursion.contains(Made.Object))))
      addChurn(Made, Repeat, *Released, !Made.Bytes.Exactly);
}

void Lifetime::addChurn(const Acquisition &Made, const Recurrence &Repeat,
                        ObjectId Released, bool SizeVaries) {
  Call Release = LastRelease.lookup(Released);
  if (!Release.Where)
    return;
  Churn &Record = Churns.add({{H[Made.Object].Origin, H[Made.Object].Name},
                              Repeat,
                              Known[Made.Object].Memory,
                              Made.IsRegistration,
                              Made.IsScratch,
                              Made.Bytes,
                              SizeVaries,
                              Release,
                              /*Lingers=*/Released != Made.Object});
  for (auto [Id, Inner] : Outlasted)
    if (Id == Made.Object)
      Record.Outlasts.push_back(Inner);
}

void Lifetime::on(const event::EndIteration &E) {
  if (!E.Back)
    return;
  for (const Acquisition &Made : Acquisitions.ofPass())
    findChurn(Made, E);
  if (Loops.ending().Launches)
    for (const Acquisition &Made : Acquisitions)
      if (Made.Object < E.Loop.FirstOfLoop && isLive(*E.Back, Made.Object).High)
        Outlasted.add({Made.Object, &Loops.ending()});
}

void Lifetime::on(const event::Finish &E) {
  DenseMap<ObjectId, const Copy *> OnlyCopy;
  for (const Transfer &Each : Transfers) {
    auto [Entry, IsFirst] = OnlyCopy.try_emplace(Each.Object);
    Entry->second = IsFirst && !Each.MayRepeat ? Each.Record : nullptr;
  }
  for (const Acquisition &Made : Acquisitions) {
    if (M.Now)
      findChurnOfCall(Made);
    const Object &Info = H[Made.Object];
    Call Release = LastRelease.lookup(Made.Object);
    if (Release.Where &&
        (Made.IsRegistration || Known[Made.Object].Memory == Allocator::Pinned))
      E.Out.Found.Pinnings.push_back(
          {{Info.Origin, Info.Name},
           Made.IsRegistration,
           Made.Bytes,
           OnlyCopy.lookup(Made.Object),
           Shared.contains(Made.Object) || Info.Escaped,
           Release});
  }
  E.Out.Found.Churns = Churns.take();
}

} // namespace xfer::analysis
