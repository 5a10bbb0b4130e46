// A function that a start follows is judged there, just as a start of its own
// would judge it, and with what the caller knows. So it gets one only where it
// is cut, or where nothing in the run calls it.

#include "checks/analysis/starts/Exploration.h"

using namespace llvm;

namespace xfer::analysis {

/// Further calls of a function share its start with no context.
constexpr size_t MostContexts = 4;

Exploration::Exploration(const LinkedProgram &Code, Runner &Starter)
    : Code(Code), Starter(Starter), Entered(Code.Entities.size()),
      Skipped(Entered), Considered(Entered) {}

bool Exploration::isRelevant(EntityId Id) const {
  const Entity &Function = Code.Entities[Id];
  return Function.Body && Function.isUsers() &&
         Code.Does[Id].may(Effect::Relevant);
}

/// Whether all that could call it were run, and none did.
bool Exploration::isRuledOut(EntityId Id) const {
  ArrayRef<EntityId> Callers = Code.Calls.callersOf(Id);
  return Code.Main && !Code.Entities[Id].Symbol->LinkName && !Skipped[Id] &&
         !Callers.empty() &&
         all_of(Callers, [&](EntityId Caller) { return Entered[Caller]; });
}

/// What tells two contexts apart enough to be worth two starts.
static Context essenceOf(Context Arguments) {
  for (Argument &Each : Arguments)
    if (Each.Memory)
      Each.Memory = {.Lives = Each.Memory->Lives,
                     .Memory = Each.Memory->Memory};
  return Arguments;
}

Start *Exploration::request(EntityId Function, const Cut *From) {
  auto &Known = ByFunction[Function];
  auto Find = [&](const Context &Arguments) -> Start * {
    uint64_t Digest = Starter.digestOf(essenceOf(Arguments));
    for (auto [Own, Found] : Known)
      if (Own == Digest)
        return Found;
    if (!Arguments.empty() && Known.size() >= MostContexts * Code.Effort)
      return nullptr;
    Start &New = Starts.emplace_back(Start{Function, Arguments, From});
    Known.emplace_back(Digest, &New);
    Requested.push_back(&New);
    return &New;
  };
  Start *Found = From ? Find(From->Arguments) : nullptr;
  return Found ? Found : Find({});
}

void Exploration::takeIn(const Start &Done) {
  for (const StoredResult::EntityInput &Input : Done.Result->Entities)
    if (Input.Which == Aspect::Body)
      Entered.set(Code.find(Input.Name));
  for (const StoredResult::FieldInput &Input : Done.Result->Fields)
    Consulted.insert(Code.find(Input.Name));
  for (const auto &[Field, File, Held] : Done.Known.LocalStores)
    Observed.addLocally({Code.find(Field), File}, Held);
  for (const auto &[Field, Held] : Done.Known.Stores)
    Observed.add(Code.find(Field), Held);
  for (auto [From, To] : Done.Known.Flows)
    Observed.addFlow(Code.find(From), Code.find(To));
  for (auto [First, Second] : Done.Known.Aliases)
    Observed.addAlias(Code.find(First), Code.find(Second));

  for (const Cut &Call : Done.Known.Cuts) {
    EntityId Callee = Code.find(Call.Callee);
    Skipped.set(Callee);
    if (Call.Why != CutReason::Irrelevant && Code.Entities[Callee].isUsers())
      Taken[&Call] = request(Callee, &Call);
  }
}

void Exploration::runRequested() {
  while (!Requested.empty()) {
    std::vector<Start *> Wave = std::exchange(Requested, {});
    Starter.run(Wave);
    for (const Start *Done : Wave)
      takeIn(*Done);
  }
}

void Exploration::startAll(ArrayRef<EntityId> Functions) {
  for (EntityId Id : Functions)
    request(Id);
  runRequested();
}

void Exploration::judgeAll() {
  auto StartEach = [&](function_ref<bool(EntityId)> Wanted) {
    for (EntityId Id = 1; Id < Code.Entities.size(); ++Id)
      if (isRelevant(Id) && !Entered[Id] && Wanted(Id))
        request(Id);
    runRequested();
  };
  // A start at `main` runs the initialisers of the globals.
  if (Code.Main &&
      any_of(Code.Initializers, [&](EntityId Id) { return isRelevant(Id); }))
    request(Code.Main);
  StartEach([&](EntityId Id) { return Id == Code.Main; });
  StartEach([&](EntityId Id) {
    return !Code.Entities[Id].AddressTaken && Code.Calls.callersOf(Id).empty();
  });
  // Callbacks and virtual methods that no start has called by now.
  StartEach([&](EntityId Id) {
    return Code.Entities[Id].AddressTaken && !isRuledOut(Id);
  });
  // Functions that only call each other. Any other that was not entered is one
  // that all its callers rule out.
  for (ArrayRef<EntityId> Members : reverse(Code.Calls.components()))
    if (isRelevant(Members.front()) && all_of(Members, [&](EntityId Id) {
          return !Entered[Id] &&
                 all_of(Code.Calls.callersOf(Id), [&](EntityId Caller) {
                   return Code.Calls.callEachOther(Caller, Id);
                 });
        }))
      startAll(Members.back());
}

/// A function that stores what it is given is best seen from its callers.
void Exploration::requestSetter(EntityId Id) {
  if (Entered[Id] || Considered[Id] || isRelevant(Id))
    return;
  Considered.set(Id);
  const Entity &Function = Code.Entities[Id];
  constexpr Reach Given = (Reach(1) << ParameterRoots) - 1;
  if (!Skipped[Id] && Function.Called && !Function.AddressTaken &&
      Code.Follows[Id] >= Plan::Follow::WithinBudget &&
      (Code.Does[Id].objectsOf(Use::Keeps) & Given))
    for (EntityId Caller : Code.Calls.callersOf(Id))
      requestSetter(Caller);
  else if (Function.isUsers())
    request(Id);
}

void Exploration::requestUsersOf(FieldKey Key) {
  for (EntityId User : Code.usersOf(Key)) {
    const Summary &Does = Code.Does[User];
    if (Code.Entities[User].Body &&
        (fieldOf(Key) == Key ? Does.Stores.test(Key)
                             : Does.objectsOf(Use::WritesPointers) != 0))
      requestSetter(User);
  }
}

FieldSummaries Exploration::summariseFields() {
  for (const auto &[Key, Held] : Observed.stores())
    if (Held.Lives > Residence::Pageable || Held.Registration)
      for (EntityId User : Code.usersOf(Key))
        if (!Entered[User] && !isRelevant(User) && Code.Entities[User].Body &&
            Code.Does[User].may(Effect::ReleasesHostMemory) &&
            !isRuledOut(User) && !is_contained(Releasers, User))
          Releasers.push_back(User);
  startAll(Releasers);

  // What a setter itself consults is of no use to a check.
  SetVector<FieldKey> Keys = Consulted;
  for (size_t Done = 0; Done < Keys.size();) {
    for (; Done < Keys.size(); ++Done)
      requestUsersOf(Keys[Done]);
    runRequested();
    // Its callers were run, and did not follow it.
    for (EntityId Id : Considered.set_bits())
      if (Skipped[Id] && !Entered[Id])
        request(Id);
    runRequested();
    Observed.closeOverFlows(Keys);
  }

  for (FieldKey Key : Keys)
    if (any_of(Code.usersOf(Key), [&](EntityId User) {
          return !Entered[User] && !isRelevant(User);
        }))
      Observed.add(Key, {.MayBeUsedByHost = true});
  Observed.settle();
  FieldSummaries Complete;
  DenseSet<FieldKey> KnownLocally;
  for (const auto &[Where, Held] : Observed.localStores())
    if (Held.Lives != Residence::Unknown && Keys.contains(Where.first)) {
      Complete.addLocally(Where, Held);
      KnownLocally.insert(Where.first);
    }
  for (FieldKey Key : Keys)
    if (Provenance Held = Observed.of(Key); Held.MayBeRegistered ||
                                            Held.Lives != Residence::Unknown ||
                                            Held.Memory != Allocator::Unknown)
      Complete.add(Key, Held);
    else if (KnownLocally.contains(Key))
      Complete.add(Key, Held.uses());
  return Complete;
}

} // namespace xfer::analysis
