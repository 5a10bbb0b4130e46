// A step counts on whichever path it stands, since any but the plainest
// excuses.

#include "checks/analysis/cuda/DeviceWaits.h"

using namespace llvm;

namespace xfer::analysis {

void DeviceWaits::add(const Step &New) {
  if (New.Is < Step::Kind::HostUse || Steps.size() == Steps.passStart() ||
      Steps.back().Is != New.Is)
    Steps.add(New);
}

void DeviceWaits::on(const event::Mark &E) {
  if (E.At.Marks == ir::Mark::GivenStream)
    add({Step::Kind::Entry, Handles.stream(E.Operand), M.site(E.At)});
  else if (E.At.Marks == ir::Mark::ReadsClock)
    add({Step::Kind::Clock});
  else if (E.At.Marks == ir::Mark::ChecksError)
    add({Step::Kind::ErrorCheck});
}

void DeviceWaits::noteWork(const ir::Instruction &I, Value Stream) {
  add({Step::Kind::Work, Stream, M.site(I)});
  AtLastWork = M.path();
}

void DeviceWaits::on(const event::Transfer &E) {
  if (E.Record.Async && E.Record.Way != Direction::DeviceToDevice)
    for (const Target &T :
         concat<const Target>(E.To.At.Targets, E.From.At.Targets))
      SharedWithDevice.insert(T.Object);
  noteWork(E.At, E.Stream);
}

void DeviceWaits::on(const event::Launch &E) {
  for (const Target &T : E.HostMemory)
    if (Known[T.Object].Lives != Residence::Pageable)
      SharedWithDevice.insert(T.Object);
  noteWork(E.At, E.Stream);
}

void DeviceWaits::noteHostUse(ObjectId Id) {
  Residence Lives = Known[Id].Lives;
  if (SharedWithDevice.contains(Id) || Lives == Residence::Pinned ||
      Lives == Residence::Managed || Lives == Residence::Device)
    add({Step::Kind::HostUse});
}

void DeviceWaits::on(const event::Access &E) {
  if (E.At && E.usesValues())
    noteHostUse(E.Bytes.Object);
}

void DeviceWaits::on(const event::UnknownCall &E) {
  if (E.Does.may(Effect::Launches | Effect::Waits | Effect::RunsUnseenCode))
    add({Step::Kind::Unknown});
}

/// The latest work since the function of \p Parameter was entered, if all of it
/// went to the stream that this is given.
const DeviceWaits::Step *DeviceWaits::soleWorkSince(const Site *Parameter) {
  const Step *Latest = nullptr;
  for (const Step &Each : reverse(Steps)) {
    if (Each.Is == Step::Kind::Entry && Each.Where == Parameter)
      return Latest && Latest->Stream == Each.Stream ? Latest : nullptr;
    if (Each.Is == Step::Kind::Unknown ||
        (Each.Is == Step::Kind::Work && Latest &&
         Each.Stream != Latest->Stream))
      break;
    if (Each.Is == Step::Kind::Work && !Latest)
      Latest = &Each;
  }
  return nullptr;
}

void DeviceWaits::on(const event::Wait &E) {
  if (E.Handle)
    return add({Step::Kind::Unknown});
  DeviceWait &Record = Waits.add({Calls.call(E.At)});
  Loops.findRecurrences(Record.Loops);
  // A wait that only some paths make is there for debugging, or on request.
  if (!AtLastWork || !AtLastWork->implies(M.path()) || E.At.has(ir::Maybe) ||
      !Steps.size())
    return add({Step::Kind::Unknown});

  auto [Parameter, Getter] = Given.sourceAround(E.At);
  if (const Step *Work = Parameter ? soleWorkSince(Parameter) : nullptr;
      Work && !Work->Stream->number())
    Record.Needless = {Excess::Kind::GivenStream, Work->Where, Parameter,
                       Getter};
  else if (const Step &Last = Steps.back();
           Last.Is == Step::Kind::Work &&
           Handles.isThreadsOwn(Last.Stream, Gpus.selected()))
    Record.Needless = {Excess::Kind::OtherThreads, Last.Where};
  add({.Is = Step::Kind::Wait, .Record = &Record});
}

/// A stream keeps its work in order, so a loop needs no wait if it has only
/// one, and the host takes no part.
void DeviceWaits::on(const event::EndIteration &) {
  const Step *Work = nullptr;
  for (const Step &Each : Steps.ofPass()) {
    if (Each.Is >= Step::Kind::HostUse ||
        (Each.Is == Step::Kind::Work && Work && Work->Stream != Each.Stream))
      return;
    if (Each.Is == Step::Kind::Work && !Work)
      Work = &Each;
  }
  if (!Work || Loops.ending().ChangesDevice || !M.Threads.empty() ||
      mayVary(Work->Stream, M.OpenLoops.back().Counter))
    return;
  for (const Step &Each : Steps.ofPass())
    if (Each.Record && !Each.Record->Needless)
      Each.Record->Needless = {Excess::Kind::InOrder, Work->Where};
}

void DeviceWaits::on(const event::Finish &E) {
  auto IsAt = [&](size_t Index, Step::Kind Wanted) {
    return Index < Steps.size() && Steps[Index].Is == Wanted;
  };
  for (auto [Index, Each] : enumerate(Steps))
    if (Each.Record && (IsAt(Index - 1, Step::Kind::ErrorCheck) ||
                        IsAt(Index + 1, Step::Kind::ErrorCheck) ||
                        IsAt(Index + 1, Step::Kind::Clock)))
      Each.Record->Needless.reset();
  E.Out.Found.DeviceWaits = Waits.take();
}

} // namespace xfer::analysis
