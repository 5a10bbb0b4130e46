// Chooses the functions to start from. Those that reach CUDA are run first. So
// are the others that mention a field of interest to those, and then each run
// that needed to know a field is repeated with what all of them agree on.

#include "checks/analysis/cuda/Analysis.h"
#include "checks/analysis/cuda/Model.h"
#include "checks/analysis/engine/Interpreter.h"

using namespace llvm;

namespace xfer::analysis {

/// In steps: for one root; for all the roots of a program together; and for
/// each that comes after those are spent.
constexpr uint64_t RootBudget = 5'000'000, ProgramBudget = 30'000'000,
                   LateRootBudget = 200'000;

namespace {

class ProgramAnalysis {
public:
  ProgramAnalysis(const Program &Code, Facts &Out, const Probe *Watch)
      : Code(Code), Out(Out), Watch(Watch), Shared{Out.Stats},
        Known{Out.Peers.emplace_back(
            PeerAccess{.IsQueried = Code.AsksAboutPeers})},
        LastFullStep(Out.Stats.Steps + ProgramBudget) {}

  void run() {
    std::vector<EntityId> Wanted;
    for (EntityId Id = 1; Id < Code.Entities.size(); ++Id)
      if (Code.Entities[Id].IsRelevant)
        Wanted.push_back(Id);
    explore(Wanted);
    exploreUsersOfFields();

    Known.Observed.settle();
    Known.Assumed = Known.Observed;
    for (Run &Earlier : Runs)
      if (Watch ||
          any_of(Earlier.Consulted, [&](FieldKey Key) { return matters(Key); }))
        interpret(Earlier, Watch);

    // A call that no path reached may still run, on devices unknown.
    for (const ir::Instruction *Enabling : Code.PeerEnablings) {
      if (Known.Enabled.contains(Enabling))
        continue;
      if (Enabling->Memory == Allocator::Pool)
        Known.Peers.Pools = true;
      else
        Known.Peers.Pairs.emplace_back();
    }
  }

private:
  struct Run {
    EntityId Root;
    uint64_t Budget;
    Records *Out;
    SetVector<FieldKey> Consulted;
  };

  void interpret(Run &Start, const Probe *Asked = nullptr) {
    Machine M(Code, Out.Sites, Start.Root);
    Model Cuda(M, Known);
    Interpreter(M, Shared, Asked).run(Start.Budget);
    Start.Consulted = Cuda.finish(*Start.Out);
  }

  bool matters(FieldKey Key) const {
    Provenance Held = Known.Assumed.of(Key);
    return Held.MayBeRegistered || Held.Lives != Residence::Unknown ||
           Held.Memory != Allocator::Unknown;
  }

  void start(EntityId Id) {
    const Entity &Function = Code.Entities[Id];
    if (!Function.Body || Function.is(ir::Symbol::Kind::LibraryFunction) ||
        Function.isConstant() || Shared.Entered.contains(Id))
      return;
    ++Out.Stats.Starts;
    uint64_t Budget =
        Out.Stats.Steps < LastFullStep ? RootBudget : LateRootBudget;
    interpret(Runs.emplace_back(Run{Id, Budget, &Out.Starts.emplace_back()}));
  }

  /// \p Wanted holds all the users of its members.
  void explore(ArrayRef<EntityId> Wanted) {
    if (is_contained(Wanted, Code.Main))
      start(Code.Main);
    for (EntityId Id : Wanted)
      if (Code.Entities[Id].Users.empty())
        start(Id);
    // Callbacks and virtual methods that no run has called by now.
    for (EntityId Id : Wanted)
      if (!Code.Entities[Id].Called || Code.Entities[Id].AddressTaken)
        start(Id);
    // Functions that only call each other.
    DenseSet<EntityId> Reached;
    auto Reach = [&](ArrayRef<EntityId> From) {
      Code.walk(From, &Entity::Uses,
                [&](EntityId Id) { return Reached.insert(Id).second; });
    };
    for (const Run &Earlier : Runs)
      Reach(Earlier.Root);
    Reach(Code.Initializers);
    for (EntityId Id : Wanted)
      if (!Reached.contains(Id)) {
        start(Id);
        Reach(Id);
      }
    DenseSet<EntityId> IsWanted(Wanted.begin(), Wanted.end());
    size_t Next = 0;
    while (Next < Shared.Skipped.size())
      if (EntityId Id = Shared.Skipped[Next++]; IsWanted.contains(Id))
        start(Id);
  }

  void exploreUsersOfFields() {
    SetVector<FieldKey> Keys(from_range, Known.Observed.fieldsOfCuda());
    for (const Run &Earlier : Runs)
      Keys.insert_range(Earlier.Consulted);
    for (size_t Done = 0; Done < Keys.size();
         Known.Observed.closeOverFlows(Keys)) {
      std::vector<EntityId> Direct, Wanted;
      for (; Done < Keys.size(); ++Done)
        append_range(Direct, Code.usersOf(Keys[Done]));
      Code.walk(Direct, &Entity::Users, [&](EntityId Id) {
        Wanted.push_back(Id);
        return true;
      });
      explore(Wanted);
    }
  }

  const Program &Code;
  Facts &Out;
  const Probe *Watch;
  Exploration Shared;
  ProgramKnowledge Known;
  uint64_t LastFullStep;
  std::vector<Run> Runs;
};

} // namespace

Facts analyse(ArrayRef<const ir::Module *> Modules, const Probe *Watch) {
  Facts Out;
  for (const ModuleList &Members : findPrograms(Modules)) {
    ++Out.Stats.Programs;
    ProgramAnalysis(Program(Members), Out, Watch).run();
  }
  return Out;
}

} // namespace xfer::analysis
