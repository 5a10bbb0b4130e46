// xfer-alloc-in-loop: memory that each iteration acquires and releases.

#include "checks/Checks.h"
#include "checks/Roles.h"

using namespace llvm;

namespace xfer {

using namespace analysis;

/// A benchmark's short sweep over sizes, with a timed loop for each. Device
/// memory costs as much as some twenty of the smallest launches, so there is
/// little to gain.
static bool isAmortised(const Churn &C) {
  constexpr uint64_t ShortSweep = 16, ManyLaunches = 100;
  const Loop &Sweep = *C.Repeats.In;
  return residenceOf(C.Memory) == Residence::Device &&
         any_of(C.Outlasts, [&](const Loop *Timed) {
           if (Timed->Iterations.Exactly >= ManyLaunches)
             return Sweep.Geometric || Sweep.Iterations.isAtMost(ShortSweep);
           return Sweep.Geometric && !Timed->Iterations.AtMost;
         });
}

/// An allocator with a switch of its own asks CUDA only while it does not
/// cache.
static bool mayBeCached(const Churn &C) {
  const Site *At = C.At.Where;
  return At && belongsToAllocator(*At->Owner) && testsOwnFlag(*At->Owner);
}

static bool isCostly(const Churn &C, const Settings &Config) {
  return !mayBeCached(C) && !C.Repeats.In->OverDevices &&
         !C.Repeats.isFewerThan(Config.MinAllocIterations) && !isAmortised(C);
}

ChurnsBySite costlyChurns(const Facts &Program, const Settings &Config) {
  ChurnsBySite Costly;
  for (const Churn *C : Program.all(&Records::Churns))
    if (isCostly(*C, Config))
      Costly[C->At.Where].push_back(C);
  return Costly;
}

static const Churn *innermost(ArrayRef<const Churn *> Churns) {
  auto Rank = [](const Churn *C) {
    return std::pair(C->Repeats.In->Depth,
                     C->Bytes.Exactly.value_or(UINT64_MAX));
  };
  return *max_element(Churns, [&](const Churn *A, const Churn *B) {
    return Rank(A) < Rank(B);
  });
}

static StringRef memoryOf(const Churn &C) {
  return memoryWord(
      {.Lives = residenceOf(C.Memory), .Registered = C.IsRegistration});
}

static bool isVector(const Churn &C) {
  return C.At.Name == "thrust::device_vector";
}

static std::string message(const Churn &C) {
  std::string Each = C.Repeats.isOfCallers() ? "each call" : "each iteration";
  if (C.IsRegistration)
    return Each + " registers and unregisters host memory" + ofSize(C.Bytes) +
           ", and pays for locking its pages again";
  if (C.Memory == Allocator::Handle)
    return Each + " calls " + quoted(C.At.Name) +
           " and destroys what it makes, which takes as long as dozens of "
           "launches";
  if (C.IsScratch)
    return Each + " runs " + quoted(C.At.Name) +
           ", which allocates and frees its own scratch memory on the device";
  return Each + " allocates and frees " + memoryOf(C).str() + " memory" +
         ofSize(C.Bytes) +
         (C.Memory == Allocator::Pinned
              ? ", which takes far longer than a transfer from it"
              : ", which is slow and waits for the whole device");
}

static std::string advice(const Churn &C) {
  if (C.Memory == Allocator::Handle)
    return "make it once, and keep it for as long as it is needed";
  if (C.Repeats.isOfCallers() && !C.IsScratch)
    return "keep the buffer from one call to the next, or let the caller pass "
           "it in";
  if (C.IsRegistration)
    return "register the buffer once, before the loop, and reuse it";
  if (C.IsScratch)
    return "give the algorithm a caching allocator, as in "
           "thrust::cuda::par(allocator), or call CUB with scratch that is "
           "allocated before the loop";
  std::string Reuse =
      C.SizeVaries ? "keep one buffer outside the loop and only ever grow it"
                   : "allocate once, before the loop, and reuse the buffer";
  if (C.SizeVaries && C.Memory == Allocator::Device)
    Reuse += ", or use cudaMallocAsync with cudaMemPoolAttrReleaseThreshold "
             "raised (without that it is no faster)";
  return Reuse;
}

/// Out of every loop that repeats it, or the warning would only move. A request
/// keeps a warning apart from its siblings, so none is made that is sure to
/// fail.
static Expected<FixRequest> hoisting(ArrayRef<const Churn *> Churns,
                                     CodeShapes &Shapes) {
  const Loop *Outermost = Churns.front()->Repeats.In;
  for (const Churn *C : Churns) {
    if (C->IsRegistration || C->IsScratch || C->Memory == Allocator::Handle)
      return createStringError("only a plain allocation is moved");
    if (C->Lingers)
      return createStringError("the buffer outlives its iteration");
    if (C->SizeVaries && !isVector(*C))
      return createStringError(
          "the size may change from one iteration to the next");
    if (C->Repeats.In->Depth < Outermost->Depth)
      Outermost = C->Repeats.In;
  }
  const Churn &C = *Churns.front();
  const Site *Owner = statementBeside(C.At.Where, C.Release.Where);
  // A constructor without arguments stands where the destructor does.
  if (Owner->Caller &&
      statementBeside(C.Release.Where, Owner)->Owner != Owner->Owner)
    Owner = Owner->Caller;
  const Site *Statement = statementBeside(Owner, Outermost->Where);
  bool IsCall = Owner == C.At.Where && ir::isCudaApi(C.At.Name);
  if (Statement != Owner && (!IsCall || Statement != Owner->Caller))
    return createStringError("the memory is held too far from the loop");
  if (&Owner->unit() != &Statement->unit() &&
      Owner->place().File == Owner->unit().MainFile)
    return createStringError("the loop is in another source file");
  if (Statement != Owner && Shapes.callsOf(*Owner->Owner) > 1)
    return createStringError(quoted(Owner->function()) + " has other callers");
  if (!IsCall && !isVector(C) && !Outermost->Iterations.Exactly)
    return createStringError(
        "the object would be made where the loop might never get to it");
  return FixRequest{.What = IsCall ? FixRequest::Kind::HoistAllocation
                                   : FixRequest::Kind::HoistObject,
                    .Subject = Owner->place(),
                    .Anchor = Outermost->Where->place(),
                    .Via = Statement == Owner ? Place() : Statement->place(),
                    .Source = Statement->unit().MainFile};
}

/// The statement that holds the memory: the innermost from which both its
/// acquisition and its release are reached.
static const Site *ownerOf(const Churn &C, CodeShapes &Shapes) {
  const Site *Owner = statementBeside(C.At.Where, C.Release.Where);
  const Site *Loop = C.Repeats.In->Where;
  if (C.Lingers) {
    // A wrapper such as `resize` replaces what its caller holds.
    while (Owner->Caller && !isUnder(Loop, Owner->Caller) &&
           (Owner->InMacro || Shapes.isWrapper(*Owner->Owner)))
      Owner = Owner->Caller;
    return Owner;
  }
  // A destructor stands at the declaration of its variable.
  const Site *End = statementBeside(C.Release.Where, Owner);
  return End->Owner == Owner->Owner && End->place() < Owner->place() ? End
                                                                     : Owner;
}

/// Locking pages takes long, and longer the more there are.
static double secondsOf(const Churn &C) {
  constexpr double OnDevice = 100e-6, Locking = 1.5e-3, PerByte = 0.75e-9;
  return C.IsRegistration || C.Memory == Allocator::Pinned
             ? Locking + (PerByte * double(C.Bytes.Exactly.value_or(0)))
             : OnDevice;
}

static Warning &warnOfChurn(const Churn &C, const Site *Owner, const Pace &How,
                            Findings &Out) {
  return Out.warn(C.At, message(C))
      .ownedBy(Owner)
      .size(C.Bytes)
      .memory(memoryOf(C))
      .variant(C.Memory == Allocator::Handle ? "handle" : "")
      .note(C.Release.Where == C.At.Where ? nullptr : C.Release.Where,
            !C.Lingers                ? "it is released here"
            : C.Repeats.isOfCallers() ? "the next call releases it here"
                                      : "the next iteration releases it here")
      .repeats(How)
      .loses(secondsOf(C))
      .advise(advice(C));
}

void checkAllocInLoop(const Facts &Program, const Settings &Config,
                      Findings &Out) {
  Workload &Work = Out.workload();
  ChurnsBySite Costly = costlyChurns(Program, Config);
  for (const auto &[Where, Churns] : Costly) {
    const Churn &C = *innermost(Churns);
    Recurrences Loops{C.Repeats};
    for (const Churn *Other : Churns)
      if (none_of(Loops, [&](const Recurrence &Known) {
            return Known.In->Where == Other->Repeats.In->Where;
          }))
        Loops.push_back(Other->Repeats);
    const Site *Owner = ownerOf(C, Work.shapes());
    Pace How = Work.paceOf(C, Owner, Loops);
    // A function that replaces a buffer on being set up again does as it must.
    if (C.Lingers && !How.InWorkLoop &&
        Owner->Owner != C.Repeats.In->Where->Owner)
      continue;
    warnOfChurn(C, Owner, How, Out)
        .standOn(statementBeside(Where, C.Repeats.In->Where))
        .requestFix(hoisting(Churns, Work.shapes()));
  }
  DenseSet<const Site *> Forbidden;
  for (const ForbiddenCall *F : Program.all(&Records::ForbiddenCalls))
    Forbidden.insert(F->At.Where);
  for (const Churn *C : Program.all(&Records::ChurnsOfCalls)) {
    if (!C->At.Where || mayBeCached(*C) || Costly.contains(C->At.Where) ||
        Forbidden.contains(C->Release.Where))
      continue;
    const Site *Owner = ownerOf(*C, Work.shapes());
    if (std::optional<Pace> How = Work.paceOfEachCall(*C, Owner))
      warnOfChurn(*C, Owner, *How, Out)
          .standOn(statementBeside(C->At.Where, Owner))
          .requestFix(createStringError("its callers are not in the run"));
  }
}

} // namespace xfer
