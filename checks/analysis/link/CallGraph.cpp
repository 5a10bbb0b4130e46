// The addresses of functions flow along a graph of places, in which a field
// stands for that field of every object, and a place for all that lies behind
// it with no name of its own.

#include "checks/analysis/link/CallGraph.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;

namespace xfer::analysis {
namespace {

using CallTargets = DenseMap<const ir::Instruction *, IndirectCall>;

class TargetFinder {
public:
  explicit TargetFinder(const Program &Code);

  CallTargets run() &&;

private:
  /// Entities and fields are the places with their own numbers. 0 is none.
  using Place = uint32_t;

  Place parameter(EntityId Function, size_t Index) const {
    return FirstPlace[Function] + 1 + Index;
  }
  Place result(EntityId Function) const { return FirstPlace[Function]; }
  void flow(Place From, Place To) {
    if (From && To && From != To)
      Flows.emplace_back(From, To);
  }

  void scan(EntityId Function);
  std::vector<EntityId> overridersOf(const Entity &Caller,
                                     const ir::Instruction &Method) const;
  void spread(EntityId Function, BitVector &Seen);

  const Program &Code;
  /// For each function: its result, its parameters, and then its slots.
  std::vector<Place> FirstPlace;
  Place Places;
  std::vector<std::pair<Place, Place>> Flows;
  /// The indirect calls, by the place that their callee comes from.
  DenseMap<Place, SmallVector<const ir::Instruction *, 1>> Calls;
  /// The class tables that may serve a call on each class.
  StringMap<std::vector<EntityId>> Tables;
  CallTargets Targets;
};

/// A function in the graph that `scc_iterator` walks.
struct CallNode {
  std::vector<const CallNode *> Callees;
};

} // namespace
} // namespace xfer::analysis

template <> struct llvm::GraphTraits<const xfer::analysis::CallNode *> {
  using NodeRef = const xfer::analysis::CallNode *;
  using ChildIteratorType = std::vector<NodeRef>::const_iterator;

  // NOLINTBEGIN(readability-identifier-naming): LLVM gives these names.
  static NodeRef getEntryNode(NodeRef Root) { return Root; }
  static ChildIteratorType child_begin(NodeRef N) { return N->Callees.begin(); }
  static ChildIteratorType child_end(NodeRef N) { return N->Callees.end(); }
  // NOLINTEND(readability-identifier-naming)
};

namespace xfer::analysis {

TargetFinder::TargetFinder(const Program &Code)
    : Code(Code), FirstPlace(Code.Entities.size()), Places(Code.keyCount()) {
  for (EntityId Id = 1; Id < Code.Entities.size(); ++Id) {
    const Entity &Each = Code.Entities[Id];
    for (ir::StringId Class : Each.Symbol->Classes)
      Tables[Each.Home->Code->Strings[Class]].push_back(Id);
    if (Each.Body) {
      FirstPlace[Id] = Places;
      Places += 1 + Each.Body->Parameters.size() + Each.Body->Slots.size();
    }
  }
}

std::vector<EntityId>
TargetFinder::overridersOf(const Entity &Caller,
                           const ir::Instruction &Method) const {
  std::vector<EntityId> Found;
  auto Candidates =
      Tables.find(Code.Entities[Caller.resolve(Method.Operands[1])].name());
  if (Candidates == Tables.end())
    return Found;
  for (EntityId Table : Candidates->second)
    if (EntityId Overrider = Code.Entities[Table].method(
            Caller.Home->Code->Strings[Method.Name]);
        Overrider && !is_contained(Found, Overrider))
      Found.push_back(Overrider);
  return Found;
}

void TargetFinder::scan(EntityId Id) {
  const Entity &Self = Code.Entities[Id];
  const ir::Function &Body = *Self.Body;
  std::vector<Place> Temps(Body.Temps);
  for (size_t Index = 0; Index < Body.Parameters.size(); ++Index)
    Temps[Index] = parameter(Id, Index);
  SmallDenseMap<int64_t, const ir::Instruction *> Methods;

  auto PlaceOf = [&](const ir::Operand &O) -> Place {
    switch (O.Is) {
    case ir::Operand::Kind::Temp:
      return Temps[O.Value];
    case ir::Operand::Kind::Slot:
      return parameter(Id, Body.Parameters.size() + O.Value);
    case ir::Operand::Kind::Symbol:
      return Self.resolve(O);
    default:
      return 0;
    }
  };
  auto Call = [&](const ir::Instruction &I) -> Place {
    const ir::Operand &Callee = I.Operands[0];
    if (Callee.Is != ir::Operand::Kind::Symbol) {
      if (const ir::Instruction *Method = Methods.lookup(Callee.Value);
          Method && Callee.Is == ir::Operand::Kind::Temp)
        Targets[&I] = {overridersOf(Self, *Method), Method->May};
      else if (Place From = PlaceOf(Callee))
        Calls[From].push_back(&I);
      return 0;
    }
    EntityId Target = Self.resolve(Callee);
    const ir::Function *Called = Code.Entities[Target].Body;
    if (!Called)
      return 0;
    for (auto [Index, IsAddress, Argument] :
         zip(seq(Called->Parameters.size()), Called->Parameters,
             drop_begin(I.Operands)))
      if (IsAddress && Index == 0 && I.has(ir::Writes))
        flow(parameter(Target, 0), PlaceOf(Argument));
      else if (IsAddress)
        flow(PlaceOf(Argument), parameter(Target, Index));
    return result(Target);
  };

  forEachInstruction(Body, [&](const ir::Instruction &I) {
    Place Result = 0;
    switch (I.Code) {
    case ir::Op::Field:
      Result = I.Name ? Self.Home->Fields[I.Name] : PlaceOf(I.Operands[0]);
      break;
    case ir::Op::Add:
    case ir::Op::Load:
      Result = PlaceOf(I.Operands[0]);
      break;
    case ir::Op::Select:
      Result = Places++;
      flow(PlaceOf(I.Operands[1]), Result);
      flow(PlaceOf(I.Operands[2]), Result);
      break;
    case ir::Op::Allocate:
      Result = Places++;
      break;
    case ir::Op::Store:
      if (I.Operands[1].Value >= int64_t(sizeof(void *)))
        flow(PlaceOf(I.Operands[2]), PlaceOf(I.Operands[0]));
      break;
    case ir::Op::Move:
      flow(PlaceOf(I.Operands[1]), PlaceOf(I.Operands[0]));
      break;
    case ir::Op::Method:
      Methods[I.Result] = &I;
      break;
    case ir::Op::Call:
      Result = Call(I);
      break;
    case ir::Op::Return:
      flow(PlaceOf(I.Operands[0]), result(Id));
      break;
    default:
      break;
    }
    if (I.Result != ir::NoResult)
      Temps[I.Result] = Result;
  });
}

/// Makes \p Function a target of the calls that its address flows to, and that
/// pass as many arguments as it takes.
void TargetFinder::spread(EntityId Function, BitVector &Seen) {
  const ir::Function *Body = Code.Entities[Function].Body;
  SmallVector<Place> Reached{Function};
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    Place From = Reached[Next];
    if (auto Here = Calls.find(From); Here != Calls.end())
      for (const ir::Instruction *Call : Here->second)
        if (!Body || Body->Parameters.size() + 1 == Call->Operands.size())
          Targets[Call].Targets.push_back(Function);
    for (auto Flow = lower_bound(Flows, std::pair<Place, Place>(From, 0));
         Flow != Flows.end() && Flow->first == From; ++Flow)
      if (!Seen[Flow->second]) {
        Seen.set(Flow->second);
        Reached.push_back(Flow->second);
      }
  }
  for (Place Each : Reached)
    Seen.reset(Each);
}

CallTargets TargetFinder::run() && {
  for (EntityId Id = 1; Id < Code.Entities.size(); ++Id)
    if (Code.Entities[Id].Body)
      scan(Id);
  if (Calls.empty())
    return std::move(Targets);
  sort(Flows);
  BitVector Seen(Places);
  for (EntityId Id = 1; Id < Code.Entities.size(); ++Id)
    if (Code.Entities[Id].AddressTaken && Code.Entities[Id].isFunction())
      spread(Id, Seen);
  return std::move(Targets);
}

CallGraph::CallGraph(const Program &Code)
    : Targets(TargetFinder(Code).run()), Callees(Code.Entities.size()),
      Callers(Code.Entities.size()), ComponentOf(Code.Entities.size()) {
  for (EntityId Id = 1; Id < Code.Entities.size(); ++Id) {
    const Entity &Self = Code.Entities[Id];
    if (!Self.Body || Self.isConstant())
      continue;
    auto Add = [&](EntityId Callee) {
      if (!Code.Entities[Callee].Body || !Code.Entities[Callee].isFunction() ||
          (!Callers[Callee].empty() && Callers[Callee].back() == Id))
        return;
      Callers[Callee].push_back(Id);
      Callees[Id].push_back(Callee);
    };
    for_each(Self.Uses, Add);
    forEachInstruction(*Self.Body, [&](const ir::Instruction &I) {
      if (I.Code == ir::Op::Call &&
          I.Operands[0].Is != ir::Operand::Kind::Symbol)
        for_each(indirect(I).Targets, Add);
    });
  }
  findComponents();
}

ArrayRef<EntityId> CallGraph::calleesOf(const Entity &Caller,
                                        const ir::Instruction &Call) const {
  const ir::Operand &Callee = Call.Operands[0];
  return Callee.Is == ir::Operand::Kind::Symbol
             ? ArrayRef(Caller.Home->Entities[Callee.Value])
             : ArrayRef(indirect(Call).Targets);
}

/// Node 0, which is no entity, is the root that calls all others.
void CallGraph::findComponents() {
  std::vector<CallNode> Nodes(Callees.size());
  for (EntityId Id = 1; Id < Nodes.size(); ++Id) {
    Nodes[0].Callees.push_back(&Nodes[Id]);
    for (EntityId Callee : Callees[Id])
      Nodes[Id].Callees.push_back(&Nodes[Callee]);
  }
  const CallNode *Root = Nodes.data();
  for (auto Next = scc_begin(Root); !Next.isAtEnd(); ++Next)
    if (Next->front() != Root) {
      std::vector<EntityId> &Members = Components.emplace_back();
      for (const CallNode *Member : *Next) {
        Members.push_back(Member - Root);
        ComponentOf[Member - Root] = Components.size();
      }
    }
}

} // namespace xfer::analysis
