// Each temp of a function gets the set of objects that it may point to, and
// each instruction adds what it does to those.

#include "checks/analysis/link/Summaries.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace xfer::analysis {

Use Summary::useOf(Reach Which) const {
  unsigned Bits = 0;
  for (auto [Bit, Used] : enumerate(Objects))
    Bits |= unsigned((Used & Which) != 0) << Bit;
  return static_cast<Use>(Bits);
}

Reach Summary::objectsOf(Use Uses) const {
  Reach Found = 0;
  for (auto [Bit, Used] : enumerate(Objects))
    if (to_underlying(Uses) >> Bit & 1)
      Found |= Used;
  return Found;
}

void Summary::add(Use Uses, Reach Which) {
  for (unsigned Bits = to_underlying(Uses); Which && Bits; Bits &= Bits - 1)
    Objects[countr_zero(Bits)] |= Which;
}

bool Summary::join(const Summary &Other) {
  auto Before = std::pair(Objects, Effects);
  for (auto [Mine, Theirs] : zip(Objects, Other.Objects))
    Mine |= Theirs;
  Effects |= Other.Effects;
  bool Changed = Stores |= Other.Stores;
  Changed |= Globals |= Other.Globals;
  return Changed || Before != std::pair(Objects, Effects);
}

/// The objects that the function made, and its variables whose address it
/// stores. All of them count as one.
constexpr Reach Own = reachOf(Roots - 1, Depth::Itself);
constexpr Reach AllArguments = (Reach(1) << ParameterRoots) - 1;
constexpr Reach AGlobal = reachOf(GlobalRoot, Depth::Itself),
                BeyondGlobals = reachOf(GlobalRoot, Depth::Beyond);
constexpr Use AnyWrite =
    Use::WritesNumbers | Use::WritesPointers | Use::Overwrites;

/// A callee with no body reads, writes and keeps what it is given. Only the
/// user's own code, outside the run, is taken to rearrange it.
static Summary withoutBody(ir::Symbol::Kind Is, ir::Behavior May) {
  using ir::Behavior;
  bool IsUnseen = Is == ir::Symbol::Kind::Function;
  bool IsGpuLibrary = Is == ir::Symbol::Kind::GpuLibraryFunction;
  Use Uses = Use::Reads | Use::WritesNumbers | Use::Overwrites | Use::Returns |
             (IsUnseen || has(May, Behavior::Inserts | Behavior::Reorders)
                  ? Use::Keeps
                  : Use::Lends);
  if (has(May, Behavior::KeepsNothing))
    Uses &= ~Use::Lends;
  if (IsUnseen || has(May, Behavior::Reorders))
    Uses |= Use::WritesPointers;
  if (has(May, Behavior::Registers | Behavior::InspectsPointer))
    Uses |= Use::Registers;
  if (has(May, Behavior::InspectsPointer))
    Uses |= Use::Inspects;

  Summary Does{.Effects = Effect::Returns};
  Does.add(Uses, AllArguments | AllArguments << Roots);
  auto AddIf = [&](Effect More, bool Holds) {
    if (Holds)
      Does.Effects |= More;
  };
  bool MayUseCuda = IsUnseen || has(May, Behavior::Waits);
  AddIf(Effect::RunsUnseenCode, IsUnseen);
  AddIf(Effect::Waits, MayUseCuda || IsGpuLibrary);
  AddIf(Effect::Launches, IsGpuLibrary);
  AddIf(Effect::ChangesDevice, MayUseCuda && has(May, Behavior::ChangesDevice));
  AddIf(Effect::EnablesPeers, IsUnseen && has(May, Behavior::EnablesPeer));
  AddIf(Effect::SignalsThreads,
        !IsUnseen && has(May, Behavior::SignalsThreads));
  return Does;
}

Use limitedBy(const ir::Operand &As, Depth How, Use Uses) {
  if (As.IsPlainData)
    return How == Depth::Beyond
               ? Use::None
               : Uses & ~(As.ReadOnly ? AnyWrite : Use::WritesPointers);
  bool Rearranges = has(Uses, Use::WritesPointers);
  if (As.ReadOnly)
    return Uses & ~(How == Depth::Beyond && Rearranges ? Use::WritesPointers
                                                       : AnyWrite);
  // A callee that is given an object of a known size is meant to fill it.
  return As.Extent && How == Depth::Itself ? Uses | Use::WritesPointers : Uses;
}

Summary Summaries::of(const IndirectCall &Call) const {
  if (Call.Targets.empty()) {
    Summary Does = withoutBody(ir::Symbol::Kind::Function, Call.May);
    // It may be any function, such as an entry in a list of clean-ups.
    Does.Effects |= Effect::Unregisters;
    return Does;
  }
  // A target outside the run may use its arguments and wait, too.
  Summary Does{.Effects = Effect::Waits | Effect::Returns};
  Does.add(Use::Reads, AllArguments | AllArguments << Roots);
  for (EntityId Target : Call.Targets)
    Does.join(All[Target]);
  return Does;
}

namespace {

class Summarizer {
public:
  Summarizer(const Program &Code, const CallGraph &Calls,
             const Summaries &Known, EntityId Function)
      : Code(Code), Calls(Calls), Known(Known), Id(Function),
        Self(Code.Entities[Function]), Temps(Self.Body->Temps),
        Slots(Self.Body->Slots.size()) {}

  Summary run() &&;

private:
  static constexpr uint32_t NoSlot = UINT32_MAX;

  struct Pointer {
    Reach To = 0;
    /// The variable that it points into, if it was made from its address.
    uint32_t Slot = NoSlot;
    /// The field and the global that it points into.
    FieldKey Key = 0, Global = 0;
  };
  struct Variable {
    /// What the pointers in it lead to.
    Reach Holds = 0;
    /// Its address is stored, so it is one of the function's own objects.
    bool IsShared = false;
  };

  Pointer pointer(const ir::Operand &O);
  /// The same, for a value that is stored or merged with another.
  Reach value(const Pointer &P);
  Reach loaded(const Pointer &From) const;
  Reach beyond(const Pointer &From) const;
  void grow(Reach &Set, Reach More);
  void use(Use Uses, const Pointer &P);
  void store(const Pointer &To, Reach Value);
  Reach call(const ir::Instruction &I);
  Reach apply(const ir::Instruction &I, const Summary &Callee, bool HasBody);
  BitVector findLiveBlocks();
  Pointer execute(const ir::Instruction &I);
  void executeOperation(const ir::Instruction &I);

  const Program &Code;
  const CallGraph &Calls;
  const Summaries &Known;
  EntityId Id;
  const Entity &Self;
  Summary Does;

  std::vector<Pointer> Temps;
  std::vector<Variable> Slots;
  /// What the pointers in the function's own objects lead to.
  Reach OwnHold = 0;
  bool Changed = false, IsFirstPass = true;
};

} // namespace

Summarizer::Pointer Summarizer::pointer(const ir::Operand &O) {
  switch (O.Is) {
  case ir::Operand::Kind::Temp:
    return Temps[O.Value];
  case ir::Operand::Kind::Slot:
    return {.Slot = uint32_t(O.Value)};
  case ir::Operand::Kind::Symbol:
    if (EntityId Id = Self.resolve(O);
        Code.Entities[Id].is(ir::Symbol::Kind::Variable))
      return {.To = AGlobal, .Key = Id, .Global = Id};
    return {};
  default:
    return {};
  }
}

void Summarizer::grow(Reach &Set, Reach More) {
  Changed |= (More & ~Set) != 0;
  Set |= More;
}

Reach Summarizer::value(const Pointer &P) {
  if (P.Slot == NoSlot)
    return P.To;
  Changed |= !std::exchange(Slots[P.Slot].IsShared, true);
  grow(OwnHold, Slots[P.Slot].Holds);
  return Own;
}

Reach Summarizer::loaded(const Pointer &From) const {
  if (From.Slot != NoSlot)
    return Slots[From.Slot].IsShared ? OwnHold : Slots[From.Slot].Holds;
  Reach Outer = From.To & ~Own;
  return (Outer | Outer >> Roots) << Roots | (From.To & Own ? OwnHold : 0);
}

Reach Summarizer::beyond(const Pointer &From) const {
  Reach Found = loaded(From);
  Found |= loaded({Found});
  return Found | loaded({Found});
}

/// A write into a known field hits no other.
void Summarizer::use(Use Uses, const Pointer &P) {
  if (P.Key && has(Uses, AnyWrite)) {
    Does.Stores.set(P.Key);
    if (P.Global)
      Does.Stores.set(P.Global);
    Uses &= ~Use::Overwrites;
  }
  Does.add(Uses, P.To);
}

void Summarizer::store(const Pointer &To, Reach Value) {
  if (To.Slot != NoSlot)
    grow(Slots[To.Slot].IsShared ? OwnHold : Slots[To.Slot].Holds, Value);
  if (To.To & Own)
    grow(OwnHold, Value);
  if (To.To & ~Own)
    Does.add(Use::Keeps, Value | (Value & Own ? OwnHold : 0));
}

/// Gives what the call returns.
Reach Summarizer::apply(const ir::Instruction &I, const Summary &Callee,
                        bool HasBody) {
  if (IsFirstPass) {
    Does.Effects |= Callee.Effects & ~Effect::Returns;
    Does.Stores |= Callee.Stores;
    Does.Globals |= Callee.Globals;
  }
  Reach Kept = BeyondGlobals, Result = Own;
  for (Reach Shared : {AGlobal, BeyondGlobals}) {
    Does.add(Callee.useOf(Shared) & ~Use::Returns, Shared);
    if (!HasBody || has(Callee.useOf(Shared), Use::Returns))
      Result |= Shared & (HasBody ? ~Reach(0) : BeyondGlobals);
  }

  // The objects in which the callee may store what it keeps.
  SmallVector<Pointer> Holders;
  if (!HasBody ||
      has(Callee.useOf(AGlobal | BeyondGlobals), Use::WritesPointers))
    Holders.push_back({BeyondGlobals});
  for (auto [Index, As] : enumerate(drop_begin(I.Operands))) {
    Pointer Argument = pointer(As);
    if (!Argument.To && Argument.Slot == NoSlot)
      continue;
    for (Depth How : {Depth::Itself, Depth::Beyond}) {
      Use Uses = Callee.useOf(Index, How);
      if (!HasBody)
        Uses = limitedBy(As, How, Uses);
      Pointer Reached =
          How == Depth::Itself ? Argument : Pointer{beyond(Argument)};
      use(Uses & ~(Use::Keeps | Use::Returns), Reached);
      if (has(Uses, Use::WritesPointers))
        Holders.push_back(Reached);
      // A library does not keep the address of a variable, or give it back.
      if (!HasBody && Reached.Slot != NoSlot)
        continue;
      if (has(Uses, Use::Keeps))
        Kept |= value(Reached);
      if (has(Uses, Use::Returns))
        Result |= value(Reached);
    }
  }
  for (const Pointer &Holder : Holders)
    store(Holder, Kept);
  return Result;
}

Reach Summarizer::call(const ir::Instruction &I) {
  ArrayRef<EntityId> Callees = Calls.calleesOf(Self, I);
  bool IsDirect = I.Operands[0].Is == ir::Operand::Kind::Symbol;
  bool HasBody =
      !Callees.empty() && (!IsDirect || Code.Entities[Callees[0]].Body);
  Reach Result = IsDirect ? apply(I, Known[Callees[0]], HasBody)
                          : apply(I, Known.of(Calls.indirect(I)), HasBody);
  if (HasBody)
    return Result;
  // Code that is given a function may call it, with anything that it was given.
  for (const ir::Operand &O : drop_begin(I.Operands))
    if (O.Is == ir::Operand::Kind::Symbol &&
        Code.Entities[Self.resolve(O)].isFunction())
      apply(I, Known.ofCallback(Self.resolve(O)), /*HasBody=*/true);
  return Result;
}

static bool isRelevant(const ir::Instruction &I) {
  if (I.Code == ir::Op::Allocate || I.Code == ir::Op::Release)
    return !isPlainHostMemory(I.Memory);
  return I.Code >= ir::Op::Register && I.Code <= ir::Op::CanAccessPeer;
}

/// Those instructions that stand for a call of CUDA or of an allocator.
void Summarizer::executeOperation(const ir::Instruction &I) {
  using ir::Op;
  auto Operand = [&](size_t Index) { return pointer(I.Operands[Index]); };
  Effect &Effects = Does.Effects;
  switch (I.Code) {
  case Op::Allocate:
  case Op::Release:
    Effects |= Effect::MovesPointers;
    if (I.Code == Op::Allocate)
      break;
    use(Use::Releases, Operand(0));
    if (I.Memory != Allocator::Container)
      Effects |= isPlainHostMemory(I.Memory) ? Effect::ReleasesHostMemory
                                             : Effect::Waits;
    break;
  case Op::Resize:
    use(Use::WritesNumbers, Operand(0));
    break;
  case Op::Inspect:
  case Op::LookUp:
    use(Use::Inspects, Operand(0));
    break;
  case Op::Register:
  case Op::Unregister:
    use(Use::Registers, Operand(0));
    if (I.Code == Op::Register)
      Effects |= Effect::Registers;
    else if (!I.Operands[0])
      Effects |= Effect::Unregisters;
    break;
  case Op::Copy:
    use(Use::Transfers | Use::Reads, Operand(ir::CopyFrom));
    use(Use::Transfers | Use::WritesNumbers, Operand(ir::CopyTo));
    if (I.has(ir::Pointer))
      use(Use::WritesPointers | Use::Overwrites, Operand(ir::CopyTo));
    Effects |= Effect::Waits;
    break;
  case Op::Fill:
    use(Use::WritesNumbers, Operand(0));
    Effects |= Effect::Launches | Effect::Waits;
    break;
  case Op::Launch:
    for (size_t Index = ir::LaunchArguments; Index < I.Operands.size(); ++Index)
      for (Reach Reached : {Operand(Index).To, beyond(Operand(Index))})
        Does.add(Use::Reads | Use::WritesNumbers, Reached);
    Effects |= Effect::Launches;
    break;
  case Op::Wait:
  case Op::Query:
  case Op::Record:
  case Op::Await:
  case Op::BeginCallback:
  case Op::BeginCapture:
  case Op::EndCapture:
    Effects |= Effect::Waits;
    break;
  case Op::SetDevice:
    Effects |= Effect::ChangesDevice;
    break;
  default:
    break;
  }
}

Summarizer::Pointer Summarizer::execute(const ir::Instruction &I) {
  using ir::Op;
  auto Operand = [&](size_t Index) { return pointer(I.Operands[Index]); };
  // With no name, a write to the object itself may be one to any of its fields.
  auto Write = [&](Use Uses) {
    Pointer To = Operand(0);
    use(Uses, To);
    if (!To.Key)
      Does.add(Use::Overwrites, To.To & (AllArguments | AGlobal));
  };
  switch (I.Code) {
  case Op::Unknown:
    return {I.has(ir::Pointer) ? BeyondGlobals : 0};
  case Op::Field: {
    Pointer Field = Operand(0);
    if (I.Name)
      Field.Key = Self.Home->Fields[I.Name];
    return Field;
  }
  case Op::Add:
  case Op::Sub:
  case Op::And:
  case Op::Or: {
    Pointer Left = Operand(0), Right = Operand(1);
    if (Left.Slot == NoSlot)
      Left.To |= value(Right);
    return Left;
  }
  case Op::Select:
    return {value(Operand(1)) | value(Operand(2))};
  case Op::Load:
    use(Use::Reads, Operand(0));
    // A variable may hold an address as a number.
    return {I.has(ir::Pointer) ||
                    (I.Operands[1].Value == sizeof(void *) && !Operand(0).Key)
                ? loaded(Operand(0))
                : 0};
  case Op::Store: {
    Reach Value = value(Operand(2));
    Write(I.has(ir::Pointer) ? Use::WritesPointers : Use::WritesNumbers);
    store(Operand(0), Value);
    if (I.has(ir::Pointer) && Operand(0).To & ~Own)
      Does.Effects |= Effect::MovesPointers;
    return {};
  }
  case Op::Access:
    use(Use::Reads, Operand(0));
    if (I.has(ir::Writes) && I.has(ir::Touches))
      use(Use::WritesUntracked, Operand(0));
    else if (I.has(ir::Writes))
      Write(I.has(ir::Pointer) ? AnyWrite : Use::WritesNumbers);
    return {};
  case Op::Move:
    use(Use::Reads, Operand(1));
    Write(AnyWrite);
    store(Operand(0), loaded(Operand(1)));
    Does.Effects |= Effect::MovesPointers;
    return {};
  case Op::Call:
    return {call(I)};
  case Op::Return: {
    Reach Value = value(Operand(0));
    Does.add(Use::Returns, Value | (Value & Own ? OwnHold : 0));
    return {};
  }
  default:
    executeOperation(I);
    return {I.Code == Op::Allocate ? Own : 0};
  }
}

/// What a block does matters to the caller only if it may go on to return, or
/// to run for ever, as a thread may.
BitVector Summarizer::findLiveBlocks() {
  ArrayRef<ir::Block> Blocks = Self.Body->Blocks;
  auto NeverReturns = [&](const ir::Instruction &I) {
    if (I.Code != ir::Op::Call || I.Operands[0].Is != ir::Operand::Kind::Symbol)
      return false;
    // A callee in a cycle of calls may not be summarised yet.
    EntityId Callee = Self.resolve(I.Operands[0]);
    return !Known[Callee].may(Effect::Returns) &&
           !Calls.callEachOther(Callee, Id);
  };
  BitVector Live(Blocks.size());
  for (size_t Index = Blocks.size(); Index-- > 0;) {
    const ir::Instruction &Last = Blocks[Index].Instructions.back();
    if (any_of(Blocks[Index].Instructions, NeverReturns))
      continue;
    Live[Index] = Last.Code == ir::Op::Return ||
                  any_of(Last.targets(), [&](const ir::Operand &To) {
                    return size_t(To.Value) <= Index || Live[To.Value];
                  });
  }
  return Live;
}

Summary Summarizer::run() && {
  BitVector Live = findLiveBlocks();
  if (Live[0])
    Does.Effects |= Effect::Returns;
  for (auto [Index, IsAddress] : enumerate(Self.Body->Parameters))
    if (IsAddress)
      Temps[Index].To = reachOf(rootOf(Index), Depth::Itself);
  for (EntityId Used : Self.Uses)
    if (const Entity &Named = Code.Entities[Used];
        Named.is(ir::Symbol::Kind::Variable) && !Named.isConstant())
      Does.Globals.set(Used);
    else if (Named.isFunction())
      Does.Effects |= Known[Used].Effects & Effect::Relevant;

  // A path that ends the program is still judged.
  forEachInstruction(*Self.Body, [&](const ir::Instruction &I) {
    if (isRelevant(I))
      Does.Effects |= Effect::Relevant;
  });

  // Blocks stand in source order, so one pass is enough where there is no loop
  // and no variable's address is stored.
  do {
    Changed = false;
    for (size_t Index : Live.set_bits())
      for (const ir::Instruction &I : Self.Body->Blocks[Index].Instructions)
        if (Pointer Result = execute(I); I.Result != ir::NoResult)
          Temps[I.Result] = Result;
    IsFirstPass = false;
  } while (Changed && (!Self.Body->Loops.empty() || OwnHold));

  // What it keeps it can reach again by another way.
  constexpr Reach AllBeyond = ~Reach(0) << Roots;
  Does.add(Does.useOf(AllBeyond) & ~(Use::Keeps | Use::Returns),
           Does.objectsOf(Use::Keeps) & AllArguments);
  for (Reach &Used : Does.Objects)
    Used &= ~(Own | Own << Roots);
  return std::move(Does);
}

Summary Summaries::ofCallback(EntityId Function) const {
  Summary Does = All[Function];
  constexpr Reach Arguments = AllArguments | AllArguments << Roots;
  Does.add(Does.useOf(Arguments), Arguments);
  return Does;
}

Summaries::Summaries(const Program &Code, const CallGraph &Calls)
    : All(Code.Entities.size()) {
  for (EntityId Id = 1; Id < All.size(); ++Id)
    if (const Entity &Each = Code.Entities[Id]; !Each.Body && Each.isFunction())
      All[Id] = withoutBody(Each.Symbol->Is, Each.Symbol->May);

  for (ArrayRef<EntityId> Members : Calls.components()) {
    if (!Code.Entities[Members[0]].Body)
      continue;
    SetVector<EntityId> Stale(Members.rbegin(), Members.rend());
    while (!Stale.empty()) {
      EntityId Id = Stale.pop_back_val();
      if (All[Id].join(Summarizer(Code, Calls, *this, Id).run()))
        for (EntityId Caller : Calls.callersOf(Id))
          if (Calls.callEachOther(Caller, Id))
            Stale.insert(Caller);
    }
  }
}

} // namespace xfer::analysis
