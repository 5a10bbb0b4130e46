// In a cycle of calls, a callee counts with what has been found of it so far.

#include "checks/analysis/cuda/Kernels.h"

namespace xfer::analysis {

const KernelEffects &Kernels::effectsOf(EntityId Function) {
  auto [Entry, IsNew] = Known.try_emplace(Function);
  if (!IsNew)
    return Entry->second;
  const Entity &Self = M.body(Function);
  KernelEffects Does{.Spins = Self.Symbol->may(ir::Behavior::SignalsThreads)};
  for (const ir::ParameterUse &Use : Self.Symbol->Uses) {
    if (!Use.Callee) {
      Does.Accesses.insert({Use.Parameter, Use.Flags});
      continue;
    }
    const KernelEffects &Callee = effectsOf(Self.Home->Entities[*Use.Callee]);
    Does.Spins |= Callee.Spins;
    for (auto [Parameter, Flags] : Callee.Accesses)
      if (Parameter == Use.CalleeParameter)
        Does.Accesses.insert({Use.Parameter, Flags | Use.Flags});
  }
  return Entry->second = std::move(Does);
}

} // namespace xfer::analysis
