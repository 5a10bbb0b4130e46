// An inclusion-based analysis. A set that grows too large exposes its further
// members and holds Outside in their place, which keeps the time linear.

#include "driver/fix/proof/PointsTo.h"
#include "checks/analysis/link/CallGraph.h"
#include "llvm/ADT/DenseSet.h"

using namespace llvm;

namespace xfer::proof {

using Kind = ir::Operand::Kind;

constexpr CellId Null = 1;
constexpr size_t MostTargets = 48, MostCells = 1024;
constexpr int64_t PointerBytes = 8, Unbounded = INT32_MAX;
/// `cudaStreamPerThread`.
constexpr int64_t GreatestHandle = 2;

/// The nodes that are always empty, that hold just Outside and just Null, and
/// that exposes what flows into it.
enum FixedNode : uint32_t { Nothing, Anything, JustNull, Exposing, FixedNodes };

class Solver {
public:
  explicit Solver(PointsTo &Out)
      : Out(Out), Code(Out.Code), Linked(Code.Linked), Graph(Linked) {}

  void run();

private:
  using NodeId = PointsTo::NodeId;

  /// What follows for each cell that a node comes to point to.
  struct Rule {
    enum Action : uint8_t {
      Flow,
      Field,
      Load,
      Store,
      MoveFrom,
      MoveTo,
      Lend,
      Overwrite,
      Retain,
      Call
    } Does;
    NodeId Other = 0;
    /// An offset, a size or a step.
    int64_t Number = 0;
  };
  /// What follows for each cell in a part of an object, made now or later.
  struct PartRule {
    enum Action : uint8_t { Fill, Expose, Copy } Does;
    int64_t Begin, End;
    CellId To = 0;

    friend auto operator<=>(const PartRule &, const PartRule &) = default;
  };

  NodeId newNode();
  CellId newObject(Object Made);
  CellId cellAt(ObjectId Of, int64_t Offset);
  void add(NodeId To, CellId Target);
  void addRule(NodeId On, Rule New);
  void addRule(CellId First, int64_t Bytes, PartRule::Action Does,
               CellId To = 0);
  void flow(NodeId From, NodeId To);
  void apply(Rule With, CellId Target);
  void apply(PartRule With, CellId Part);
  void move(CellId To, CellId From, int64_t Bytes);
  void expose(CellId Part);
  void openEntry(EntityId Function);
  void solve();

  void declare(EntityId Id);
  bool isExported(EntityId Id) const;
  bool isPointer(StepId User, const ir::Operand &O) const;
  void constrain(StepId Step);
  void constrainCall(StepId Step);
  void call(StepId Step, EntityId Function);
  void callWithoutBody(StepId Step, Callee Is);
  void destroyGlobals();

  NodeId operand(StepId Step, size_t Index) const {
    return Out.nodeOf(Code.functionOf(Step), Code.operand(Step, Index));
  }
  NodeId result(StepId Step) const;

  PointsTo &Out;
  const Steps &Code;
  const analysis::Program &Linked;
  analysis::CallGraph Graph;

  std::vector<SmallVector<Rule, 0>> Rules;
  /// By node: how many of its targets its rules have seen.
  std::vector<uint8_t> Applied;
  std::vector<NodeId> Changed;
  std::vector<std::pair<Rule, CellId>> Due;
  std::vector<std::pair<PartRule, CellId>> PartsDue;
  DenseMap<ObjectId, SmallVector<PartRule, 1>> PartRules;
  DenseMap<std::pair<ObjectId, int64_t>, CellId> CellIndex;
  DenseSet<std::pair<NodeId, NodeId>> Flows;
};

Solver::NodeId Solver::newNode() {
  Out.Sets.emplace_back();
  Rules.emplace_back();
  Applied.push_back(0);
  return Out.Sets.size() - 1;
}

CellId Solver::newObject(Object Made) {
  Out.Objects.push_back(std::move(Made));
  return cellAt(Out.Objects.size() - 1, 0);
}

CellId Solver::cellAt(ObjectId Of, int64_t Offset) {
  if (auto Known = CellIndex.find({Of, Offset}); Known != CellIndex.end())
    return Known->second;
  std::vector<CellId> &Siblings = Out.Objects[Of].Cells;
  if (Siblings.size() == MostCells || Offset >= Unbounded) {
    add(Exposing, Siblings[0]);
    return Outside;
  }
  CellId New = CellIndex[{Of, Offset}] = Out.Cells.size();
  Out.Cells.push_back({Of, Offset});
  Out.Contents.push_back(newNode());
  Siblings.push_back(New);
  if (auto Known = PartRules.find(Of); Known != PartRules.end())
    for (PartRule Each : Known->second)
      PartsDue.emplace_back(Each, New);
  return New;
}

void Solver::add(NodeId To, CellId Target) {
  if (To == Exposing)
    return Due.push_back({{Rule::Flow, Exposing}, Target});
  auto &Set = Out.Sets[To];
  if (To == Nothing || is_contained(Set, Target))
    return;
  if (Set.size() >= MostTargets && Target > Null) {
    add(Exposing, Target);
    return add(To, Outside);
  }
  if (Applied[To] == Set.size())
    Changed.push_back(To);
  Set.push_back(Target);
}

void Solver::addRule(NodeId On, Rule New) {
  if (On == Nothing)
    return;
  if (On >= FixedNodes)
    Rules[On].push_back(New);
  for (CellId Target : ArrayRef(Out.Sets[On]).take_front(Applied[On]))
    Due.emplace_back(New, Target);
}

void Solver::addRule(CellId First, int64_t Bytes, PartRule::Action Does,
                     CellId To) {
  if (First <= Null)
    return;
  auto [Of, Offset] = Out.Cells[First];
  PartRule New{Does, Offset, Offset + (Bytes ? Bytes : Unbounded), To};
  SmallVector<PartRule, 1> &Known = PartRules[Of];
  if (is_contained(Known, New))
    return;
  Known.push_back(New);
  for (CellId Part : Out.Objects[Of].Cells)
    PartsDue.emplace_back(New, Part);
}

void Solver::flow(NodeId From, NodeId To) {
  if (From != Nothing && To != Nothing && Flows.insert({From, To}).second)
    addRule(From, {Rule::Flow, To});
}

void Solver::apply(PartRule With, CellId Part) {
  int64_t Offset = Out.Cells[Part].Offset;
  if (Offset < With.Begin || Offset >= With.End)
    return;
  NodeId Held = Out.Contents[Part];
  if (With.Does == PartRule::Fill)
    return add(Held, Outside);
  if (With.Does == PartRule::Expose)
    return flow(Held, Exposing);
  Cell To = Out.Cells[With.To];
  CellId Twin = cellAt(To.Of, To.Offset + Offset - With.Begin);
  flow(Held, Twin == Outside ? Exposing : Out.Contents[Twin]);
}

void Solver::move(CellId To, CellId From, int64_t Bytes) {
  if (To == Null || From == Null)
    return;
  // Cells of the source that are not made yet hold Outside if it is exposed.
  if (From == Outside || Out.objectOf(From).IsExposed)
    addRule(To, Bytes, PartRule::Fill);
  addRule(From, Bytes, To == Outside ? PartRule::Expose : PartRule::Copy, To);
}

void Solver::expose(CellId Part) {
  Object &Whole = Out.Objects[Out.Cells[Part].Of];
  if (Part <= Null || std::exchange(Whole.IsExposed, true))
    return;
  CellId First = Whole.Cells[0];
  EntityId Id = Whole.isLocal() ? 0 : Whole.Entity;
  for (PartRule Each : PartRules.lookup(Out.Cells[Part].Of))
    if (Each.Does == PartRule::Copy)
      addRule(Each.To, Each.End - Each.Begin, PartRule::Fill);
  addRule(First, 0, PartRule::Fill);
  addRule(First, 0, PartRule::Expose);
  if (!Id)
    return;
  const analysis::Entity &Named = Linked.Entities[Id];
  for (const ir::Method &Each : Named.Symbol->Methods)
    flow(Out.FirstNode[Named.Home->Entities[Each.Symbol]], Exposing);
  if (Named.isFunction() && Named.Body) {
    Out.IsCallback.set(Id);
    openEntry(Id);
  }
}

void Solver::openEntry(EntityId Function) {
  Out.IsEntry.set(Function);
  for (size_t Index : seq(Linked.Entities[Function].Body->Parameters.size()))
    add(Out.nodeOf(Function, {.Is = Kind::Temp, .Value = int64_t(Index)}),
        Outside);
  flow(Out.FirstNode[Function] + 1, Exposing);
}

void Solver::apply(Rule With, CellId Target) {
  Cell At = Out.Cells[Target];
  if (With.Does == Rule::Flow)
    return With.Other == Exposing ? expose(Target) : add(With.Other, Target);
  if (Target == Null)
    return;
  switch (With.Does) {
  case Rule::Field:
    return add(With.Other, Target == Outside
                               ? Outside
                               : cellAt(At.Of, At.Offset + With.Number));
  case Rule::Load:
    return flow(Target == Outside ? Anything : Out.Contents[Target],
                With.Other);
  case Rule::Store:
    return flow(With.Other,
                Target == Outside ? Exposing : Out.Contents[Target]);
  case Rule::MoveFrom:
  case Rule::MoveTo:
    for (CellId Other : Out.Sets[With.Other])
      With.Does == Rule::MoveTo ? move(Other, Target, With.Number)
                                : move(Target, Other, With.Number);
    return;
  case Rule::Lend:
    if (EntityId Id =
            Out.Objects[At.Of].isLocal() ? 0 : Out.Objects[At.Of].Entity;
        Id && Linked.Entities[Id].isFunction())
      return expose(Target);
    return addRule(Target, With.Number, PartRule::Expose);
  case Rule::Overwrite:
    return addRule(Target, With.Number, PartRule::Fill);
  case Rule::Retain:
    if (Object &Kept = Out.Objects[At.Of];
        Target != Outside && !std::exchange(Kept.IsRetained, true))
      Kept.ExposedBy = With.Number;
    return expose(Target);
  case Rule::Call:
    if (const Object &Called = Out.Objects[At.Of]; Target == Outside)
      callWithoutBody(With.Number, Callee::Unseen);
    else if (Called.Entity && !Called.isLocal() &&
             Linked.Entities[Called.Entity].isFunction())
      call(With.Number, Called.Entity);
    return;
  case Rule::Flow:
    llvm_unreachable("handled above");
  }
}

void Solver::solve() {
  while (!Due.empty() || !PartsDue.empty() || !Changed.empty()) {
    if (!Due.empty()) {
      auto [With, Target] = Due.back();
      Due.pop_back();
      apply(With, Target);
    } else if (!PartsDue.empty()) {
      auto [With, Part] = PartsDue.back();
      PartsDue.pop_back();
      apply(With, Part);
    } else {
      NodeId Node = Changed.back();
      Changed.pop_back();
      for (CellId Target : drop_begin(Out.Sets[Node], Applied[Node]))
        for (Rule Each : Rules[Node])
          Due.emplace_back(Each, Target);
      Applied[Node] = Out.Sets[Node].size();
    }
  }
}

Solver::NodeId Solver::result(StepId Step) const {
  uint32_t Temp = Code[Step].Result;
  return Temp == ir::NoResult ? Nothing
                              : Out.nodeOf(Code.functionOf(Step),
                                           {.Is = Kind::Temp, .Value = Temp});
}

void Solver::callWithoutBody(StepId Step, Callee Is) {
  Out.Calls[Step] = std::max(Out.Calls[Step], Is);
  ArrayRef<ir::Operand> Operands = Code[Step].Operands;
  auto Arguments = seq<size_t>(1, Operands.size());
  // The standard library may call a function with all else that it is given,
  // and an object such as a `span` keeps a pointer.
  bool CallsBack = any_of(drop_begin(Operands), [&](const ir::Operand &O) {
    return O.Is == Kind::Symbol &&
           Linked.Entities[Code.owner(Step).resolve(O)].isFunction() &&
           Linked.Entities[Code.owner(Step).resolve(O)].Body;
  });
  bool HasHolder = Code.nameOf(Step).contains("::") &&
                   any_of(Operands, [](const ir::Operand &O) {
                     return O.Extent && !O.ReadOnly;
                   });
  for (size_t Index : Arguments) {
    const ir::Operand &Given = Operands[Index];
    NodeId Node = operand(Step, Index);
    if (Is >= Callee::Foreign || CallsBack || (HasHolder && !Given.Extent)) {
      addRule(Node, {Rule::Retain, 0, Step});
      continue;
    }
    addRule(Node, {Rule::Lend, 0, Given.Extent});
    if (!Given.ReadOnly)
      addRule(Node, {Rule::Overwrite, 0, Given.Extent});
    if (Code[Step].has(ir::Pointer))
      flow(Node, result(Step));
  }
  add(result(Step), Outside);
}

void Solver::call(StepId Step, EntityId Function) {
  const analysis::Entity &Called = Linked.Entities[Function];
  if (!Called.Body)
    return callWithoutBody(Step, classify(Called, Code[Step]));
  SmallVector<EntityId, 1> &Known = Out.Callees[Step];
  if (is_contained(Known, Function))
    return;
  Known.push_back(Function);
  for (size_t Index : seq(Code[Step].Operands.size() - 1))
    flow(operand(Step, Index + 1),
         Index < Called.Body->Parameters.size()
             ? Out.nodeOf(Function, {.Is = Kind::Temp, .Value = int64_t(Index)})
             : Exposing);
  flow(Out.FirstNode[Function] + 1, result(Step));
}

void Solver::constrainCall(StepId Step) {
  const ir::Operand &Target = Code[Step].Operands[0];
  StepId Source = Target.Is == Kind::Temp
                      ? Code.definition(Code.functionOf(Step), Target)
                      : NoStep;
  if (Target.Is == Kind::Unknown)
    return callWithoutBody(Step, Callee::Unseen);
  if (Source == NoStep || Code[Source].Code != Op::Method)
    return addRule(operand(Step, 0), {Rule::Call, 0, Step});
  ArrayRef<EntityId> Overriders = Graph.indirect(Code[Step]).Targets;
  for (EntityId Each : Overriders)
    call(Step, Each);
  if (Overriders.empty() || Out.IsOpen)
    callWithoutBody(Step, Callee::Unseen);
}

/// False for a number, which may still hold an address.
bool Solver::isPointer(StepId User, const ir::Operand &O) const {
  if (O.Is != Kind::Temp)
    return O.Is == Kind::Slot || O.Is == Kind::Symbol;
  StepId Source = Code.definition(Code.functionOf(User), O);
  if (Source == NoStep)
    return Code.owner(User).Body->Parameters[O.Value];
  const ir::Instruction &I = Code[Source];
  if (I.Code == Op::Add)
    return isPointer(Source, I.Operands[0]);
  return I.Code == Op::Field || I.Code == Op::Allocate || I.has(ir::Pointer);
}

void Solver::constrain(StepId Step) {
  const ir::Instruction &I = Code[Step];
  auto Node = [&](size_t Index) { return operand(Step, Index); };
  auto Size = [&](size_t Index) {
    return I.Operands[Index].isConstant() ? I.Operands[Index].Value : 0;
  };
  auto Move = [&](size_t To, size_t From, int64_t Bytes) {
    addRule(Node(To), {Rule::MoveFrom, Node(From), Bytes});
    addRule(Node(From), {Rule::MoveTo, Node(To), Bytes});
  };
  auto Derive = [&](size_t Index) {
    addRule(Node(Index), {Rule::Field, result(Step), 0});
  };
  switch (I.Code) {
  case Op::Unknown:
    return I.has(ir::Pointer) ? add(result(Step), Outside) : void();
  case Op::Sub:
    return isPointer(Step, I.Operands[1]) ? void() : Derive(0);
  case Op::Add:
  case Op::Mul:
  case Op::And:
  case Op::Or:
  case Op::Xor:
    if (!isPointer(Step, I.Operands[0]))
      Derive(1);
    [[fallthrough]];
  case Op::Div:
  case Op::Shl:
  case Op::Shr:
    return Derive(0);
  case Op::Select:
    flow(Node(1), result(Step));
    return flow(Node(2), result(Step));
  case Op::Field:
    return addRule(Node(0), {Rule::Field, result(Step), I.Name ? Size(1) : 0});
  case Op::Load:
    return Size(1) < PointerBytes
               ? void()
               : addRule(Node(0), {Rule::Load, result(Step)});
  case Op::Store:
    if (I.has(ir::Pointer) && I.Operands[2].Is == Kind::Unknown)
      return addRule(Node(0), {Rule::Store, Anything});
    return Size(1) < PointerBytes || Node(2) == Nothing
               ? void()
               : addRule(Node(0), {Rule::Store, Node(2)});
  case Op::Access:
    // The bytes that `memcpy` reads may be a pointer that it writes elsewhere.
    if (I.Name && I.has(ir::Reads))
      addRule(Node(0), {Rule::Lend, 0, Size(1)});
    if (I.has(ir::Pointer) && I.has(ir::Writes) && !I.has(ir::Zeroes))
      addRule(Node(0), {Rule::Overwrite, 0, Size(1)});
    return;
  case Op::Move:
    return Move(0, 1, Size(2));
  case Op::Copy:
    // A kernel may have stored any pointer in what comes from the device.
    if (I.has(ir::Pointer))
      addRule(Node(ir::CopyTo), {Rule::Overwrite, 0, Size(ir::CopySize)});
    return Move(ir::CopyTo, ir::CopyFrom, Size(ir::CopySize));
  case Op::Allocate: {
    CellId Made = newObject({.Memory = I.Memory, .Made = Step});
    if (I.Memory == Allocator::Pinned || I.Memory == Allocator::Managed)
      addRule(Made, 0, PartRule::Fill);
    return add(result(Step), Made);
  }
  case Op::Call:
    return constrainCall(Step);
  case Op::Return:
    return flow(Node(0), Out.FirstNode[Code.functionOf(Step)] + 1);
  default:
    return;
  }
}

void Solver::declare(EntityId Id) {
  const analysis::Entity &Each = Linked.Entities[Id];
  Out.FirstNode[Id] = Out.Sets.size();
  size_t Slots = Each.Body ? Each.Body->Slots.size() : 0;
  for (size_t Nodes = 2 + Slots + (Each.Body ? Each.Body->Temps : 0); Nodes;
       --Nodes)
    newNode();
  add(Out.FirstNode[Id],
      newObject({.Memory = Each.Symbol->Memory, .Entity = Id}));
  for (uint32_t Slot : seq<uint32_t>(Slots))
    add(Out.FirstNode[Id] + 2 + Slot,
        newObject({.Memory = Allocator::Stack, .Entity = Id, .Slot = Slot}));
}

/// An inline function that a source file defines for itself is not.
bool Solver::isExported(EntityId Id) const {
  const analysis::Entity &Each = Linked.Entities[Id];
  const ir::Module &Unit = *Each.Home->Code;
  return Each.Symbol->LinkName &&
         (!Each.Symbol->Shared ||
          Unit.place(Each.Symbol->Where).File != Unit.MainFile);
}

/// The IR has no step that destroys a global. So a destructor gets a caller
/// that is not seen if it names a field of an object that outlives `main`.
void Solver::destroyGlobals() {
  DenseSet<ObjectId> Lasting;
  SmallVector<ObjectId> Next;
  for (auto [Id, Each] : enumerate(Out.Objects))
    if (Each.Memory == Allocator::Static)
      Next.push_back(Id);
  while (!Next.empty())
    if (ObjectId Id = Next.pop_back_val(); Lasting.insert(Id).second)
      for (CellId Part : Out.Objects[Id].Cells)
        for (CellId Held : Out.contents(Part))
          Next.push_back(Out.Cells[Held].Of);

  for (StepId Step : Code.all()) {
    if (Code[Step].Code != Op::Field || !Code[Step].Name)
      continue;
    analysis::FieldKey Key = Code.owner(Step).Home->Fields[Code[Step].Name];
    for (CellId Part : Out.targets(Step, 0))
      if (Part != Outside && Lasting.contains(Out.Cells[Part].Of))
        for (EntityId User : Linked.usersOf(Key))
          if (Linked.Entities[User].name().contains("::~")) {
            add(Exposing, Part);
            openEntry(User);
          }
  }
}

void Solver::run() {
  while (Out.Sets.size() < FixedNodes)
    newNode();
  add(Anything, newObject({.IsExposed = true}));
  add(JustNull, newObject({}));
  solve();
  auto Entities = seq<EntityId>(1, Linked.Entities.size());
  for (EntityId Id : Entities) {
    const analysis::Entity &Each = Linked.Entities[Id];
    Out.IsOpen |=
        Each.is(ir::Symbol::Kind::Function) && !Each.Body && Each.Called;
    declare(Id);
  }
  for (StepId Step : Code.all())
    constrain(Step);
  for (EntityId Id : Entities) {
    const analysis::Entity &Each = Linked.Entities[Id];
    bool IsShared = Out.IsOpen && isExported(Id);
    if (Each.is(ir::Symbol::Kind::Variable) &&
        (IsShared || !Each.Symbol->Defined ||
         Each.Symbol->Memory != Allocator::Static))
      flow(Out.FirstNode[Id], Exposing);
    else if (Each.isFunction() && Each.Body &&
             (IsShared || (!Each.Called && !Each.AddressTaken)))
      openEntry(Id);
  }
  solve();
  destroyGlobals();
  solve();
}

PointsTo::PointsTo(const Steps &Code, bool IsPartial)
    : Calls(Code.all().size()), IsOpen(IsPartial || !Code.Linked.Main),
      IsEntry(Code.Linked.Entities.size()), IsCallback(IsEntry), Code(Code),
      FirstNode(Code.Linked.Entities.size()) {
  Solver(*this).run();
}

PointsTo::NodeId PointsTo::nodeOf(EntityId Function,
                                  const ir::Operand &O) const {
  const analysis::Entity &Self = Code.Linked.Entities[Function];
  switch (O.Is) {
  case Kind::Symbol:
    return FirstNode[Self.resolve(O)];
  case Kind::Slot:
    return FirstNode[Function] + 2 + O.Value;
  case Kind::Temp:
    return FirstNode[Function] + 2 + Self.Body->Slots.size() + O.Value;
  case Kind::Constant:
    return O.Value >= 0 && O.Value <= GreatestHandle ? JustNull : Nothing;
  default:
    return Nothing;
  }
}

SmallVector<CellId, 4> PointsTo::targets(StepId Step, size_t Operand) const {
  ir::Operand Value = Code.operand(Step, Operand);
  if (Value.Is == Kind::Unknown)
    return {Outside};
  return to_vector<4>(
      make_filter_range(Sets[nodeOf(Code.functionOf(Step), Value)],
                        [](CellId Target) { return Target != Null; }));
}

bool PointsTo::mayBeNull(StepId Step, size_t Operand) const {
  return is_contained(
      Sets[nodeOf(Code.functionOf(Step), Code.operand(Step, Operand))], Null);
}

ArrayRef<CellId> PointsTo::contents(CellId Holder) const {
  return Sets[Contents[Holder]];
}

ArrayRef<CellId> PointsTo::results(EntityId Function) const {
  return Sets[FirstNode[Function] + 1];
}

ArrayRef<EntityId> PointsTo::calleesOf(StepId Call) const {
  auto Known = Callees.find(Call);
  return Known == Callees.end() ? ArrayRef<EntityId>() : Known->second;
}

} // namespace xfer::proof
