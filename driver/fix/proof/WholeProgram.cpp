// Everything here is worked out once, so that no proof pays for the size of the
// program.

#include "driver/fix/proof/WholeProgram.h"
#include "checks/analysis/ir/ApiTable.h"

using namespace llvm;

namespace xfer::proof {

static bool isZero(const ir::Operand &O) {
  return O.isConstant() && O.Value == 0;
}

std::string describeCall(const Steps &Code, StepId Step) {
  StringRef Name = Code.nameOf(Step);
  return (Name.empty() || Name.starts_with("<")
              ? "the call "
              : "the call of '" + Name.str() + "' ") +
         Code.describe(Step);
}

std::optional<size_t> WholeProgram::streamOf(StepId Step) const {
  switch (Code[Step].Code) {
  case Op::Copy:
    return ir::CopyStream;
  case Op::Fill:
    return ir::FillStream;
  case Op::Launch:
  case Op::BeginCallback:
    return 0;
  default:
    return std::nullopt;
  }
}

bool WholeProgram::isLegacy(StepId Step, size_t Operand) const {
  return !HasPerThreadStream && isZero(Code.operand(Step, Operand));
}

bool WholeProgram::isBlocking(StepId Step, size_t Operand) const {
  return !HasPerThreadStream &&
         all_of(Memory.targets(Step, Operand), [&](CellId Stream) {
           const Object &Made = Memory.objectOf(Stream);
           return Made.Memory == Allocator::Stream &&
                  !analysis::mayMakeNonBlockingStream(Code[Made.Made]);
         });
}

bool WholeProgram::isBlockingDownload(StepId Step) const {
  const ir::Instruction &I = Code[Step];
  ir::Operand Way = Code.operand(Step, ir::CopyWay);
  return I.Code == Op::Copy && !I.has(ir::Async) && !I.has(ir::Deferred) &&
         Way.isConstant() && Way.Value == int64_t(Direction::DeviceToHost);
}

bool WholeProgram::touchesSharedMemory(StepId Step) const {
  const ir::Instruction &I = Code[Step];
  // Tables of pointers and of streams are the host's own.
  if (I.Code == Op::Load && I.has(ir::Pointer))
    return false;
  return !streamOf(Step) &&
         any_of(Uses.touchesBy(Step), [&](const Touch &Each) {
           return Each.How != Touch::Handles &&
                  any_of(Memory.targets(Step, Each.Operand),
                         [&](CellId Target) {
                           return IsShared[Memory.Cells[Target].Of];
                         });
         });
}

bool WholeProgram::isEvent(StepId Step) const {
  const ir::Instruction &I = Code[Step];
  return (I.Code >= Op::Copy && I.Code <= Op::SetDevice) ||
         I.Code == Op::Barrier || I.Marks == ir::Mark::ReadsClock ||
         Memory.Calls[Step] >= Callee::Cuda || touchesSharedMemory(Step);
}

StepSet WholeProgram::leadingTo(function_ref<bool(StepId)> Test) const {
  return Order.leadingTo(to_vector(make_filter_range(Code.all(), Test)));
}

WholeProgram::WholeProgram(const Steps &Code, bool IsPartial)
    : Code(Code), Memory(Code, IsPartial), Order(Code, Memory),
      Uses(Code, Memory, Order), IsShared(Memory.Objects.size()) {
  for (const analysis::LinkedModule &Each : Code.Linked.Modules)
    HasPerThreadStream |= Each.Code->PerThreadStream;
  for (auto [Id, Each] : enumerate(Memory.Objects))
    if (is_contained({Allocator::Pinned, Allocator::Managed,
                      Allocator::HostPool, Allocator::ManagedPool,
                      Allocator::UnknownPool},
                     Each.Memory) ||
        any_of(Uses.touchesOf(Id), [&](const Touch &Use) {
          return Code[Use.Step].Code == Op::Register;
        })) {
      IsShared.set(Id);
      if (Each.IsExposed)
        IsShared.set(Outside);
    }
  if (Memory.IsOpen)
    IsShared.set(Outside);

  std::vector<StepId> SideWork, DeviceUses, Choices, CaptureStarts;
  for (StepId Step : Code.all()) {
    const ir::Instruction &I = Code[Step];
    if (I.Code == Op::Allocate && I.Memory == Allocator::Stream)
      Streams.push_back(Step);
    if ((I.Code == Op::Allocate && I.Memory == Allocator::Stream) ||
        streamOf(Step))
      DeviceUses.push_back(Step);
    if (I.Code == Op::SetDevice)
      Choices.push_back(Step);
    if (is_contained({"fork", "putenv", "setenv", "cudaSetDeviceFlags"},
                     Code.nameOf(Step)))
      Preparations.push_back(Step);
    if (I.Code == Op::BeginCapture)
      CaptureStarts.push_back(Step);
    if ((is_contained({Op::Launch, Op::BeginCallback, Op::Await}, I.Code) &&
         !isLegacy(Step, 0)) ||
        Memory.Calls[Step] == Callee::Unseen)
      SideWork.push_back(Step);
    HasThreads |= I.Code == Op::BeginThread ||
                  (I.Code == Op::Call && Code.nameOf(Step) == "pthread_create");
    HasNonBlockingStream |= analysis::mayMakeNonBlockingStream(I);
    CallsForeignCode |= Memory.Calls[Step] >= Callee::Foreign;
  }

  AfterSideWork = Order.after(SideWork);
  AfterCapture = Order.after(CaptureStarts);
  if (!all_of(Choices,
              [&](StepId Step) { return isZero(Code.operand(Step, 0)); })) {
    DenseSet<StepId> InUse = Order.after(DeviceUses);
    SwitchesDevices = HasThreads || any_of(Choices, [&](StepId Step) {
                        return InUse.contains(Step);
                      });
  }

  Resets = leadingTo([&](StepId Step) {
    return (Memory.Calls[Step] == Callee::Unseen ||
            (Code[Step].Code == Op::Unregister && !Code.operand(Step, 0))) &&
           !Code.leadsToStop(Step);
  });
  DeviceChanges = Order.leadingTo(Choices);
  Captures = Order.leadingTo(CaptureStarts);
  Stallers = leadingTo([&](StepId Step) {
    ir::Operand Kernel = Code.operand(Step, ir::LaunchKernel);
    return Code[Step].Code == Op::BeginCallback ||
           (Code[Step].Code == Op::Launch &&
            Kernel.Is == ir::Operand::Kind::Symbol &&
            Code.Linked.Entities[Code.owner(Step).resolve(Kernel)].Symbol->may(
                ir::Behavior::SignalsThreads));
  });
  Barriers =
      leadingTo([&](StepId Step) { return Code[Step].Code == Op::Barrier; });
  Throws = leadingTo([&](StepId Step) {
    return Code[Step].Code == Op::Stop ||
           Memory.Calls[Step] >= Callee::Foreign ||
           (Memory.Calls[Step] == Callee::Standard &&
            Code.nameOf(Step).contains("::"));
  });
  Work = leadingTo([&](StepId Step) {
    return (streamOf(Step) || Code[Step].has(ir::Async) ||
            Code[Step].Code == Op::Await ||
            (Memory.Calls[Step] >= Callee::Cuda &&
             !ir::isCudaApi(Code.nameOf(Step)))) &&
           !Code.leadsToStop(Step);
  });
  Events = leadingTo([&](StepId Step) { return isEvent(Step); });
  SuddenReset = Order.findAside(Resets);
  // Each thread has a current device of its own.
  for (StepId Step : DeviceChanges)
    if (Memory.IsCallback[Code.functionOf(Step)])
      SuddenChange = Step;
}

} // namespace xfer::proof
