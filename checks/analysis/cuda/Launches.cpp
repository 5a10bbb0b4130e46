// A pointer that may lead to something unknown leaves no footprint.

#include "checks/analysis/cuda/Launches.h"

using namespace llvm;

namespace xfer::analysis {

event::Launch Launches::begin(const ir::Instruction &I, Value Stream,
                              ArrayRef<Value> Arguments,
                              function_ref<bool(size_t)> IsOnlyRead) {
  event::Launch E{I, Handles.stream(Stream)};
  for (auto [Index, Argument] : enumerate(Arguments)) {
    if (!Argument || !Argument->has(IsPointer))
      continue;
    auto Add = [&](const Target &T, bool OnlyRead) {
      E.Reaches.push_back({T.Object, OnlyRead});
      if (!M.H[T.Object].IsOpaque)
        E.HostMemory.push_back(T);
    };
    for (const Target &T : M.resolve(Argument).Targets) {
      Add(T, IsOnlyRead(Index));
      for (const Target &Further : M.H.beyond(*M.Now, T, nullptr))
        Add(Further, false);
    }
  }
  return E;
}

/// Whether both the host and a device can reach it.
bool Launches::isShared(const Target &T) {
  Residence Lives = Program.SharesMemory ? Described.at({.Targets = {T}}).Lives
                                         : Known[T.Object].Lives;
  return Lives == Residence::Pinned || Lives == Residence::Managed;
}

void Launches::touch(event::Launch &E, Value Pointer, Value Size,
                     uint16_t Flags) {
  if (Pointee Used = M.resolve(Pointer); Used.isKnown())
    for (const Target &T : Used.Targets)
      E.Touches.push_back({T, Size, Flags, isShared(T)});
}

/// A library reads its scalars from the host during the call, and returns a
/// result there only once it is done.
void Launches::addLibraryUses(event::Launch &E, ArrayRef<Value> Arguments) {
  for (auto [Argument, As] :
       zip(Arguments, drop_begin(E.At.Operands, ir::LaunchArguments))) {
    if (!Argument || Argument->number())
      continue;
    Residence Lives = Described.at(M.resolve(Argument)).Lives;
    E.MayBlock |= !As.ReadOnly && Lives != Residence::Device;
    if (Lives == Residence::Device)
      touch(E, Argument, nullptr,
            (As.ReadOnly ? ir::Reads : ir::Writes) |
                (E.At.Flags & ir::Shifted));
  }
}

void Launches::addKernelUse(event::Launch &E, const ir::ParameterUse &Use,
                            ArrayRef<Value> Arguments) {
  Algebra &A = M.A;
  auto Given = [&](uint32_t Index) {
    return Index < Arguments.size() ? Arguments[Index] : nullptr;
  };
  Value Pointer = Given(Use.Parameter),
        Switch = Use.Switch ? Given(*Use.Switch) : A.One;
  if (!Pointer || !Switch || M.path().isFalse(A.truth(Switch)))
    return;
  uint16_t Flags = Use.Flags;
  for (const auto &[Parameters, Factor] : Use.Offset) {
    Value Product = A.number(Factor);
    for (uint32_t Each : Parameters)
      Product =
          Given(Each) && Product ? A.multiply(Product, Given(Each)) : nullptr;
    if (Product && !Product->has(IsPointer))
      Pointer = A.add(Pointer, Product);
    else
      Flags |= ir::Shifted;
  }
  size_t Before = E.Touches.size();
  touch(E, Pointer, nullptr, Flags);
  if (!M.path().isTrue(A.truth(Switch)))
    for (Footprint &New : drop_begin(E.Touches, Before))
      New.At.Guard = A.both(A.truth(Switch), New.At.Guard);
}

event::Launch Launches::of(const ir::Instruction &I, ArrayRef<Value> Operands) {
  ArrayRef<Value> Arguments = Operands.drop_front(ir::LaunchArguments);
  Value Kernel = Operands[ir::LaunchKernel];
  event::Launch E =
      begin(I, Operands[ir::LaunchStream], Arguments, [&](size_t Index) {
        return Kernel ? is_contained(
                            M.body(Kernel->atom()->Id).Symbol->OnlyRead, Index)
                      : I.Operands[ir::LaunchArguments + Index].ReadOnly;
      });
  if (I.has(ir::Writes))
    addLibraryUses(E, Arguments);
  if (!Kernel)
    return E;
  const KernelEffects &Does = Code.effectsOf(Kernel->atom()->Id);
  E.MayAwaitOthers = Does.Spins;
  if (!Does.Spins)
    for (const ir::ParameterUse &Use : Does.Accesses)
      addKernelUse(E, Use, Arguments);
  return E;
}

event::Launch Launches::ofFill(const ir::Instruction &I,
                               ArrayRef<Value> Operands) {
  Value Address = Operands[ir::FillAddress];
  event::Launch E =
      begin(I, Operands[ir::FillStream], Address, [](size_t) { return false; });
  // A fill of pageable memory returns an error, and dereferences nothing.
  touch(E, Address, I.has(ir::Strided) ? nullptr : Operands[ir::FillSize],
        ir::Writes | ir::Maybe);
  E.MayBlock = !I.has(ir::Async) &&
               any_of(E.Touches, std::mem_fn(&Footprint::HostMayTouch));
  return E;
}

} // namespace xfer::analysis
