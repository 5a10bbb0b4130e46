// Two devices differ if the program computes them differently, unless one of
// them is imprecise or a choice.

#include "checks/analysis/cuda/Devices.h"
#include "checks/analysis/engine/Widening.h"

using namespace llvm;

namespace xfer::analysis {

void DeviceState::join(const DeviceState &Other, Joiner &Both) {
  Current = Both.pick(Current, Other.Current);
  for (auto [Mine, Theirs] : zip(OfParents, Other.OfParents))
    Mine = Both.pick(Mine, Theirs);
}

bool DeviceState::widen(const DeviceState &Back, Widening &Guess) {
  return Guess.widen(Current, Back.Current);
}

void DeviceState::print(Printer &Out) const {
  Out.line("device") << Out.text(Current) << '\n';
}

Devices::Devices(Machine &M, Origins &Known, Repetition &Loops)
    : Property(M, {M.startsAtMain() ? M.A.Zero : M.A.unknown()}), Known(Known),
      Loops(Loops) {}

std::optional<int> Devices::ordinal(Value Device) const {
  return Device ? M.path().range(Device).single() : std::nullopt;
}

Value Devices::deviceOf(const Pointee &Pointer) {
  bool IsOnDevice = all_of(Pointer.Targets, [&](const Target &T) {
    return Known.consult(T.Object).Lives == Residence::Device;
  });
  return IsOnDevice ? homeOf(Pointer) : nullptr;
}

Value Devices::deviceOfStream(Value Stream) {
  Pointee Handles = M.resolve(Stream);
  if (!Handles.MayBeNull)
    return homeOf(Handles);
  return Stream->number() ? current() : nullptr;
}

Value Devices::homeOf(const Pointee &Pointer) {
  Value Device = nullptr;
  for (const Target &T : Pointer.Targets) {
    const Provenance &Buffer = Known.consult(T.Object);
    Value Own = H.forInstance(Homes.lookup(T.Object), T);
    if (!Own && Buffer.Device)
      Own = A.number(*Buffer.Device);
    if (!Own)
      return nullptr;
    Device = A.select(T.Guard, Own, Device);
  }
  return Pointer.MayBeOther ? nullptr : M.path().refine(Device);
}

Relation Devices::compare(Value X, Value Y) {
  if (!X || !Y)
    return Relation::Unclear;
  Value Gap = M.path().refine(A.subtract(X, Y));
  if (auto Equal = M.path().range(A.isZero(Gap)).single())
    return *Equal ? Relation::Same : Relation::Different;
  bool IsChoice = any_of(
      Gap->Terms, [](const Term &T) { return T.Of->Is == Atom::Kind::Select; });
  return Gap->has(IsImprecise) || IsChoice ? Relation::Unclear
                                           : Relation::Different;
}

Relation Devices::compare(const Pointee &X, const Pointee &Y) {
  Relation Result = compare(deviceOf(X), deviceOf(Y));
  if (Result == Relation::Unclear && X.only() && Y.only() &&
      areOfDifferentIterations(*X.only(), *Y.only()))
    return Relation::Different;
  return Result;
}

/// Whether a loop over devices made the two in different iterations, however
/// their indices were found.
bool Devices::areOfDifferentIterations(const Target &X, const Target &Y) {
  const Provenance &First = Known[X.Object], &Second = Known[Y.Object];
  if (!First.OnePerDevice || !Second.OnePerDevice)
    return false;
  ArrayRef<Value> Left = X.Base->atom()->Operands,
                  Right = Y.Base->atom()->Operands;
  if (Homes.contains(X.Object) && Homes.contains(Y.Object)) {
    // Of the indices of an object, the one that chose its device.
    auto Index = [&](ObjectId Id, ArrayRef<Value> Instance) -> Value {
      for (auto [Binder, Setting] : zip(H[Id].Base->atom()->Operands, Instance))
        if (variesWith(Homes[Id], Binder))
          return Setting;
      return nullptr;
    };
    return Index(X.Object, Left) != Index(Y.Object, Right);
  }
  // Two entries of one table that only this loop fills.
  return H[X.Object].Key == H[Y.Object].Key && First.SoleOrigin &&
         !First.SeveralPerDevice && X.Base->atom(Atom::Kind::Initial) &&
         Y.Base->atom(Atom::Kind::Initial) && Left[0] == Right[0] &&
         Left[1] != Right[1];
}

void Devices::select(Value Device) {
  Value Former = std::exchange(editState().Current, Device);
  bool IsAnother =
      Former && Former->number() && Device->number() && Former != Device;
  Selected.insert(Device);
  for (auto [Open, Record] : Loops.open()) {
    bool Varies = variesWith(Device, Open.Counter);
    Record.ChangesDevice |= Varies || IsAnother;
    Record.OverDevices |= Varies && !cyclesWith(Device, Open.Counter);
  }
}

void Devices::enablePeer(const ir::Instruction &I, Value Peer, Value Owner) {
  if (const Site *Where = M.site(I))
    Enablings.insert(Where);
  std::pair Pair{ordinal(current()), ordinal(Peer)};
  if (I.Memory == Allocator::Pool)
    Peers.Pools |= compare(Peer, Owner) != Relation::Same;
  else if (!is_contained(Peers.Pairs, Pair))
    Peers.Pairs.push_back(Pair);
}

Value Devices::askAboutPeer() {
  return AllAnswersYes
      .emplace_back(A.unknown(IsAnswer, Range::boolean()), A.One)
      .first;
}

bool Devices::isPeerAccessDenied() {
  return any_of(M.path().facts(), [&](const Conditions::Fact &F) {
    return F.Shape->has(IsAnswer) &&
           (F.Shape->has(IsImprecise) ||
            !A.substitute(F.Shape, AllAnswersYes)->Bounds.isWithin(F.Bounds));
  });
}

void Devices::on(const event::Allocate &E) {
  Homes[E.Object] = E.Device;
  Provenance &New = Known[E.Object];
  if (New.Lives != Residence::Pageable && New.Lives != Residence::Pinned)
    New.Device = ordinal(E.Device);
  for (Value Binder : A.Binders)
    (variesWith(E.Device, Binder) ? New.OnePerDevice : New.SeveralPerDevice) =
        true;
}

void Devices::on(const event::Map &E) {
  if (Value Home = homeOf(E.Memory))
    for (const Target &T : E.Address.Targets)
      Homes[T.Object] = Home;
}

void Devices::on(const event::BeginThread &) {
  DeviceState &Now = editState();
  Now.OfParents.push_back(std::exchange(Now.Current, A.unknown()));
}

void Devices::on(const event::EndThread &) {
  DeviceState &Now = editState();
  Now.Current =
      Now.OfParents.empty() ? A.unknown() : Now.OfParents.pop_back_val();
}

void Devices::on(const event::UnknownCall &E) {
  if (E.Does.may(Effect::EnablesPeers))
    Peers.Pairs = {{}};
  if (E.Does.may(Effect::ChangesDevice))
    editState().Current = A.unknown();
}

void Devices::on(const event::Finish &E) {
  E.Out.Peers = std::move(Peers);
  E.Out.Enablings = Enablings.takeVector();
}

} // namespace xfer::analysis
