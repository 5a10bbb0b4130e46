// Goes outwards from a call, to the first loop that is work or that excuses it,
// and with neither on to the entry points.

#include "checks/Workload.h"
#include "checks/Roles.h"
#include "checks/Wording.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace xfer {

using namespace analysis;

/// What a loop counts for in a rank, if its trip count is not known.
constexpr uint64_t UsualIterations = 100;
constexpr const char *Amortised =
    "it is paid once for a whole loop of launches";
constexpr const char *InChunks =
    "it is paid once for each chunk that a GPU is given";

Workload::Workload(const Facts &Program, const Settings &Config)
    : Config(Config), Shapes(Program),
      OnEachCall(from_range, Program.OnEachCall) {
  for (auto [Callee, Call] : Program.Approaches)
    Approaches[Callee].push_back(Call);
}

static std::string nameOf(const Entity &Function) {
  return quoted(Function.name());
}

static Pace unseenLoop(std::string Reason) {
  return {.InWorkLoop = true,
          .Reason = std::move(Reason),
          .Times = UsualIterations};
}

/// Of the functions that lead to \p At, the nearest that is listed decides.
std::optional<Pace> Workload::configured(const Site *At) const {
  for (; At; At = At->Caller) {
    if (isListed(*At, Config.Cold, Config.Directory))
      return Pace{.Reason = "the config calls " + nameOf(*At->Owner) + " cold"};
    if (isListed(*At, Config.Hot, Config.Directory))
      return unseenLoop("the config calls " + nameOf(*At->Owner) + " hot");
  }
  return std::nullopt;
}

/// Why the calls from the loop \p In down to \p At are no part of its work.
std::string Workload::excuseBelow(const Site *At, const Loop &In) {
  for (; At && At->Owner != In.Where->Owner; At = At->Caller) {
    if (Shapes.habitsOf(*At->Owner).UsesFile)
      return "each call of " + nameOf(*At->Owner) + " reads or writes a file";
    if (isOccasional(*At->Owner))
      return nameOf(*At->Owner) + " is named like set-up or output";
  }
  return "";
}

std::string Workload::excuseOf(const Loop &In) {
  if (isUnitTest(*In.Where))
    return "the loop is in a unit test";
  std::optional<LoopShape> Shape = Shapes.shapeOf(In);
  if (Shape && Shape->Iteration.UsesFile)
    return "each iteration reads or writes a file";
  if (Shape && Shape->isStepsOfLaunches())
    return "";
  if (In.Builds)
    return "the loop is set-up, whose iterations build what lasts";
  if (isSetUp(*In.Where->Owner))
    return "the loop is in " + nameOf(*In.Where->Owner) +
           ", which is named like set-up or output";
  return "";
}

/// For a function that code outside the run may call.
std::optional<Pace> Workload::paceOfEntry(const Entity &Function) {
  std::string Is;
  if (any_of(make_pointee_range(Shapes.callersOf(Function)), bindsFunctions))
    Is = " is bound to Python";
  else if (isHook(Function))
    Is = " is a framework's hook";
  else if (isGivenStream(Function) && Function.Symbol->LinkName)
    Is = " is given a stream";
  else
    return std::nullopt;
  return unseenLoop(nameOf(Function) + Is +
                    ", so it is taken to run for each step");
}

/// Searches the callers of \p At, across the calls that were cut. A function
/// that would be a hot entry point but for its callers gives a pace too, so
/// that more files never take a warning away.
std::optional<Pace> Workload::paceOfEntry(const Site *At) {
  std::optional<Pace> Weaker;
  SetVector<const Site *> Pending;
  Pending.insert(At);
  for (size_t Index = 0; Index < Pending.size(); ++Index) {
    if (std::optional<Pace> Listed = configured(Pending[Index])) {
      if (Listed->InWorkLoop)
        return Listed;
      continue;
    }
    std::optional<Pace> Called;
    const Site *Step = Pending[Index];
    for (; !isOccasional(*Step->Owner) && !isUnitTest(*Step) && Step->Caller;
         Step = Step->Caller)
      if (Step->Owner->Symbol->LinkName && !isSetUp(*Step->Owner) &&
          paceOfEntry(*Step->Owner))
        Called = {.Reason = "no caller of " + nameOf(*Step->Owner) +
                            " is seen to repeat it"};
    const Entity &Outermost = *Step->Owner;
    if (isSetUp(Outermost) || isUnitTest(*Step) || Outermost.name() == "main")
      continue;
    if (std::optional<Pace> Hot = paceOfEntry(Outermost);
        Hot && !Outermost.Called)
      return Hot;
    if (!Weaker)
      Weaker = Called;
    Pending.insert_range(Approaches.lookup(&Outermost));
  }
  return Weaker;
}

static double tripCount(const Recurrence &Repeat) {
  const Amount &Count = Repeat.In->Iterations;
  uint64_t Likely = Count.Exactly.value_or(
      std::min(Count.AtMost.value_or(UsualIterations), UsualIterations));
  return double(std::min(Likely, Repeat.AtMostHere.value_or(Likely)));
}

Pace Workload::judge(const Site *At, ArrayRef<Recurrence> Loops,
                     bool OnEachCall,
                     function_ref<const char *(const Loop *)> WhyAmortised) {
  const Recurrence *Deciding = find_if(Loops, [](const Recurrence &Repeat) {
    return Repeat.isSubstantial() && !Repeat.Periodic;
  });
  Pace Result;
  if (std::optional<Pace> Listed = configured(At)) {
    Result = *Listed;
  } else if (Deciding != Loops.end()) {
    Result.Reason = excuseBelow(At, *Deciding->In);
    if (Result.Reason.empty())
      Result.Reason = excuseOf(*Deciding->In);
    if (Result.Reason.empty())
      Result.Reason = WhyAmortised(Deciding->In);
    Result.InWorkLoop = Result.Reason.empty();
    if (Result.InWorkLoop)
      Result.Reason = "a work loop repeats it";
  } else if (any_of(Loops, std::mem_fn(&Recurrence::Periodic))) {
    Result.Reason = "only some iterations pay for it";
  } else if (std::optional<Pace> Entry =
                 OnEachCall ? paceOfEntry(At) : std::nullopt) {
    Result = *Entry;
  }
  for (const Recurrence &Repeat : Loops)
    Result.Times *= tripCount(Repeat);
  if (!Loops.empty())
    Result.In = Deciding == Loops.end() ? Loops.front() : *Deciding;
  return Result;
}

Pace Workload::paceOf(const Site *At, ArrayRef<Recurrence> Loops) {
  return judge(At, Loops, OnEachCall.contains(At),
               [](const Loop *) { return ""; });
}

/// Whether a work loop of launches runs while the memory is held.
bool Workload::servesWorkLoop(const Churn &Record, const Site *Owner) {
  if (Record.IsScratch)
    return false;
  if (any_of(Record.Outlasts, [&](const Loop *Inner) {
        std::optional<LoopShape> Shape = Shapes.shapeOf(*Inner);
        // A loop over items may launch once for a whole run of them.
        return Shape &&
               (Shape->Advances == Progress::Steps ||
                (Shape->Advances == Progress::Items &&
                 Shape->Iteration.Launches)) &&
               !Inner->Iterations.isBelow(FewestSteps) && !Inner->OverDevices;
      }))
    return true;
  // A destructor stands at its declaration, and runs at the end of the scope.
  unsigned Last = statementBeside(Record.Release.Where, Owner)->place().Line;
  if (const Site *Loop = Record.Repeats.In->Where; Last <= Owner->place().Line)
    Last =
        Loop && Loop->Owner == Owner->Owner ? Loop->place().EndLine : UINT_MAX;
  return Shapes.mayRunSteps(*Owner, Last);
}

Pace Workload::paceOf(const Churn &Innermost, const Site *Owner,
                      ArrayRef<Recurrence> Loops) {
  return judge(Owner, Loops, /*OnEachCall=*/false, [&](const Loop *In) {
    std::optional<LoopShape> Shape = Shapes.shapeOf(*In);
    if (Shape && Shape->dealsChunksToDevices())
      return InChunks;
    // Beside a loop of steps, an inner one is as likely a short part of each
    // step.
    bool HoldsSteps = Shape && Shape->Advances != Progress::Steps &&
                      Shape->Iteration.RunsSteps;
    return HoldsSteps || servesWorkLoop(Innermost, Owner) ? Amortised : "";
  });
}

std::optional<Pace> Workload::paceOfEachCall(const Churn &Record,
                                             const Site *Owner) {
  const Entity &Function = *Owner->Owner;
  std::optional<Pace> Entry = paceOfEntry(Owner);
  // A stream is no sign of a pipeline in a function that drains it.
  if (!Entry || (isGivenStream(Function) && !isHook(Function) &&
                 waitsItself(Function) && !configured(Owner)))
    return std::nullopt;
  if (!servesWorkLoop(Record, Owner))
    return Entry;
  // A function that runs the steps itself is not called for each, unless a
  // framework does that.
  if (!isHook(Function))
    return std::nullopt;
  return Entry->InWorkLoop && !configured(Owner) ? Pace{.Reason = Amortised}
                                                 : Entry;
}

} // namespace xfer
