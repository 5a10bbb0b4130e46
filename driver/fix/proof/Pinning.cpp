// Proves that a buffer from malloc or new[] may come from cudaMallocHost: all
// its releases are known, no reset takes it away, and each copy is waited for.

#include "driver/fix/proof/InFlight.h"
#include "driver/fix/proof/Obligations.h"

using namespace llvm;

namespace xfer::proof {
namespace {

class PinningProof : ProofJob {
public:
  explicit PinningProof(const ProofJob &Job) : ProofJob(Job), Code(P.Code) {}

  Error run();

private:
  Error findUses();
  void findScope();
  Error checkReleases();
  Error checkThreads();
  Error checkLifetime();

  const Steps &Code;
  HostBuffer Buffer;
  std::vector<StepId> Allocations, Touches, Releases, AsyncCopies;
};

} // namespace

Error PinningProof::findUses() {
  for (ObjectId Id : Buffer.Objects) {
    const Object &Made = P.Memory.Objects[Id];
    if (Made.IsExposed)
      return refuse((Made.ExposedBy == NoStep
                         ? "code that is not in the run"
                         : describeCall(Code, Made.ExposedBy)) +
                    " may keep or release the buffer");
    for (const Touch &Each : P.Uses.touchesOf(Id)) {
      const ir::Instruction &I = Code[Each.Step];
      Touches.push_back(Each.Step);
      if (I.Code == Op::Release)
        Releases.push_back(Each.Step);
      else if (Each.How == Touch::Handles || I.has(ir::Deferred) ||
               P.Memory.Calls[Each.Step] == Callee::Cuda)
        return refuse(describeCall(Code, Each.Step) +
                      " may treat pinned memory differently");
      else if (I.Code == Op::Copy && I.has(ir::Async))
        AsyncCopies.push_back(Each.Step);
    }
  }
  return Error::success();
}

/// Finds whether only the allocating function and its callees hold the buffer.
void PinningProof::findScope() {
  EntityId Function = Code.functionOf(Allocations[0]);
  if (Allocations.size() > 1)
    return;
  ObjectId Id = Buffer.Objects[0];
  if (any_of(P.Memory.results(Function),
             [&](CellId Each) { return P.Memory.Cells[Each].Of == Id; }))
    return;
  std::optional<StepSet> Callers;
  for (CellId Holder : P.Uses.holdersOf(Id)) {
    const Object &Variable = P.Memory.objectOf(Holder);
    if (!Variable.isLocal())
      return;
    if (Variable.Entity == Function)
      continue;
    if (!Callers)
      Callers = P.Order.leadingTo(Allocations);
    if (Callers->meets(Code.body(Variable.Entity)))
      return;
  }
  Buffer.Within = Function;
}

Error PinningProof::checkReleases() {
  if (Releases.empty() && !Buffer.Within && !P.Order.runsOnce(Allocations[0]))
    return refuse("the buffer is kept, and no release of it is seen");
  for (StepId Release : Releases) {
    Place Where = Code.placeOf(Release);
    for (StepId Step : Code.at(Where))
      if (Code[Step].Code == Op::Release &&
          any_of(P.Memory.targets(Step, 0), [&](CellId Target) {
            return !is_contained(Buffer.Objects, P.Memory.Cells[Target].Of);
          }))
        return refuse("the release " + Code.describe(Release) +
                      " may also be given other memory");
    if (!is_contained(Result.Releases, Where))
      Result.Releases.push_back(Where);
  }
  return Error::success();
}

Error PinningProof::checkThreads() {
  if (StepId Aside = P.Order.findAside(Buffer.Uses, Buffer.Within);
      Aside != NoStep)
    return refuse("a thread or a callback may use the buffer at any time, " +
                  Code.describe(Aside));
  // A team that has the buffer before it starts shares it.
  for (StepId Step : P.Order.leadingTo(AsyncCopies, Buffer.Within))
    if (StepId Team = Code.sectionOf(Step);
        Team != NoStep &&
        (!Buffer.Within || Team != Code.sectionOf(Allocations[0])))
      return refuse("several threads copy the buffer, " + Code.describe(Step));
  return Error::success();
}

Error PinningProof::checkLifetime() {
  for (StepId Step : P.Order.leadingTo(Allocations))
    if (Code.owner(Step).is(ir::Symbol::Kind::Initializer))
      return refuse(
          "the buffer is allocated before main, and may outlive CUDA");
  if (!P.Preparations.empty()) {
    DenseSet<StepId> Later = P.Order.after(Allocations);
    for (StepId Step : P.Preparations)
      if (Later.contains(Step))
        return refuse("pinning would start CUDA before " +
                      describeCall(Code, Step));
  }
  for (ArrayRef<StepId> Calls :
       {ArrayRef(Allocations), ArrayRef(Releases), ArrayRef(AsyncCopies)})
    for (StepId Step : Calls)
      if (P.AfterCapture.contains(Step))
        return refuse("a capture may be under way " + Code.describe(Step));
  // cudaFreeHost waits for the device, and a host function may wait for the
  // host.
  for (StepId Step : Releases)
    if (!P.Stallers.empty() && P.AfterSideWork.contains(Step))
      return refuse("a host function may hold up the release " +
                    Code.describe(Step));

  // A reset frees pinned memory, but not memory from malloc.
  auto RefuseReset = [&](StepId Reset) {
    return refuse(describeCall(Code, Reset) +
                  " may reset the device, which would release the buffer while "
                  "it is in use");
  };
  if (P.SuddenReset != NoStep)
    return RefuseReset(P.SuddenReset);
  if (Buffer.Within ? !P.Resets.meets(Code.body(Buffer.Within))
                    : P.Resets.empty())
    return Error::success();
  DenseSet<StepId> Held = P.Order.after(Allocations, Buffer.Within);
  SmallVector<StepId> Resets;
  for (StepId Step : P.Resets)
    if (Held.contains(Step) &&
        (Code[Step].Code != Op::Call || P.Memory.Calls[Step] == Callee::Unseen))
      Resets.push_back(Step);
  auto EndsUse = [&](ArrayRef<StepId> Some) {
    DenseSet<StepId> Later = P.Order.after(Some, Buffer.Within);
    return any_of(Touches, [&](StepId Step) { return Later.contains(Step); });
  };
  if (!EndsUse(Resets))
    return Error::success();
  return RefuseReset(*find_if(Resets, EndsUse));
}

Error PinningProof::run() {
  for (StepId Step : Subjects)
    if (Code[Step].Code == Op::Allocate) {
      Allocations.push_back(Step);
      Buffer.Objects.push_back(P.Memory.objectMadeBy(Step));
    }
  if (Allocations.empty())
    return refuse("only a plain malloc or new[] can be replaced");
  if (Error Doubt = findUses())
    return Doubt;
  findScope();
  Buffer.Uses = P.Order.leadingTo(Touches, Buffer.Within);
  for (auto Check : {&PinningProof::checkReleases, &PinningProof::checkThreads,
                     &PinningProof::checkLifetime})
    if (Error Doubt = (this->*Check)())
      return Doubt;
  for (StepId Copy : AsyncCopies)
    if (Error Doubt = proveAwaited(P, Buffer, Copy))
      return Doubt;
  return Error::success();
}

Error provePinning(const ProofJob &Job) { return PinningProof(Job).run(); }

} // namespace xfer::proof
