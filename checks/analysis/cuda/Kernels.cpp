// In a cycle of calls, a callee counts with what has been found of it so far.

#include "checks/analysis/cuda/Kernels.h"

namespace xfer::analysis {

const KernelEffects &Kernels::effectsOf(EntityId Function) {
  auto [Entry, IsNew] = Known.try_emplace(Function);
  if (!IsNew)
    return Entry->second;
  const Entity &Self = M.body(Function);
  KernelEffects Does{.Spins = Self.Symbol->may(ir::Behavior::SignalsThreads)};
  auto Add = [&](const ir::ParameterUse &New) {
    if (!llvm::is_contained(Does.Accesses, New))
      Does.Accesses.push_back(New);
  };
  for (const ir::ParameterUse &Use : Self.Symbol->Uses) {
    if (!Use.Callee) {
      Add(Use);
      continue;
    }
    const KernelEffects &Callee = effectsOf(Self.Home->Entities[*Use.Callee]);
    Does.Spins |= Callee.Spins;
    // The numbers that are passed on are not followed.
    for (const ir::ParameterUse &Inner : Callee.Accesses)
      if (Inner.Parameter == Use.CalleeParameter && !Inner.Switch)
        Add({.Parameter = Use.Parameter,
             .Flags = uint16_t(Inner.Flags | Use.Flags |
                               (Inner.Offset.empty() ? 0 : ir::Shifted)),
             .Offset = Use.Offset,
             .Switch = Use.Switch});
  }
  return Entry->second = std::move(Does);
}

} // namespace xfer::analysis
