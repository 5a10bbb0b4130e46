// Proves that one allocation can serve all iterations of a loop: the device
// stays, and so does the size. It also finds the releases whose wait must stay.

#include "driver/fix/proof/Obligations.h"
#include "driver/fix/proof/Terms.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace xfer::proof {
namespace {

class HoistingProof : ProofJob {
public:
  /// \p Via is the call in the loop that leads to \p Subject, or that itself.
  HoistingProof(const ProofJob &Job, StepId Subject, StepId Via, Span Loop)
      : ProofJob(Job), Code(P.Code), Subject(Subject), Via(Via), Loop(Loop),
        Scope(Via == Subject ? Loop : Code.body(Code.functionOf(Subject))),
        Values(P) {}

  Error run();

private:
  Error checkDevice(Span Range) const;
  Error checkSteady(ArrayRef<CellId> Reads) const;
  Error checkOperand(size_t Operand);
  Error checkCaller() const;
  Error checkAllocation();
  Error checkObject();
  Error checkLifeCycle(StepId Call, ObjectId Self);
  Error checkThrows() const;
  void findReleases();
  void findWaits();
  bool drains(StepId Step) const;

  const Steps &Code;
  StepId Subject, Via;
  /// The scope is the loop, or the body of the callee that allocates.
  Span Loop, Scope;
  Terms Values;
  SmallVector<ObjectId, 1> Buffers;
  /// In the scope: the releases of those, and the calls that lead to one.
  SmallVector<StepId, 1> Releases;
};

} // namespace

/// The step of \p Leading, a result of `leadingTo`, that \p Step leads to.
static StepId descend(const WholeProgram &P, const StepSet &Leading,
                      StepId Step) {
  SmallDenseSet<EntityId> Seen;
  for (bool Descends = true; std::exchange(Descends, false);)
    for (EntityId Called : P.Memory.calleesOf(Step))
      if (ArrayRef<StepId> Inner = Leading.within(P.Code.body(Called));
          !Inner.empty() && Seen.insert(Called).second) {
        Step = Inner.front();
        Descends = true;
        break;
      }
  return Step;
}

Error HoistingProof::checkDevice(Span Range) const {
  auto Find = [&](const StepSet &Leading, StepId Sudden) {
    StepId Step = Leading.meets(Range) ? Leading.within(Range).front() : Sudden;
    return Step == NoStep ? "" : describeCall(Code, descend(P, Leading, Step));
  };
  if (std::string Call = Find(P.Resets, P.SuddenReset); !Call.empty())
    return refuse(Call + " may reset the device while the memory is held");
  if (std::string Call = Find(P.DeviceChanges, P.SuddenChange); !Call.empty())
    return refuse(Call + " may change the device while the memory is held");
  if (P.Captures.meets(Range))
    return refuse("a graph that is captured meanwhile may keep the address");
  if (P.Stallers.meets(Loop))
    return refuse("the last release would wait for a host function or a kernel "
                  "that spins");
  if (P.Barriers.meets(Loop))
    return refuse("the loop waits for other threads");
  return Error::success();
}

Error HoistingProof::checkSteady(ArrayRef<CellId> Reads) const {
  for (CellId Part : Reads) {
    if (!P.Uses.mayChange(Part, Loop) && !P.Uses.mayChange(Part, Scope))
      continue;
    const Object &Variable = P.Memory.objectOf(Part);
    if (!Variable.Entity)
      return refuse("the loop may change the size");
    const analysis::Entity &Owner = Code.Linked.Entities[Variable.Entity];
    StringRef Name =
        Variable.isLocal()
            ? Owner.Home->Code->Strings[Owner.Body->Slots[Variable.Slot].Name]
            : Owner.name();
    return refuse("the size may change with " +
                  (Name.empty() ? "each iteration" : "'" + Name.str() + "'"));
  }
  return Error::success();
}

Error HoistingProof::checkOperand(size_t Operand) {
  Term Value = Values.of(Subject, Operand,
                         Via == Subject ? nullptr : Values.enter(Via, nullptr));
  if (Error Doubt = checkSteady(Values.readsOf(Value)))
    return Doubt;
  return Values.isOpaque(Value)
             ? refuse("the size is not known to be the same in each iteration")
             : Error::success();
}

Error HoistingProof::checkCaller() const {
  EntityId Function = Code.functionOf(Subject);
  std::string Name = "'" + Code.owner(Subject).name().str() + "'";
  if (P.Memory.IsEntry[Function])
    return refuse(Name + " may have callers that are not in the run");
  if (P.Order.callsOf(Function).size() != 1 || Code.owner(Subject).AddressTaken)
    return refuse(Name + " has other callers");
  return Error::success();
}

Error HoistingProof::checkAllocation() {
  Buffers.push_back(P.Memory.objectMadeBy(Subject));
  for (const Touch &Each : P.Uses.touchesOf(Buffers[0]))
    if (StringRef Name = Code.nameOf(Each.Step);
        Name.contains("Ipc") || Name.contains("AttachMem"))
      return refuse(describeCall(Code, Each.Step) +
                    " changes the allocation for good");
  return checkOperand(ir::AllocateSize);
}

/// Whether a load or a store in a method is of a local variable, or of the
/// object that the method is called for, if that may be \p Self.
static bool isOwn(const WholeProgram &P, StepId Step, ObjectId Self) {
  ir::Operand Address = P.Code.operand(Step, 0);
  return Address.Is == ir::Operand::Kind::Slot ||
         any_of(P.Memory.targets(Step, 0),
                [&](CellId Each) { return P.Memory.Cells[Each].Of == Self; });
}

/// Proves that \p Call, of the constructor or the destructor of \p Self, does
/// nothing but get or give back memory, by figures that the loop leaves alone.
Error HoistingProof::checkLifeCycle(StepId Call, ObjectId Self) {
  SetVector<EntityId> Functions(from_range, P.Memory.calleesOf(Call));
  for (size_t Next = 0; Next < Functions.size(); ++Next) {
    Span Body = Code.body(Functions[Next]);
    for (StepId Step : seq(Body.Begin, Body.End)) {
      const ir::Instruction &I = Code[Step];
      if (Code.leadsToStop(Step) || I.Code <= Op::Field || I.Code >= Op::Jump ||
          I.Code == Op::Release || I.Code == Op::Mark ||
          ((I.Code == Op::Load || I.Code == Op::Store) && isOwn(P, Step, Self)))
        continue;
      if (I.Code == Op::Allocate && isFromDriver(I.Memory))
        Buffers.push_back(P.Memory.objectMadeBy(Step));
      else if (I.Code == Op::Call && P.Memory.Calls[Step] == Callee::Seen)
        Functions.insert_range(P.Memory.calleesOf(Step));
      else if (I.Code != Op::Load)
        return refuse("the object does more than hold memory, " +
                      Code.describe(Step));
      else if (Error Doubt = checkSteady(P.Memory.targets(Step, 0)))
        return Doubt;
    }
  }
  return Error::success();
}

Error HoistingProof::checkObject() {
  // A vector is filled anew in each iteration, and grows as it must.
  if (Code[Subject].Code == Op::Allocate) {
    Buffers.push_back(P.Memory.objectMadeBy(Subject));
    return Error::success();
  }
  ir::Operand Address = Code.operand(Subject, 1);
  if (Address.Is != ir::Operand::Kind::Slot)
    return refuse("the memory is not that of a local object");
  ObjectId Self = P.Memory.objectAt(Code.functionOf(Subject), Address);
  if (P.Memory.Objects[Self].IsExposed)
    return refuse("code that is not in the run may change the object");
  for (size_t Index : seq<size_t>(2, Code[Subject].Operands.size()))
    if (Error Doubt = checkOperand(Index))
      return Doubt;
  if (Error Doubt = checkLifeCycle(Subject, Self))
    return Doubt;
  findReleases();
  for (StepId Release : Releases) {
    if (!Code.nameOf(Release).contains("::~") ||
        Code.operand(Release, 1).Is != Address.Is)
      return refuse("the object's memory may be released " +
                    Code.describe(Release));
    if (Error Doubt = checkLifeCycle(Release, Self))
      return Doubt;
  }
  for (CellId Part : P.Memory.Objects[Self].Cells)
    for (StepId Writer : P.Uses.writersOf(Part).within(Loop))
      if (Code.nameOf(Writer) != Code.nameOf(Subject) &&
          !is_contained(Releases, Writer))
        return refuse("the object may be changed " + Code.describe(Writer));
  return Error::success();
}

void HoistingProof::findReleases() {
  SmallVector<StepId> Direct;
  for (ObjectId Id : Buffers)
    for (const Touch &Each : P.Uses.touchesOf(Id))
      if (Code[Each.Step].Code == Op::Release)
        Direct.push_back(Each.Step);
  Releases.assign(
      P.Order.leadingTo(Direct, Code.functionOf(Subject)).within(Scope));
}

/// An exception that leaves the loop while the buffer is allocated already
/// loses it. One from anywhere else would lose it only after the fix.
Error HoistingProof::checkThrows() const {
  Span Held{Via, Via == Subject ? Releases.back() : Via + 1};
  for (StepId Step : P.Throws.within(Loop))
    if (!Held.contains(Step) && Code[Step].Code == Op::Call &&
        any_of(P.Order.leadingTo(Step),
               [&](StepId Call) { return !P.Order.handlersOf(Call).empty(); }))
      return refuse(describeCall(Code, Step) +
                    " may throw, and leave the memory allocated");
  return Error::success();
}

/// Whether the device is idle after \p Step.
bool HoistingProof::drains(StepId Step) const {
  const ir::Instruction &I = Code[Step];
  if (I.Code == Op::Wait && !I.has(ir::Maybe) && !I.Operands[0])
    return true;
  bool HasOneStream = P.Streams.empty() && !P.Memory.IsOpen && !P.HasThreads &&
                      !P.CallsForeignCode;
  if (I.Code == Op::Wait)
    return !I.has(ir::Maybe) && HasOneStream && P.isLegacy(Step, 0);
  return P.isBlockingDownload(Step) && HasOneStream &&
         P.isLegacy(Step, ir::CopyStream);
}

void HoistingProof::findWaits() {
  SmallVector<StepId> Pending{Scope.Begin};
  for (StepId Step : P.Work.within(Scope))
    if (!drains(Step))
      append_range(Pending, P.Order.successors(Step));
  DenseSet<StepId> Busy;
  while (!Pending.empty()) {
    StepId Step = Pending.pop_back_val();
    if (!Scope.contains(Step) || !Busy.insert(Step).second || drains(Step))
      continue;
    if (is_contained(Releases, Step))
      Result.Waits.push_back(Code.placeOf(Step));
    // Whether or not it is hoisted too, another release leaves a wait behind.
    else if (Code[Step].Code != Op::Release ||
             Code[Step].Memory != Allocator::Device ||
             Code[Step].has(ir::Async) || P.Memory.mayBeNull(Step, 0))
      append_range(Pending, P.Order.successors(Step));
  }
  sort(Result.Waits);
}

Error HoistingProof::run() {
  if (StepId Team = Code.sectionOf(Via); Team != NoStep && Loop.contains(Team))
    return refuse("several threads run the allocation");
  bool IsObject = Request.What == FixRequest::Kind::HoistObject;
  // An object lives on to the end of the block around its loop.
  if (Error Doubt = checkDevice(
          {Loop.Begin,
           IsObject ? Code.body(Code.functionOf(Via)).End : Loop.End}))
    return Doubt;
  if (Error Doubt = Via == Subject ? Error::success() : checkCaller())
    return Doubt;
  if (Error Doubt = IsObject ? checkObject() : checkAllocation())
    return Doubt;
  findReleases();
  if (Releases.empty())
    return refuse("the memory is not released where it is allocated");
  for (StepId Step : Releases)
    if (!IsObject && Code[Step].Code != Op::Release)
      return refuse(describeCall(Code, Step) + " may release the buffer");
  findWaits();
  return IsObject ? Error::success() : checkThrows();
}

static Error proveHoistingOf(const ProofJob &Job, StepId Subject) {
  const Steps &Code = Job.P.Code;
  StepId Via = Subject;
  if (Job.Request.Via.isValid()) {
    ArrayRef<StepId> Calls = Job.P.Order.callsOf(Code.functionOf(Subject));
    const auto *Named = find_if(Calls, [&](StepId Call) {
      return Code.placeOf(Call) == Job.Request.Via;
    });
    if (Named == Calls.end())
      return refuse("the function that allocates has other callers");
    Via = *Named;
  }
  for (const ir::Loop *Loop : Code.loopsAround(Via))
    if (Code.owner(Via).Home->Code->place(Loop->Where) == Job.Request.Anchor)
      return HoistingProof(Job, Subject, Via,
                           Code.extent(Code.functionOf(Via), *Loop))
          .run();
  return refuse("the loop is not written in this function");
}

Error proveHoisting(const ProofJob &Job) {
  const WholeProgram &P = Job.P;
  bool IsProved = false;
  for (StepId Step : Job.Subjects) {
    bool Allocates =
        P.Code[Step].Code == Op::Allocate && isFromDriver(P.Code[Step].Memory);
    if (!Allocates && (P.Memory.calleesOf(Step).empty() ||
                       P.Code.nameOf(Step).contains("::~")))
      continue;
    if (Error Doubt = proveHoistingOf(Job, Step))
      return Doubt;
    IsProved = true;
  }
  return IsProved ? Error::success()
                  : refuse("it is no CUDA allocation into a local variable");
}

} // namespace xfer::proof
