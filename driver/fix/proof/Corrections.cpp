// The proofs for the fixes that change one call: its kind, its function, its
// stream, or its place in a block.

#include "checks/analysis/ir/ApiTable.h"
#include "driver/fix/proof/Obligations.h"
#include "driver/fix/proof/Terms.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace xfer::proof {

/// Refuses unless all that \p Operand may point to \p Fits.
static Error checkTargets(const WholeProgram &P, StepId Step, size_t Operand,
                          function_ref<bool(CellId)> Fits) {
  for (CellId Target : P.Memory.targets(Step, Operand)) {
    if (Target == Outside)
      return refuse(
          "the call may also be given memory from code that is not in the run");
    if (Fits(Target))
      continue;
    StepId Made = P.Memory.objectOf(Target).Made;
    return refuse("the call may also be given " +
                  (Made == NoStep ? "a variable"
                                  : "the memory that is allocated " +
                                        P.Code.describe(Made)));
  }
  return Error::success();
}

Error proveRelease(const ProofJob &Job) {
  const WholeProgram &P = Job.P;
  ArrayRef<StepId> Origins = P.Code.at(Job.Request.Anchor);
  auto Fits = [&](CellId Target) {
    const Object &Freed = P.Memory.objectOf(Target);
    if (Freed.Made == NoStep ||
        any_of(P.Uses.touchesOf(P.Memory.Cells[Target].Of),
               [&](const Touch &Each) {
                 return P.Code[Each.Step].Code == Op::Register;
               }))
      return false;
    // `delete` must also have the type that was allocated.
    const ir::Api *Maker = ir::findApi(P.Code.nameOf(Freed.Made));
    return is_contained(Origins, Freed.Made) ||
           (Maker && Maker->ReleasedBy == Job.Request.Replacement);
  };
  for (StepId Step : Job.Subjects) {
    if (P.Code[Step].Code != Op::Release)
      continue;
    if (Error Doubt = checkTargets(P, Step, 0, Fits))
      return Doubt;
    if (!ir::isCudaApi(Job.Request.Replacement))
      continue;
    // The release that failed or did nothing will wait for the device.
    if (P.AfterCapture.contains(Step) ||
        (!P.Stallers.empty() && P.AfterSideWork.contains(Step)))
      return refuse("the right release waits for the device, which a capture "
                    "or a host function may not allow there");
  }
  return Error::success();
}

Error proveCopyKind(const ProofJob &Job) {
  const WholeProgram &P = Job.P;
  StringRef Right = Job.Request.Replacement;
  for (StepId Step : Job.Subjects) {
    if (P.Code[Step].Code != Op::Copy)
      continue;
    // The low bit of a kind says that the destination is on the device, and the
    // next that the source is.
    ir::Operand Stated = P.Code.operand(Step, ir::CopyWay);
    for (auto [Side, OnDevice] :
         {std::pair(ir::CopyTo, Right.ends_with("ToDevice")),
          {ir::CopyFrom, Right.contains("DeviceTo")}}) {
      if (Stated.isConstant() && (Stated.Value >> Side & 1) == OnDevice)
        continue;
      if (Error Doubt = checkTargets(P, Step, Side, [&](CellId Target) {
            Allocator Memory = P.Memory.objectOf(Target).Memory;
            return Memory == Allocator::Pinned ||
                   Memory == Allocator::Managed ||
                   isPlainHostMemory(Memory) != OnDevice;
          }))
        return Doubt;
    }
  }
  return Error::success();
}

/// A blocking copy is on the default stream, which waits for all blocking
/// streams and for no others.
Error proveBlockingCopy(const ProofJob &Job) {
  const WholeProgram &P = Job.P;
  for (StepId Step : Job.Subjects) {
    if (P.Code[Step].Code != Op::Copy)
      continue;
    if (P.AfterCapture.contains(Step))
      return refuse("the copy may be captured into a graph");
    if (ir::Operand Stream = P.Code.operand(Step, ir::CopyStream);
        Stream.isConstant() && Stream.Value == 0)
      continue;
    if (P.HasPerThreadStream)
      return refuse("a per-thread default stream keeps no order with others");
    if (!P.isBlocking(Step, ir::CopyStream) ||
        P.Memory.targets(Step, ir::CopyStream).empty())
      return refuse(
          "the stream is not known to keep in step with the default stream");
    // A blocking upload returns once its bytes are staged, and the wait that
    // follows is for another stream.
    if (P.HasNonBlockingStream)
      return refuse("work on a non-blocking stream could overtake the copy");
    if (P.SwitchesDevices)
      return refuse("the stream may belong to another device");
    bool IsOnlyStream = P.Streams.size() == 1 &&
                        P.Order.runsOnce(P.Streams[0]) && !P.CallsForeignCode;
    if (P.Memory.IsOpen || P.HasThreads ||
        (P.AfterSideWork.contains(Step) && !IsOnlyStream))
      return refuse(
          Twine("a blocking copy would also wait for work on other streams") +
          (P.Memory.IsOpen ? ", which code that is not in the run may queue"
                           : ""));
  }
  return Error::success();
}

/// Proves that \p Moved loses no order by going to the stream that \p Given
/// names.
static Error checkOrderKept(const WholeProgram &P, StepId Moved, StepId Given) {
  const Steps &Code = P.Code;
  Terms Values(P);
  Term Own = Values.of(Given, 0, nullptr);
  Span Body = Code.body(Code.functionOf(Moved));
  for (StepId Step : seq(Body.Begin, Body.End)) {
    bool IsWait = Code[Step].Code == Op::Wait && Code.operand(Step, 0);
    std::optional<size_t> Stream = IsWait ? 0 : P.streamOf(Step);
    if (Step != Moved && (IsWait || P.Work.contains(Step)) &&
        (!Stream || Values.of(Step, *Stream, nullptr) != Own))
      return refuse(describeCall(Code, Step) +
                    " may rely on it being on the default stream");
  }
  // The default stream is also a barrier between all blocking streams.
  auto Streams = P.Memory.targets(Given, 0);
  bool IsBlocking = P.isBlocking(Given, 0);
  for (StepId Made : P.Streams)
    if (ir::Operand Flags = Code.operand(Made, ir::AllocateFlags);
        !(Flags.isConstant() && Flags.Value) &&
        (P.Streams.size() > 1 || !P.Order.runsOnce(Made)))
      return refuse(
          "other streams may rely on the default stream to order them");
  for (const Touch &Use : P.Uses.touchesBy(Moved))
    for (CellId Target : P.Memory.targets(Moved, Use.Operand))
      for (const Touch &Other : P.Uses.touchesOf(P.Memory.Cells[Target].Of))
        if (std::optional<size_t> Stream = P.streamOf(Other.Step);
            Stream && !Body.contains(Other.Step) && !IsBlocking &&
            P.Memory.targets(Other.Step, *Stream) != Streams)
          return refuse(describeCall(Code, Other.Step) +
                        " uses the same memory on another stream");
  return Error::success();
}

/// The mark of the stream that the function of \p Step is given.
static Expected<StepId> givenStreamAt(const Steps &Code, StepId Step) {
  for (StepId Each : seq(Code.body(Code.functionOf(Step)).Begin, Step))
    if (Code[Each].Marks == ir::Mark::GivenStream)
      return Each;
  return refuse("the stream is given to another function");
}

Error proveStreamChange(const ProofJob &Job) {
  const Steps &Code = Job.P.Code;
  for (StepId Step : Job.Subjects) {
    if (!Job.P.streamOf(Step))
      return refuse("the work is queued by a callee");
    if (Code[Step].Code == Op::Copy && !Code[Step].has(ir::Async))
      return refuse("the host may rely on the copy to block");
    Expected<StepId> Given = givenStreamAt(Code, Step);
    if (!Given)
      return Given.takeError();
    if (Error Doubt = checkOrderKept(Job.P, Step, *Given))
      return Doubt;
  }
  return Error::success();
}

/// Whether nothing could tell if \p Work, which is on another stream, is over.
static bool needsNoWait(const WholeProgram &P, StepId Work, size_t Stream) {
  const ir::Instruction &I = P.Code[Work];
  return P.isLegacy(Work, Stream) && !P.HasNonBlockingStream &&
         (P.isBlockingDownload(Work) ||
          (I.Code == Op::Copy && !I.has(ir::Async) &&
           P.Code.operand(Work, ir::CopyWay).isConstant() &&
           P.Code.operand(Work, ir::CopyWay).Value ==
               int64_t(Direction::HostToDevice)));
}

/// Any caller may rely on the wait, so all the program's work must be on the
/// one stream.
Error proveStreamWait(const ProofJob &Job) {
  const WholeProgram &P = Job.P;
  if (P.Memory.IsOpen || P.CallsForeignCode)
    return refuse("code that is not in the run may rely on the wait");
  if (P.Streams.size() != 1 || !P.Order.runsOnce(P.Streams[0]) ||
      P.SwitchesDevices || !P.Captures.empty())
    return refuse("work on other streams may rely on the wait");
  for (StepId Step : Job.Subjects) {
    Expected<StepId> Given = givenStreamAt(P.Code, Step);
    if (!Given)
      return Given.takeError();
    auto Own = P.Memory.targets(*Given, 0);
    for (StepId Work : P.Work) {
      std::optional<size_t> Stream = P.streamOf(Work);
      if (!Stream || needsNoWait(P, Work, *Stream))
        continue;
      // A handle of the same origin may also be null, unless it is the given.
      bool IsGiven = P.Code.functionOf(Work) == P.Code.functionOf(Step) &&
                     Terms(P).of(Work, *Stream, nullptr) ==
                         Terms(P).of(*Given, 0, nullptr);
      if (!IsGiven || Own.size() != 1)
        return refuse(describeCall(P.Code, Work) + " may rely on the wait");
    }
  }
  return Error::success();
}

/// One copy may take the rows in any order.
Error proveRowsApart(const ProofJob &Job) {
  const WholeProgram &P = Job.P;
  for (StepId Step : Job.Subjects) {
    ir::Operand Way = P.Code.operand(Step, ir::CopyWay);
    if (P.Code[Step].Code != Op::Copy ||
        (Way.isConstant() && (Way.Value == int64_t(Direction::HostToDevice) ||
                              Way.Value == int64_t(Direction::DeviceToHost))))
      continue;
    for (CellId To : P.Memory.targets(Step, ir::CopyTo))
      for (CellId From : P.Memory.targets(Step, ir::CopyFrom))
        if (To == Outside || From == Outside ||
            P.Memory.Cells[To].Of == P.Memory.Cells[From].Of)
          return refuse("the source and the destination may overlap");
  }
  return Error::success();
}

/// The rewrite sees to the statements that the registration passes.
Error proveLateRegistration(const ProofJob &Job) {
  const WholeProgram &P = Job.P;
  for (StepId Step : Job.Subjects) {
    if (P.Code[Step].Code != Op::Register)
      continue;
    for (CellId Target : P.Memory.targets(Step, 0)) {
      SmallVector<StepId> Needs;
      for (const Touch &Each : P.Uses.touchesOf(P.Memory.Cells[Target].Of))
        if (P.Code[Each.Step].Code != Op::Register &&
            P.Code[Each.Step].Code != Op::Release &&
            (P.streamOf(Each.Step) || Each.How == Touch::Handles))
          Needs.push_back(Each.Step);
      const Object &Buffer = P.Memory.objectOf(Target);
      EntityId Within =
          Buffer.Made == NoStep ? 0 : P.Code.functionOf(Buffer.Made);
      if (StepId Aside =
              P.Order.findAside(P.Order.leadingTo(Needs, Within), Within);
          Aside != NoStep)
        return refuse("a thread or a callback may need the registration, " +
                      P.Code.describe(Aside));
    }
  }
  return Error::success();
}

} // namespace xfer::proof
