// A program is explored twice: with nothing known of its fields, and then with
// what that found in them. Only the starts that consulted such a field run
// again.

#include "checks/analysis/starts/Analysis.h"
#include "checks/analysis/starts/Ways.h"
#include "llvm/ADT/IntEqClasses.h"

using namespace llvm;

namespace xfer::analysis {

static bool givesPinnedMemory(const ir::Instruction &I) {
  return I.Code == ir::Op::Register ||
         ((I.Code == ir::Op::Allocate || I.Code == ir::Op::Describe) &&
          (I.Memory == Allocator::Pinned || I.Memory == Allocator::Managed));
}

/// Whether the entity may be a source of pinned or managed memory, other than
/// by its instructions.
static bool mayHidePinning(const Entity &Each) {
  if (Each.is(ir::Symbol::Kind::Variable))
    return Each.Symbol->Memory == Allocator::Managed;
  return Each.isFunction() && !Each.Body &&
         (Each.Called || Each.AddressTaken) &&
         ((Each.is(ir::Symbol::Kind::Function)) ||
          Each.Symbol->may(ir::Behavior::Unmodelled | ir::Behavior::Registers));
}

static void summariseProgram(const LinkedProgram &Code,
                             const Exploration &Explored, ProgramFacts &Whole) {
  DenseSet<std::pair<const Entity *, ir::SpanId>> Enabled;
  for (const Start &Each : Explored.starts()) {
    Whole.Peers.Pools |= Each.Known.Peers.Pools;
    for (auto Pair : Each.Known.Peers.Pairs)
      if (!is_contained(Whole.Peers.Pairs, Pair))
        Whole.Peers.Pairs.push_back(Pair);
    for (const Site *Where : Each.Known.Enablings)
      Enabled.insert({Where->Owner, Where->Span});
  }

  Whole.NothingPins = Code.Main;
  for (const Entity &Each : drop_begin(Code.Entities)) {
    Whole.NothingPins &= !mayHidePinning(Each);
    if (!Each.Body)
      continue;
    forEachInstruction(*Each.Body, [&](const ir::Instruction &I) {
      Whole.NothingPins &= !givesPinnedMemory(I);
      Whole.AsksAboutPeers |= I.Code == ir::Op::CanAccessPeer;
      Whole.LocksAllPages |= I.Marks == ir::Mark::LocksAllPages;
      Whole.AsksPageableAccess |= I.Marks == ir::Mark::AsksPageableAccess ||
                                  (I.Code == ir::Op::Field &&
                                   Each.Home->Code->Strings[I.Name].starts_with(
                                       "cudaDeviceProp::pageableMemoryAccess"));
      // A call that no path reached may still run, on devices unknown.
      if (I.Code != ir::Op::EnablePeer ||
          Enabled.contains({&Each, I.InMacro ? I.InMacro : I.Where}))
        return;
      if (I.Memory == Allocator::Pool)
        Whole.Peers.Pools = true;
      else
        Whole.Peers.Pairs.emplace_back();
    });
  }
}

/// What `main` and the initialisers mention, at any depth.
static BitVector reachedFromMain(const LinkedProgram &Code) {
  BitVector Reached(Code.Entities.size());
  SmallVector<EntityId> Next(Code.Initializers.begin(),
                             Code.Initializers.end());
  for (Next.push_back(Code.Main); !Next.empty();)
    if (EntityId Id = Next.pop_back_val(); !Reached[Id]) {
      Reached.set(Id);
      append_range(Next, Code.Entities[Id].Uses);
    }
  return Reached;
}

static void analyseProgram(const LinkedProgram &Code, Runner &Starter,
                           ProgramFacts &Whole, const Options &Opts,
                           Facts &Out) {
  Exploration First(Code, Starter), Second(Code, Starter);
  First.judgeAll();
  Starter.assume(First.summariseFields());
  Second.judgeAll();
  Second.startAll(First.releasers());
  summariseProgram(Code, Second, Whole);

  // Code that `main` does not reach has callers that are not in the run.
  BitVector InProgram = reachedFromMain(Code);
  ProgramFacts &Library = Out.Stores.back()->Programs.emplace_back(Whole);
  Library.NothingPins = false;

  Ways Callers(Code, Second, Starter, Out);
  for (const Start &Each : Second.starts()) {
    if (Opts.Watch)
      Starter.show(Each, *Opts.Watch);
    Out.Starts.push_back(Callers.recordsOf(Each));
    if (!InProgram[Each.Function])
      for (Copy &Record : Out.Starts.back().Copies)
        Record.Program = &Library;
    for (const Site *Loop : Each.Known.CutLoops)
      Out.Cuts.push_back({Loop});
    for (const Cut &Call : Each.Known.Cuts) {
      Out.Stats.RecursionCuts += Call.Why == CutReason::Recursion;
      if (Call.Why == CutReason::Budget && Call.Where)
        Out.Cuts.push_back(
            {Call.Where, Code.Entities[Code.find(Call.Callee)].name()});
    }
  }
}

/// Programs that share code are analysed one after the other, so that each
/// start in that code is run once.
static Facts analyseCluster(ArrayRef<ModuleList> Programs,
                            ThreadPoolInterface *Threads, const Options &Opts) {
  Facts Out;
  Storage &Store = *Out.Stores.emplace_back(std::make_unique<Storage>());
  ResultCache Cache(Opts.Store);
  for (auto &Linked : link(Programs, Opts.Effort)) {
    const LinkedProgram &Code = *Out.Programs.emplace_back(std::move(Linked));
    ProgramFacts &Whole = Store.Programs.emplace_back();
    Runner Starter(Code, Threads, Cache, Store, Whole, Out.Stats);
    analyseProgram(Code, Starter, Whole, Opts, Out);
  }
  Cache.save();
  return Out;
}

static std::vector<std::vector<ModuleList>>
clustersOf(std::vector<ModuleList> Programs) {
  IntEqClasses Sharing(Programs.size());
  DenseMap<const ir::Module *, unsigned> FirstUser;
  for (auto [Index, Members] : enumerate(Programs))
    for (const ir::Module *Unit : Members)
      Sharing.join(Index, FirstUser.try_emplace(Unit, Index).first->second);
  Sharing.compress();
  std::vector<std::vector<ModuleList>> Clusters(Sharing.getNumClasses());
  for (auto [Index, Members] : enumerate(Programs))
    Clusters[Sharing[Index]].push_back(std::move(Members));
  return Clusters;
}

template <typename List> static void moveAll(List &From, List &To) {
  std::ranges::move(From, std::back_inserter(To));
}

Facts analyse(ArrayRef<const ir::Module *> Modules, const Options &Opts) {
  assert((!Opts.Watch || Opts.Threads == 1) && "states would be interleaved");
  std::vector<std::vector<ModuleList>> Clusters =
      clustersOf(findPrograms(Modules));
  std::vector<Facts> Parts(Clusters.size());
  std::optional<DefaultThreadPool> Pool;
  if (Opts.Threads > 1)
    Pool.emplace(hardware_concurrency(Opts.Threads));
  for (size_t Index = 0; Index < Clusters.size(); ++Index) {
    auto Work = [&, Index] {
      Parts[Index] =
          analyseCluster(Clusters[Index], Pool ? &*Pool : nullptr, Opts);
    };
    Pool &&Clusters.size() > 1 ? void(Pool->async(Work)) : Work();
  }
  if (Pool)
    Pool->wait();

  Facts All;
  for (Facts &Part : Parts) {
    moveAll(Part.Starts, All.Starts);
    moveAll(Part.Cuts, All.Cuts);
    moveAll(Part.OnEachCall, All.OnEachCall);
    moveAll(Part.Approaches, All.Approaches);
    moveAll(Part.Programs, All.Programs);
    moveAll(Part.Stores, All.Stores);
    for (uint64_t Statistics::*Count :
         {&Statistics::Starts, &Statistics::ReusedStarts, &Statistics::Steps,
          &Statistics::RecursionCuts})
      All.Stats.*Count += Part.Stats.*Count;
  }
  return All;
}

} // namespace xfer::analysis
