// What a call may do, as far as that is known without following it.

#include "checks/analysis/link/Effects.h"

namespace xfer::analysis {

using SymbolKind = ir::Symbol::Kind;

Effects effectsOf(const Entity *Callee, ir::Behavior May) {
  using enum ir::Behavior;
  bool HasBody = Callee && Callee->Body;
  bool IsGpuLibrary = Callee && Callee->is(SymbolKind::GpuLibraryFunction);
  bool IsUnseen = !Callee || (!HasBody && Callee->is(SymbolKind::Function));
  auto Has = [&](ir::Behavior Bit) { return any(May & Bit); };
  bool MayUseCuda = IsUnseen || (HasBody ? Callee->IsRelevant : Has(Waits));
  return {.IsUnseen = IsUnseen,
          .Keeps = !HasBody || Callee->MovesPointers,
          .StoresPointers =
              IsUnseen || (HasBody ? Callee->MovesPointers : Has(Reorders)),
          .Inserts = Has(Inserts),
          .LooksUp = Has(LooksUp),
          .StartsThread = Has(StartsThread),
          .SignalsThreads = !HasBody && !IsUnseen && Has(SignalsThreads),
          .Registers = Has(InspectsPointer) ||
                       (HasBody ? Callee->Registers : Has(Registers)),
          .Inspects = Has(InspectsPointer),
          .Waits = MayUseCuda || IsGpuLibrary,
          .ChangesDevice = MayUseCuda && (HasBody || Has(ChangesDevice)),
          .EnablesPeers = IsUnseen && Has(EnablesPeer),
          .Launches = IsGpuLibrary || (HasBody && MayUseCuda)};
}

} // namespace xfer::analysis
