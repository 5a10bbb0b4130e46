// Decodes the instructions that the engine leaves to its domain.

#include "checks/analysis/cuda/Model.h"
#include "checks/analysis/ir/ApiTable.h"

using namespace llvm;

namespace xfer::analysis {

/// cudaStreamNonBlocking and CU_STREAM_NON_BLOCKING.
constexpr int64_t NonBlockingFlag = 1;
/// cudaMemcpySrcAccessOrderStream.
constexpr int64_t SourceInStreamOrder = 1;

Model::Model(Machine &M, const Premises &Given)
    : M(M), A(M.A), H(M.H), Given(Given), Known(M, Given.Fields), Calls(M),
      Loops(M), Gpus(M, Known, Loops), Lives(M, Known, Loops),
      Pins(M, Known, Calls, Loops, Lives), Described(Known, Calls, Gpus, Pins),
      Handles(M, Known), Dealt(M, Known, Handles, Loops, Lives),
      Graphs(M, Calls, Handles),
      InFlight(M, Known, Handles, Gpus, Graphs, Described,
               Given.Program.BypassesLegacyStream),
      Dropped(M, Known, Calls, Handles),
      Stalls(M, Known, Calls, Loops, Gpus, Handles, Dropped),
      Layout(M, Known, Loops, Gpus), Extents(M, Known, Calls, Described),
      Reaches(M, Calls, Described),
      Work(M, Known, Handles, Described, Given.Program),
      Staged(M, Known, Gpus, Lives, Described), Waste(M, Known),
      Unfollowed(M, Known, Loops, Described), Copies(M.Output),
      Releases(M.Output) {
  M.Properties = this;
  Known.bind(Given.Arguments);
}

template <typename T> void Model::tell(const T &E) {
  auto TellOne = [&](auto &Listener) {
    if constexpr (requires { Listener.on(E); })
      Listener.on(E);
  };
  std::apply([&](auto &...Listeners) { (TellOne(Listeners), ...); },
             std::tie(Known, Calls, Loops, Gpus, Lives, Pins, Dealt, Graphs,
                      InFlight, Dropped, Stalls, Layout, Extents, Reaches,
                      Staged, Waste, Unfollowed));
}

void Model::notify(const Event &What) {
  std::visit([&](const auto &E) { tell(E); }, What);
  if (std::holds_alternative<event::EndIteration>(What))
    Loops.close();
}

Outcome Model::finish() {
  Outcome Out{.Found = {.Function = M.entity(M.Start).name(),
                        .Copies = Copies.take(),
                        .Releases = Releases.take()}};
  append_range(Out.Found.Reached, Reached.values());
  tell(event::Finish{Out});
  Known.publish(Out, [&](ObjectId Id) { return Pins.registrationOf(Id); });
  return Out;
}

void Model::noteReached(const ir::Instruction &I) {
  if (I.Where && !Reached.contains(&I))
    Reached[&I] = {M.site(I), M.name(I)};
}

Allocator Model::memoryOfPool(const Pointee &Pool) {
  Provenance All;
  for (const Target &T : Pool.Targets)
    All.join(Known.consult(T.Object).Exists ? Known[T.Object]
                                            : Provenance::unknown());
  return Pool.isKnown() && isPooled(All.Gives) ? All.Gives
                                               : Allocator::UnknownPool;
}

Value Model::allocate(const ir::Instruction &I, ArrayRef<Value> Operands) {
  Value Size = Operands[ir::AllocateSize],
        Device = Operands[ir::AllocateDevice];
  Allocator Memory = I.Memory;
  if (Value Pool = Operands[ir::AllocatePool]) {
    Memory = memoryOfPool(M.resolve(Pool));
    Device = Gpus.homeOf(M.resolve(Pool));
  } else if (Value Stream = Operands[ir::AllocateStream]) {
    Device = Gpus.deviceOfStream(handle(Stream));
  } else if (!Device) {
    Device = Gpus.current();
  }

  ObjectId Id = H.create(
      {.Is = Object::Kind::Heap, .Name = M.name(I), .Origin = M.site(I)});
  Contents &Bytes = H.edit(*M.Now, Id);
  Bytes.Size = Size;
  Bytes.Numbers = Bytes.Pointers = I.has(ir::Zeroes) ? A.Zero : nullptr;
  tell(event::Allocate{I, Id, Size, Memory, Device ? Device : A.unknown()});
  if (residenceOf(I.Memory) > Residence::Pageable)
    noteReached(I);
  if (Value Flags = Operands[ir::AllocateFlags])
    if (std::optional<int64_t> Bits = M.path().range(Flags).single()) {
      if (Memory == Allocator::Stream)
        Known[Id].Blocking = !(*Bits & NonBlockingFlag);
      else if (Memory == Allocator::MemoryPool)
        Known[Id].Gives = static_cast<Allocator>(*Bits);
    }
  return H[Id].Base;
}

void Model::resize(const ir::Instruction &I, Value Data, Value Size) {
  for (const Target &T : M.resolve(Data).Targets) {
    tell(event::Resize{I, T, Size});
    Contents &Bytes = H.edit(*M.Now, T.Object);
    Bytes.Size = Size;
    if (I.has(ir::Zeroes) && !Bytes.Numbers)
      Bytes.Numbers = Bytes.Pointers = A.Zero;
  }
}

void Model::release(const ir::Instruction &I, Value Pointer, Value Stream) {
  Pointee Freed = M.resolve(Pointer);
  if (Freed.only())
    tell(event::Expire{I, Freed.only()->Object});
  if (Freed.only() && Given.Program.Registers)
    Known.consult(Freed.only()->Object);
  const Site *Registered =
      Freed.only() ? Pins.registrationOf(Freed.only()->Object) : nullptr;
  // A container releases its buffer rightly, unless that is registered.
  bool IsImplicit = I.Memory == Allocator::Container;
  if (Freed.Targets.empty() || (IsImplicit && !Registered))
    return;
  Release Record{Calls.call(I), I.Memory, Described.at(Freed), Registered,
                 H[Freed.Targets.front().Object].Is == Object::Kind::Symbolic};
  if (Record.At.Where && !IsImplicit)
    Releases.add(Record);
  tell(event::Release{I, Freed, Record, Stream});
}

/// Gives the cudaMemoryType of \p Pointer. If that is not known, the code will
/// know more of the buffer than the analysis does.
Value Model::inspect(Value Pointer) {
  // Unregistered, host, device and managed, in the order of Residence.
  static_assert(int(Residence::Pageable) == 1 && int(Residence::Device) == 4);
  constexpr int64_t Types[] = {0, 1, 3, 2};
  Pointee Asked = M.resolve(Pointer);
  if (Residence Lives = Described.at(Asked).Lives; Lives != Residence::Unknown)
    return A.number(Types[int(Lives) - 1]);
  for (const Target &T : Asked.Targets)
    Known.noteInspection(T.Object);
  return A.unknown(IsImprecise, {0, 3});
}

/// No set or map holds the address of an allocation that has not escaped.
Value Model::lookUp(Value Pointer) {
  Pointee Sought = M.resolve(Pointer);
  if (Sought.isKnown() && all_of(Sought.Targets, [&](const Target &T) {
        return H[T.Object].Is == Object::Kind::Heap && !H[T.Object].Escaped;
      }))
    return A.Zero;
  for (const Target &T : Sought.Targets)
    Known.noteInspection(T.Object);
  return A.unknown(IsImprecise, Range::boolean());
}

static std::optional<Direction> directionOf(const Copy &Record) {
  if (Record.Stated && Record.Stated != Direction::Inferred)
    return Record.Stated;
  // A symbol is on the device, and its other side mostly on the host.
  if (ir::hasTrait(Record.At.Name, ir::Trait::ToSymbol))
    return Record.From.Lives == Residence::Device ? Direction::DeviceToDevice
                                                  : Direction::HostToDevice;
  if (ir::hasTrait(Record.At.Name, ir::Trait::FromSymbol))
    return Record.To.Lives == Residence::Device ? Direction::DeviceToDevice
                                                : Direction::DeviceToHost;
  // An unknown side is the device if the other is the host. The converse would
  // turn a copy between devices into one from the host.
  bool ToHost = Record.To.isOnHost(), FromHost = Record.From.isOnHost();
  if (ToHost != FromHost)
    return ToHost ? Direction::DeviceToHost : Direction::HostToDevice;
  if (ToHost)
    return Direction::HostToHost;
  if (Record.To.Lives == Residence::Device &&
      Record.From.Lives == Residence::Device)
    return Direction::DeviceToDevice;
  return std::nullopt;
}

/// \p To and \p From are the devices that the call names, or null.
void Model::relateDevices(const event::Transfer &E, Value To, Value From) {
  Copy &Record = E.Record;
  Record.NamesDevices = To != nullptr;
  if (Record.NamesDevices) {
    Record.To.Device = Gpus.ordinal(To);
    Record.From.Device = Gpus.ordinal(From);
    Record.Devices = Gpus.compare(To, From);
  } else if (Record.To.Lives == Residence::Device &&
             Record.From.Lives == Residence::Device) {
    Record.Devices = Gpus.compare(E.To.At, E.From.At);
  }
}

/// A flag may choose the kind of a copy. Where the function made a side itself,
/// the flag cannot be about that side, so each choice is judged.
void Model::copyEitherWay(const ir::Instruction &I, ArrayRef<Value> Operands) {
  const Atom *Choice =
      M.path().refine(Operands[ir::CopyWay])->atom(Atom::Kind::Select);
  auto IsOwn = [&](ir::CopyOperand Side) {
    Pointee At = M.resolve(Operands[Side]);
    return At.isKnown() && any_of(At.Targets, [&](const Target &T) {
             return T.Object >= M.Top->FirstObject &&
                    H[T.Object].Is == Object::Kind::Heap;
           });
  };
  if (!Choice || !(IsOwn(ir::CopyTo) || IsOwn(ir::CopyFrom)))
    return copy(I, Operands);
  State Before = *M.Now;
  std::optional<State> After;
  for (Value Condition : {Choice->Operands[0], A.negate(Choice->Operands[0])}) {
    M.Now = Before;
    if (!M.Now->Path.assume(Condition))
      continue;
    copyEitherWay(I, Operands);
    merge(After, std::move(*M.Now), H);
  }
  M.Now = std::move(After);
}

/// A device writes bytes that the host can read. The fields among them may then
/// hold what no store of the host's has put there.
void Model::overwrite(const Target &T, Value Size, bool MayHoldPointers) {
  if (MayHoldPointers)
    for (const Cell &C : H.cellsIn(*M.Now, T, Size))
      if (C.Key && C.Content->has(IsPointer))
        tell(event::StoreField{C.Key, {.MayBeOther = true}, Holder::Lasting});
  H.havoc(*M.Now, T, Size,
          MayHoldPointers ? Heap::Loss::Everything : Heap::Loss::Numbers);
}

void Model::copy(const ir::Instruction &I, ArrayRef<Value> Operands) {
  auto SideAt = [&](ir::CopyOperand Which) {
    return event::Transfer::Side{Operands[Which], M.resolve(Operands[Which])};
  };
  Value Size = Operands[ir::CopySize];
  Copy &Record = Copies.add({Calls.call(I)});
  event::Transfer E{I,
                    Record,
                    SideAt(ir::CopyTo),
                    SideAt(ir::CopyFrom),
                    I.has(ir::Strided) ? nullptr : Size,
                    Handles.stream(Operands[ir::CopyStream])};
  if (Value Order = Operands[ir::CopyOrder])
    E.ReadsInOrder = M.path().range(Order).single() == SourceInStreamOrder;
  if (const ir::Api *Row = ir::findApi(Record.At.Name); Row && !E.Size)
    E.BeginsAtPointers = Row->argumentFor(ir::Role::To).has_value();
  Record.To = Described.at(E.To.At);
  Record.From = Described.at(E.From.At);
  if (auto Kind = M.path().range(Operands[ir::CopyWay]).single();
      Kind && Range{0, int64_t(Direction::Inferred)}.contains(*Kind))
    Record.Stated = static_cast<Direction>(*Kind);
  Record.Way = directionOf(Record);
  Record.Bytes = Known.amount(Size, E.host());
  if (auto Most =
          Known.amount(Size, E.isDownload() ? E.From.At : E.To.At).AtMost)
    Record.Bytes.AtMost = std::min(*Most, Record.Bytes.AtMost.value_or(*Most));
  Record.OntoItself = E.To.Pointer == E.From.Pointer && E.To.At.isKnown();
  Record.Async = I.has(ir::Async);
  Record.Captured = Graphs.mayCapture(E.Stream) || I.has(ir::Deferred);
  Record.Legacy = E.Stream == A.Zero;
  Record.AmongThreads = Handles.isThreadsOwn(E.Stream, Gpus.selected());
  relateDevices(E, Operands[ir::CopyToDevice], Operands[ir::CopyFromDevice]);
  Layout.describe(E);
  Extents.judge(
      I,
      {{E.To.At, I.Operands[ir::CopyTo].Extent, Operands[ir::CopyToPitch]},
       {E.From.At, I.Operands[ir::CopyFrom].Extent,
        Operands[ir::CopyFromPitch]}},
      Size, Operands[ir::CopyWidth]);
  tell(E);

  // Bytes that cross the bus are not used by the host.
  for (const Target &T : E.To.At.Targets)
    if (!H[T.Object].IsOpaque) {
      tell(event::Access{T, E.Size, uint16_t(E.isDownload() ? 0 : ir::Writes),
                         nullptr});
      overwrite(T, E.Size, I.has(ir::Pointer));
    }
  bool HostReads = !E.isUpload() && Record.From.isOnHost();
  for (const Target &T : E.From.At.Targets)
    tell(
        event::Access{T, E.Size, uint16_t(HostReads ? ir::Reads : 0), nullptr});
}

void Model::fill(const ir::Instruction &I, ArrayRef<Value> Operands) {
  Pointee Filled = M.resolve(Operands[ir::FillAddress]);
  Extents.judge(
      I,
      {{Filled, I.Operands[ir::FillAddress].Extent, Operands[ir::FillPitch]}},
      Operands[ir::FillSize],
      I.has(ir::Strided) ? Operands[ir::FillWidth] : nullptr);
  launch(Work.ofFill(I, Operands));
}

void Model::launch(const event::Launch &E) {
  tell(E);
  // A library may also write a result to the host.
  bool ReachesPageable = E.At.has(ir::Writes);
  for (const Target &T : E.HostMemory) {
    tell(event::Access{T, nullptr, ir::Reads | ir::Writes, nullptr});
    Residence Lives = Known[T.Object].Lives;
    if (Lives != Residence::Pageable || ReachesPageable)
      overwrite(T, nullptr,
                Lives == Residence::Managed || Lives == Residence::Pinned);
  }
}

Value Model::execute(const ir::Instruction &I, ArrayRef<Value> Operands) {
  auto At = [&](size_t Index) {
    return Operands[Index] ? Operands[Index] : A.unknown();
  };
  switch (I.Code) {
  case ir::Op::Allocate:
    return allocate(I, Operands);
  case ir::Op::Release:
    release(I, At(0), handle(Operands[1]));
    break;
  case ir::Op::Resize:
    resize(I, At(0), At(1));
    break;
  case ir::Op::Describe:
    Known.describe(M.resolve(At(0)), I.Memory, M.name(I),
                   Given.Program.Registers && M.startsAtCallback());
    break;
  case ir::Op::Inspect:
    return inspect(At(0));
  case ir::Op::LookUp:
    return lookUp(At(0));
  case ir::Op::Register: {
    Pointee Host = M.resolve(At(0));
    Pins.add(I, Host, Described.at(Host), At(1));
    break;
  }
  case ir::Op::Unregister:
    if (Operands[0])
      tell(event::Unregister{I, Operands[0], M.resolve(Operands[0])});
    else
      Pins.doubtAll();
    break;
  case ir::Op::Copy:
    copyEitherWay(I, Operands);
    break;
  case ir::Op::Map:
    tell(event::Map{I, M.resolve(At(0)),
                    Operands[1] ? M.resolve(Operands[1]) : Pointee()});
    break;
  case ir::Op::Mark:
    tell(event::Mark{I, Operands[0]});
    break;
  case ir::Op::Fill:
    fill(I, Operands);
    break;
  case ir::Op::Launch:
    launch(Work.of(I, Operands));
    break;
  case ir::Op::BeginCallback:
    launch({I, Handles.stream(Operands[0])});
    tell(event::Signal{});
    Graphs.enterHostFunction(I);
    break;
  case ir::Op::EndCallback:
    Graphs.leaveHostFunction();
    break;
  case ir::Op::Wait:
    noteReached(I);
    tell(event::Wait{I, handle(Operands[0])});
    break;
  case ir::Op::Query: {
    Value Status = A.unknown();
    tell(event::Wait{I, handle(At(0)), A.truth(Status)});
    return Status;
  }
  case ir::Op::Record:
  case ir::Op::Await:
    tell(event::Order{I, handle(Operands[0]), handle(Operands[1])});
    break;
  case ir::Op::BeginCapture:
    Graphs.begin(I, handle(At(0)), At(1));
    break;
  case ir::Op::EndCapture:
    Graphs.end(handle(At(0)));
    break;
  case ir::Op::AskCapture:
    return Graphs.ask(handle(At(0)));
  case ir::Op::SetDevice:
    Gpus.select(At(0));
    break;
  case ir::Op::GetDevice:
    return Gpus.current();
  case ir::Op::EnablePeer:
    Gpus.enablePeer(I, Operands[0],
                    Operands[1] ? Gpus.homeOf(M.resolve(Operands[1]))
                                : nullptr);
    break;
  case ir::Op::CanAccessPeer:
    return Gpus.askAboutPeer();
  default:
    llvm_unreachable("the engine runs all other instructions");
  }
  return nullptr;
}

} // namespace xfer::analysis
