// Waits count in the order of the source, on whichever path they stand, since
// they only ever excuse.

#include "checks/analysis/cuda/GivenStreams.h"

using namespace llvm;

namespace xfer::analysis {

void GivenStreams::on(const event::Mark &E) {
  if (E.At.Marks != ir::Mark::GivenStream)
    return;
  Activation &Own = Latest[{M.Top->Caller, &M.Code.Entities[M.Top->Id]}];
  if (!Own.Stream || Own.Id != M.Top->FirstObject || Own.Stream->number())
    Own = {Handles.stream(E.Operand), M.site(E.At), M.name(E.At),
           M.Top->FirstObject,        M.path(),     M.Threads.size()};
}

SmallVector<std::pair<GivenStreams::Activation *, const Site *>, 2>
GivenStreams::around(const ir::Instruction &I) {
  SmallVector<std::pair<Activation *, const Site *>, 2> Found;
  if (!Latest.empty())
    for (const Site *At = M.site(I); At; At = At->Caller)
      if (auto Own = Latest.find({At->Caller, At->Owner}); Own != Latest.end())
        Found.emplace_back(&Own->second, At);
  return Found;
}

GivenStreams::Source GivenStreams::sourceAround(const ir::Instruction &I) {
  auto Around = around(I);
  if (Around.empty())
    return {};
  const Activation &Own = *Around.front().first;
  return {Own.Parameter, Own.Getter};
}

void GivenStreams::noteWork(const ir::Instruction &I, Value Stream,
                            const Pointee &Written) {
  for (auto [Own, Statement] : around(I)) {
    if (!Handles.isDefault(Stream)) {
      Own->IsDrained &= !Handles.mayBeSame(Own->Stream, Stream);
      continue;
    }
    if (Own->Threads != M.Threads.size() ||
        M.path().refine(Own->Stream)->number() ||
        M.path().range(Own->Stream).single())
      continue;
    // To fill what the call has just allocated and keeps is to set it up.
    bool SetsUp = any_of(Written.Targets, [&](const Target &T) {
      return T.Object >= Own->Id && M.H[T.Object].Is == Object::Kind::Heap &&
             Known[T.Object].Memory != Allocator::Pool &&
             Known[T.Object].Lives == Residence::Device;
    });
    // A flag may choose between a stream parameter and the default stream.
    bool IsChosen = Own->Getter.empty() && Calls.isGuardedSince(*Own->AtEntry);
    if (!SetsUp && !IsChosen)
      Candidates.add({{Calls.call(I), Statement, Own->Parameter,
                       Handles.kindOf(Own->Stream), Own->Getter},
                      Own->Id,
                      Own->IsDrained});
    return;
  }
}

void GivenStreams::noteWait(const ir::Instruction &I, Value Handle) {
  for (auto [Own, Statement] : around(I)) {
    bool IsDefault = Handle && Handles.isDefault(Handle);
    if (!Handle || IsDefault)
      Awaited.add({Own->Id, Candidates.size()});
    Own->IsDrained |= !IsDefault;
  }
}

void GivenStreams::on(const event::Transfer &E) {
  if (E.At.has(ir::Deferred) || E.Record.Way == Direction::HostToHost)
    return;
  noteWork(E.At, E.Stream, E.To.At);
  if (!E.Record.Async && E.Record.Way != Direction::DeviceToDevice)
    noteWait(E.At, E.Stream);
}

void GivenStreams::on(const event::Launch &E) {
  Pointee Filled;
  if (E.At.Code == ir::Op::Fill)
    for (const Footprint &Use : E.Touches)
      Filled.Targets.push_back(Use.At);
  noteWork(E.At, E.Stream, Filled);
}

void GivenStreams::on(const event::Release &E) {
  if (E.waitsForDevice())
    noteWait(E.At, nullptr);
}

void GivenStreams::on(const event::UnknownCall &E) {
  if (E.Does.may(Effect::Waits))
    noteWait(E.At, nullptr);
}

void GivenStreams::on(const event::Finish &E) {
  DenseMap<ObjectId, size_t> Covered;
  for (auto [In, Count] : Awaited)
    Covered[In] = Count;
  for (auto [Index, Each] : enumerate(Candidates))
    if (!Each.WaitsBefore || Index >= Covered.lookup(Each.In))
      E.Out.Found.DroppedStreams.push_back(Each.Record);
}

} // namespace xfer::analysis
