// A search over steps and chains of calls. Its state says which of the terms
// that describe the copy are still true.

#include "driver/fix/proof/InFlight.h"
#include "driver/fix/proof/Terms.h"

using namespace llvm;

namespace xfer::proof {

constexpr size_t MostStates = 200'000;
constexpr int64_t HandleBytes = 8;

namespace {

/// The copy, as one chain of its callers makes it.
struct Flight {
  /// From the copy's own function outwards.
  std::vector<StepId> Calls;
  Term Stream, Address, Bytes;
  std::vector<CellId> StreamReads, RangeReads;
  /// If the stream is one of the first `Count` in an array at `Table`.
  std::optional<Term> Table;
  Term Count;
  std::vector<CellId> TableReads;
};

struct Progress {
  StepId Next;
  const Frame *In;
  const Flight *Of;

  /// What `Address` and `Bytes` give now: the range of the copy, one that lies
  /// wholly beyond it, or any.
  enum class Range : uint8_t { Same, Beyond, Any } Gives = Range::Same;
  bool HasStream = true, HasTable = true, HasDevice = true;
  /// The variable that has moved the range on.
  CellId Counter = Outside;
  /// An event that was recorded after the copy.
  std::optional<Term> Event;

  bool operator<(const Progress &Other) const { return key() < Other.key(); }

private:
  std::tuple<StepId, const Frame *, const Flight *, Range, bool, bool, bool,
             CellId, const std::optional<Term> &>
  key() const {
    return {Next,     In,        Of,      Gives, HasStream,
            HasTable, HasDevice, Counter, Event};
  }
};

class FlightSearch {
public:
  FlightSearch(const WholeProgram &P, const HostBuffer &Buffer, StepId Copy)
      : P(P), Code(P.Code), Buffer(Buffer), Copy(Copy), Values(P),
        IsDownload(isBuffer(Copy, ir::CopyTo)) {}

  Error run();

private:
  const Flight *describe(std::vector<StepId> Calls);
  void findTable(Flight &Of, StepId At, const Frame *In);

  Error visit(Progress Now);
  Error checkStep(const Progress &Now);
  Error enter(const Progress &Now, EntityId Function);
  Error leave(Progress Now);
  void record(Progress &Now);
  void age(Progress &Now);
  void pass(const Progress &Now);
  void reach(Progress Now, StepId Next);

  bool isBuffer(StepId Step, size_t Operand) const;
  bool isBehind(const Progress &Now, size_t Stream);
  bool isWait(const Progress &Now);
  bool waitsForTable(const Progress &Now, const ir::Loop &Loop);
  bool isApart(const Progress &Now, size_t Operand);
  bool isIndependent(const Progress &Now);

  const WholeProgram &P;
  const Steps &Code;
  const HostBuffer &Buffer;
  StepId Copy;
  Terms Values;
  bool IsDownload;
  std::map<std::vector<StepId>, Flight> Flights;
  std::set<Progress> Seen;
  std::vector<const Progress *> Pending;
  /// The objects that work on the copy's stream may use.
  std::optional<DenseSet<ObjectId>> OnStream;
};

} // namespace

bool FlightSearch::isBuffer(StepId Step, size_t Operand) const {
  return any_of(P.Memory.targets(Step, Operand), [&](CellId Target) {
    return is_contained(Buffer.Objects, P.Memory.Cells[Target].Of);
  });
}

void FlightSearch::findTable(Flight &Of, StepId At, const Frame *In) {
  std::optional<AtomId> Stream = Of.Stream.asAtom();
  if (!Stream || Values[*Stream].Code != Op::Load || Values[*Stream].IsOpaque)
    return;
  Term Address = Values[*Stream].Operands[0];
  auto TryIndex = [&](AtomId Index, Term Count) {
    if (Address.slope(Index) != Term::number(HandleBytes))
      return;
    Of.Table = Address.plus(Term::of(Index), -HandleBytes);
    Of.Count = std::move(Count);
    Of.TableReads = Values[*Stream].Reads;
    for (CellId Part : Values[Index].Reads)
      erase(Of.TableReads, Part);
    append_range(Of.TableReads, Values.readsOf(*Of.Table));
    append_range(Of.TableReads, Values.readsOf(Of.Count));
  };
  for (const auto &[Product, Factor] : Address)
    if (Product.size() == 1 && Values[Product[0]].Code == Op::Rem)
      TryIndex(Product[0], Values[Product[0]].Operands[1]);
  for (;; At = In->Call, In = In->Caller) {
    for (const ir::Loop *Loop : Code.loopsAround(At))
      if (auto Sweep = Values.sweepOf(Code.functionOf(At), *Loop, In))
        TryIndex(Sweep->Counter, Sweep->Count);
    if (!In)
      return;
  }
}

const Flight *FlightSearch::describe(std::vector<StepId> Calls) {
  auto [Entry, IsNew] = Flights.try_emplace(Calls);
  Flight &Of = Entry->second;
  if (!IsNew)
    return &Of;
  const Frame *In = nullptr;
  for (StepId Call : reverse(Calls))
    In = Values.enter(Call, In);
  Of.Calls = std::move(Calls);
  Of.Stream = Values.of(Copy, ir::CopyStream, In);
  Of.Address = Values.of(Copy, IsDownload ? ir::CopyTo : ir::CopyFrom, In);
  Of.Bytes = Values.of(Copy, ir::CopySize, In);
  Of.StreamReads = Values.readsOf(Of.Stream);
  Of.RangeReads = Values.readsOf(Of.Address);
  append_range(Of.RangeReads, Values.readsOf(Of.Bytes));
  findTable(Of, Copy, In);
  return &Of;
}

/// Whether work on the stream that the step names comes after the copy.
bool FlightSearch::isBehind(const Progress &Now, size_t Stream) {
  StepId Step = Now.Next;
  Term Other = Values.of(Step, Stream, Now.In);
  // Each device has default streams of its own, and each module chooses them.
  bool MayBeDefault = Other.asNumber() || P.Memory.mayBeNull(Step, Stream);
  if (Now.HasStream && Other == Now.Of->Stream && !Values.isOpaque(Other))
    return !MayBeDefault ||
           (Now.HasDevice && Code.owner(Step).Home->Code->PerThreadStream ==
                                 Code.owner(Copy).Home->Code->PerThreadStream);
  return !P.SwitchesDevices &&
         ((P.isLegacy(Step, Stream) && P.isBlocking(Copy, ir::CopyStream)) ||
          (P.isLegacy(Copy, ir::CopyStream) && Code[Step].Code != Op::Wait &&
           P.isBlocking(Step, Stream)));
}

bool FlightSearch::isWait(const Progress &Now) {
  StepId Step = Now.Next;
  const ir::Instruction &I = Code[Step];
  // A release becomes cudaFreeHost, which waits.
  if (I.Code == Op::Release)
    return Buffer.Within && !P.SwitchesDevices && isBuffer(Step, 0);
  if (I.Code == Op::Copy)
    return P.isBlockingDownload(Step) && isBehind(Now, ir::CopyStream);
  if (I.Code != Op::Wait || I.has(ir::Maybe))
    return false;
  if (!I.Operands[0])
    return !P.SwitchesDevices || (Now.HasDevice && Now.Of->Stream.asNumber());
  return Values.of(Step, 0, Now.In) == Now.Event || isBehind(Now, 0);
}

/// Whether each iteration of \p Loop waits for its stream of the copy's table.
bool FlightSearch::waitsForTable(const Progress &Now, const ir::Loop &Loop) {
  EntityId Function = Code.functionOf(Now.Next);
  const Flight &Of = *Now.Of;
  Span Whole = Code.extent(Function, Loop);
  if (!Now.HasTable || !Of.Table || P.Uses.mayChange(Of.TableReads, Whole) ||
      Whole.contains(Copy) ||
      any_of(Of.Calls, [&](StepId Call) { return Whole.contains(Call); }))
    return false;
  auto Sweep = Values.sweepOf(Function, Loop, Now.In);
  if (!Sweep || Sweep->Count != Of.Count)
    return false;
  Term Element = Of.Table->plus(Term::of(Sweep->Counter), HandleBytes);
  DenseSet<StepId> Passed;
  for (SmallVector<StepId> Next{Code.block(Function, Loop.Body).Begin};
       !Next.empty();) {
    StepId Step = Next.pop_back_val();
    if (Step == Whole.Begin)
      return false;
    if (!Whole.contains(Step) || !Passed.insert(Step).second)
      continue;
    if (Code[Step].Code == Op::Wait && !Code[Step].has(ir::Maybe))
      if (auto Stream = Values.of(Step, 0, Now.In).asAtom();
          Stream && Values[*Stream].Code == Op::Load &&
          Values[*Stream].Operands[0] == Element)
        continue;
    append_range(Next, P.Order.successors(Step));
  }
  return true;
}

/// Whether the step copies another part of the buffer, as a later iteration of
/// a pipeline does.
bool FlightSearch::isApart(const Progress &Now, size_t Operand) {
  StepId Step = Now.Next;
  return Now.Gives == Progress::Range::Beyond && !Code[Step].has(ir::Strided) &&
         Values.of(Step, Operand, Now.In) == Now.Of->Address &&
         Values.of(Step, ir::CopySize, Now.In) == Now.Of->Bytes;
}

/// Whether work on another stream shares no memory with that on the copy's. In
/// a pipeline, what moves on with the buffer is each iteration's own.
bool FlightSearch::isIndependent(const Progress &Now) {
  if (!OnStream) {
    OnStream.emplace();
    auto Own = P.Memory.targets(Copy, ir::CopyStream);
    for (StepId Step : P.Events)
      if (std::optional<size_t> Stream = P.streamOf(Step))
        if (auto Other = P.Memory.targets(Step, *Stream);
            Other.empty() ||
            any_of(Own, [&](CellId Each) { return is_contained(Other, Each); }))
          for (const Touch &Each : P.Uses.touchesBy(Step))
            for (CellId Target : P.Memory.targets(Step, Each.Operand))
              OnStream->insert(P.Memory.objectOf(Target).IsExposed
                                   ? Outside
                                   : P.Memory.Cells[Target].Of);
  }
  StepId Step = Now.Next;
  SmallVector<Touch, 2> Touches = P.Uses.touchesBy(Step);
  return !Touches.empty() && all_of(Touches, [&](const Touch &Each) {
    if (Now.Gives == Progress::Range::Beyond &&
        is_contained(Values.readsOf(Values.of(Step, Each.Operand, Now.In)),
                     Now.Counter))
      return true;
    return none_of(P.Memory.targets(Step, Each.Operand), [&](CellId Target) {
      const Object &Used = P.Memory.objectOf(Target);
      // A struct that is passed by value may hold any pointer.
      return Used.isLocal() ||
             OnStream->contains(Used.IsExposed ? Outside
                                               : P.Memory.Cells[Target].Of);
    });
  });
}

Error FlightSearch::checkStep(const Progress &Now) {
  StepId Step = Now.Next;
  const ir::Instruction &I = Code[Step];
  std::optional<size_t> Stream = P.streamOf(Step);
  if (I.Code == Op::Release || (Stream && isBehind(Now, *Stream)))
    return Error::success();
  if (Buffer.Uses.contains(Step))
    for (const Touch &Each : P.Uses.touchesBy(Step))
      if ((IsDownload || Each.How != Touch::Reads) &&
          isBuffer(Step, Each.Operand) &&
          !(I.Code == Op::Copy && isApart(Now, Each.Operand)))
        return refuse("no wait is known to protect the use of the buffer " +
                      Code.describe(Step));
  if (!IsDownload)
    return Error::success();
  // A pageable download also waits for all earlier work in its stream.
  if (Stream ? !isIndependent(Now)
             : P.touchesSharedMemory(Step) ||
                   P.Memory.Calls[Step] >= Callee::Foreign ||
                   I.Marks == ir::Mark::ReadsClock || I.Code == Op::Barrier ||
                   (P.Memory.Calls[Step] == Callee::Cuda &&
                    !Code.nameOf(Step).starts_with("cuda")))
    return refuse("the code " + Code.describe(Step) +
                  " may rely on the copy to wait for its stream");
  return Error::success();
}

/// The first event that is recorded behind the copy is kept, until it may be
/// recorded again.
void FlightSearch::record(Progress &Now) {
  StepId Step = Now.Next;
  Term Recorded = Values.of(Step, 0, Now.In);
  auto IsUnique = [&](const Term &Event) {
    return Event.asAtom() && Values[*Event.asAtom()].Code == Op::Allocate;
  };
  if (Now.Event && IsUnique(*Now.Event) && IsUnique(Recorded) &&
      Recorded != *Now.Event)
    return;
  Now.Event.reset();
  if (Code.operand(Step, 1) && isBehind(Now, 1) && !Values.isOpaque(Recorded))
    Now.Event = Recorded;
}

/// Drops what the step, or a call that is not entered, may make untrue.
void FlightSearch::age(Progress &Now) {
  StepId Step = Now.Next;
  const Flight &Of = *Now.Of;
  auto Changes = [&](ArrayRef<CellId> Reads) {
    return P.Uses.mayChange(Reads, {Step, Step + 1});
  };
  Now.HasStream &= !Changes(Of.StreamReads);
  Now.HasTable &= !Changes(Of.TableReads);
  Now.HasDevice &= Code[Step].Code != Op::SetDevice;
  if (Code[Step].Code == Op::Record)
    record(Now);
  if (Now.Event && Changes(Values.readsOf(*Now.Event)))
    Now.Event.reset();
  if (Now.Gives == Progress::Range::Any || !Changes(Of.RangeReads))
    return;

  Now.Gives = Progress::Range::Any;
  auto Growth = Values.stepOf(Step, Now.In);
  std::optional<Term> Slope =
      Growth ? Of.Address.slope(Growth->first) : std::nullopt;
  if (!Slope || Code[Copy].has(ir::Strided))
    return;
  CellId Counter = Values[Growth->first].Reads[0];
  Term Rest = Of.Address.plus(Slope->times(Term::of(Growth->first)), -1);
  if (Slope->times(Growth->second).plus(Of.Bytes, -1).asNumber() >= 0 &&
      (Now.Counter == Outside || Now.Counter == Counter) &&
      !is_contained(Values.readsOf(Rest), Counter) &&
      !is_contained(Values.readsOf(Of.Bytes), Counter)) {
    Now.Gives = Progress::Range::Beyond;
    Now.Counter = Counter;
  }
}

void FlightSearch::reach(Progress Now, StepId Next) {
  Now.Next = Next;
  if (auto [Known, IsNew] = Seen.insert(std::move(Now)); IsNew)
    Pending.push_back(&*Known);
}

void FlightSearch::pass(const Progress &Now) {
  StepId Step = Now.Next, Skipped = NoStep;
  if (Code[Step].Code == Op::Branch)
    if (auto Loops = Code.loopsAround(Step);
        !Loops.empty() && Loops[0]->Header == Code.blockOf(Step) &&
        waitsForTable(Now, *Loops[0]))
      Skipped =
          Code.block(Code.functionOf(Step), Code.operand(Step, 2).Value).Begin;
  for (StepId Next : P.Order.successors(Step))
    if (Next != Skipped)
      reach(Now, Next);
}

Error FlightSearch::enter(const Progress &Now, EntityId Function) {
  for (const Frame *In = Now.In; In; In = In->Caller)
    if (In->Call == Now.Next)
      return refuse("the wait for the copy may lie beyond the recursion " +
                    Code.describe(Now.Next));
  Progress Inside = Now;
  Inside.In = Values.enter(Now.Next, Now.In);
  reach(Inside, Code.body(Function).Begin);
  return Error::success();
}

Error FlightSearch::leave(Progress Now) {
  EntityId Function = Code.functionOf(Now.Next);
  if (const Frame *In = Now.In) {
    Now.Next = In->Call;
    Now.In = In->Caller;
    pass(Now);
    return Error::success();
  }
  // What a download waits for may matter to the callers, even if the buffer
  // does not.
  if (Function == Code.Linked.Main ||
      (Function == Buffer.Within && !IsDownload))
    return Error::success();
  if (P.Memory.IsEntry[Function])
    return Function == Buffer.Within
               ? Error::success()
               : refuse("'" + Code.owner(Now.Next).name() +
                        "' may return before the copy is done, to callers that "
                        "are not in the run");
  for (StepId Call : P.Order.callsOf(Function)) {
    std::vector<StepId> Calls = Now.Of->Calls;
    if (is_contained(Calls, Call))
      return refuse("the wait for the copy may lie beyond the recursion " +
                    Code.describe(Call));
    Calls.push_back(Call);
    Progress Outer = Now;
    Outer.Next = Call;
    Outer.Of = describe(std::move(Calls));
    pass(Outer);
  }
  return Error::success();
}

Error FlightSearch::visit(Progress Now) {
  StepId Step = Now.Next;
  const ir::Instruction &I = Code[Step];
  if (I.Code == Op::Return)
    return leave(Now);
  if (isWait(Now))
    return Error::success();
  if (Error Doubt = checkStep(Now))
    return Doubt;
  // A wait in a host function or in a lone thread does not hold this one up.
  if (I.Code == Op::BeginCallback ||
      (I.Code == Op::BeginThread && !P.Order.startsTeam(Step))) {
    if (IsDownload && I.Code == Op::BeginThread)
      return refuse("the thread " + Code.describe(Step) +
                    " may rely on the copy to wait for its stream");
    while (Code.sectionOf(Now.Next + 1) != Code.sectionOf(Step))
      ++Now.Next;
    pass(Now);
    return Error::success();
  }
  ArrayRef<EntityId> Callees = P.Memory.calleesOf(Step);
  if (!Callees.empty() &&
      (P.Events.contains(Step) || Buffer.Uses.contains(Step))) {
    for (EntityId Each : Callees)
      if (Error Doubt = enter(Now, Each))
        return Doubt;
    if (P.Memory.Calls[Step] == Callee::Seen)
      return Error::success();
  }
  age(Now);
  pass(Now);
  return Error::success();
}

Error FlightSearch::run() {
  const Flight *Own = describe({});
  pass({.Next = Copy, .In = nullptr, .Of = Own});
  for (StepId Call : P.Order.leadingTo(Copy, Buffer.Within))
    for (StepId Handler : P.Order.handlersOf(Call))
      reach({.In = nullptr,
             .Of = Own,
             .Gives = Progress::Range::Any,
             .HasStream = false,
             .HasTable = false,
             .HasDevice = false},
            Handler);
  while (!Pending.empty()) {
    const Progress *Now = Pending.back();
    Pending.pop_back();
    if (Error Doubt = visit(*Now))
      return Doubt;
    if (Seen.size() > MostStates)
      return refuse("too much runs between the copy " + Code.describe(Copy) +
                    " and its wait");
  }
  return Error::success();
}

Error proveAwaited(const WholeProgram &P, const HostBuffer &Buffer,
                   StepId Copy) {
  return FlightSearch(P, Buffer, Copy).run();
}

} // namespace xfer::proof
