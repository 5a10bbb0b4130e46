// A start's result depends on nothing but what it read. It leaves its thread as
// bytes, so a fresh result and a cached one take the same way from there.

#include "checks/analysis/starts/Runner.h"
#include "checks/analysis/cuda/Model.h"
#include "checks/analysis/engine/Interpreter.h"
#include "llvm/ADT/StableHashing.h"

using namespace llvm;

namespace xfer::analysis {

struct Runner::Fresh {
  StoredResult Result;
  SmallVector<FieldInFile, 0> Consulted;
  uint64_t Steps = 0;
};

static Practices practicesOf(const LinkedProgram &Code) {
  Practices Found;
  for (const Entity &Each : Code.Entities) {
    if (!Each.Body)
      continue;
    forEachInstruction(*Each.Body, [&](const ir::Instruction &I) {
      Found.Registers |= I.Code == ir::Op::Register;
      Found.BypassesLegacyStream |=
          mayMakeNonBlockingStream(I) || I.has(ir::AnySpace);
      Found.SharesMemory |=
          I.Memory == Allocator::Managed || I.Marks == ir::Mark::DeviceAlias;
    });
  }
  return Found;
}

Runner::Runner(const LinkedProgram &Code, ThreadPoolInterface *Threads,
               ResultCache &Cache, Storage &Store, const ProgramFacts &Whole,
               Statistics &Stats)
    : Code(Code), Threads(Threads), Cache(Cache), Store(Store), Stats(Stats),
      Writer(Code, Spans), Reader(Code, Spans, Store, Whole),
      Anywhere(practicesOf(Code)) {}

void Runner::assume(FieldSummaries Fields) {
  Assumed = std::move(Fields);
  FieldDigests.clear();
}

uint64_t Runner::digestOf(const Context &Arguments) {
  return xxh3_64bits(Writer.encode(Arguments));
}

uint64_t Runner::digestOf(FieldInFile Field) {
  auto [Known, IsNew] = FieldDigests.try_emplace(Field);
  if (IsNew)
    Known->second = xxh3_64bits(Writer.encode(Assumed.of(Field)));
  return Known->second;
}

uint64_t Runner::keyOf(const Start &Which) {
  SmallVector<stable_hash> Parts{Code.identityOf(Which.Function),
                                 digestOf(Which.Arguments), Code.Effort,
                                 xxh3_64bits(Writer.encode(Anywhere)),
                                 Code.Calls.callersOf(Which.Function).empty()};
  if (Which.Function == Code.Main)
    for (EntityId Initializer : Code.Initializers)
      Parts.push_back(Code.identityOf(Initializer));
  return stable_hash_combine(Parts);
}

bool Runner::stillHolds(const StoredResult &Known) {
  return all_of(Known.Entities,
                [&](const StoredResult::EntityInput &Input) {
                  EntityId Id = Code.find(Input.Name);
                  return Id && Code.Digest.of(Id, Input.Which) == Input.Digest;
                }) &&
         all_of(Known.Fields, [&](const StoredResult::FieldInput &Input) {
           return digestOf({Code.find(Input.Name), Input.File}) == Input.Digest;
         });
}

static Outline outlineOf(Outcome &Done, const Machine &M) {
  auto Name = [&](FieldKey Key) { return M.Code.identityOf(Key); };
  Outline Made{.Cuts = std::move(Done.Cuts),
               .Peers = std::move(Done.Peers),
               .Enablings = std::move(Done.Enablings),
               .CutLoops = {M.LoopsCut.begin(), M.LoopsCut.end()}};
  for (const auto &[Key, Held] : Done.Fields.stores())
    Made.Stores.emplace_back(Name(Key), Held);
  for (const auto &[Where, Held] : Done.Fields.localStores())
    Made.LocalStores.emplace_back(Name(Where.first), Where.second, Held);
  for (auto [From, To] : Done.Fields.flows())
    Made.Flows.emplace_back(Name(From), Name(To));
  for (auto [First, Second] : Done.Fields.aliases())
    Made.Aliases.emplace_back(Name(First), Name(Second));
  return Made;
}

Runner::Fresh Runner::interpret(const Start &Which, const Probe *Watch) const {
  Machine M(Code, Which.Function);
  Premises Given{Which.Arguments, Assumed, Anywhere};
  Model Cuda(M, Given);
  Interpreter(M, Watch).run();
  Outcome Done = Cuda.finish();

  SpanIndex OwnSpans;
  RecordWriter Bytes(Code, OwnSpans, &M.Sites);
  Fresh Made{.Consulted = std::move(Done.Consulted), .Steps = M.A.Effort};
  Made.Result.Outline = Bytes.encode(outlineOf(Done, M));
  Made.Result.Records = Bytes.encode(Done.Found);
  for (auto [Id, Bits] : M.Read)
    Made.Result.Entities.push_back(
        {Code.identityOf(Id), Aspect(Bits), Code.Digest.of(Id, Aspect(Bits))});
  return Made;
}

void Runner::show(const Start &Which, const Probe &Watch) const {
  interpret(Which, &Watch);
}

void Runner::run(ArrayRef<Start *> Starts) {
  auto UnitOf = [&](const Start *Each) -> const ir::Module & {
    return *Code.Entities[Each->Function].Home->Code;
  };
  std::vector<std::pair<Start *, Fresh>> Missing;
  for (Start *Each : Starts) {
    Each->Result =
        Cache.find(UnitOf(Each), keyOf(*Each), [&](const StoredResult &Known) {
          return stillHolds(Known);
        });
    if (!Each->Result)
      Missing.emplace_back(Each, Fresh());
  }
  Stats.Starts += Missing.size();
  Stats.ReusedStarts += Starts.size() - Missing.size();

  std::optional<ThreadPoolTaskGroup> Tasks;
  if (Threads && Missing.size() > 1)
    Tasks.emplace(*Threads);
  for (auto &Job : Missing) {
    auto Work = [this, &Job] { Job.second = interpret(*Job.first, nullptr); };
    Tasks ? void(Tasks->async(Work)) : Work();
  }
  Tasks.reset();

  for (auto &[Each, Made] : Missing) {
    Stats.Steps += Made.Steps;
    Made.Result.Key = keyOf(*Each);
    for (FieldInFile Field : Made.Consulted)
      Made.Result.Fields.push_back(
          {Code.identityOf(Field.first), Field.second, digestOf(Field)});
    Each->Result = std::make_shared<StoredResult>(std::move(Made.Result));
    Cache.add(UnitOf(Each), Each->Result);
  }
  for (Start *Each : Starts) {
    Store.Texts.emplace_back(Each->Result, &Each->Result->Outline);
    Each->Known = Reader.decode<Outline>(Each->Result->Outline);
  }
}

Records Runner::recordsOf(const Start &Which, const Site *Root) {
  return Reader.decode<Records>(Which.Result->Records, Root);
}

} // namespace xfer::analysis
