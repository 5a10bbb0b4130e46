// A context keeps only the buffers that the callee may copy, register, release
// or keep, so that most calls of a function share one.

#include "checks/analysis/cuda/Cuts.h"

using namespace llvm;

namespace xfer::analysis {

std::optional<Provenance> Cuts::bufferAt(Value Pointer, Use Uses) {
  constexpr Use Judged = Use::Transfers | Use::Registers | Use::Releases;
  if (!Pointer->has(IsPointer) || !has(Uses, Judged | Use::Keeps))
    return std::nullopt;
  Pointee At = M.resolve(Pointer);
  Buffer Memory = Described.at(At);
  bool IsObject = is_contained(
      {Allocator::Stack, Allocator::Static, Allocator::New}, Memory.Memory);
  if (Memory.Lives == Residence::Unknown || Memory.Registered ||
      (IsObject && !has(Uses, Use::Transfers)))
    return std::nullopt;
  return Provenance{.Exists = true,
                    .Lives = Memory.Lives,
                    .Memory = Memory.Memory,
                    .Origin = Memory.Origin,
                    .Name = Memory.Name,
                    .MostBytes = Known.amount(M.A.unknown(), At).AtMost,
                    .Device = Memory.Device,
                    .MayBeUsedByHost = true};
}

/// The numbers go along, since one of them may say what kind a buffer is.
Context Cuts::contextOf(const event::Cut &E, const Summary &Callee) {
  Context Given;
  for (auto [Index, Each] : enumerate(E.Arguments))
    Given.push_back({M.path().range(Each).single(),
                     bufferAt(Each, Callee.useOf(Index, Depth::Itself))});
  if (none_of(Given,
              [](const Argument &Each) { return Each.Memory.has_value(); }))
    Given.clear();
  return Given;
}

void Cuts::on(const event::Cut &E) {
  const Summary &Callee = M.summary(E.Callee);
  bool IsRelevant = Callee.may(Effect::Relevant);
  if (!IsRelevant && !Callee.may(Effect::MovesPointers))
    return;
  Cut &Record = Records.add({M.site(E.At), M.Code.identityOf(E.Callee),
                             IsRelevant ? E.Why : CutReason::Irrelevant});
  if (Record.Why == CutReason::Budget || Record.Why == CutReason::EndlessThread)
    Record.Arguments = contextOf(E, Callee);
  if (Record.Why != CutReason::Budget && Record.Why != CutReason::Indirect)
    return;
  Loops.findRecurrences(Record.Loops);
  const auto *Subject =
      find_if(drop_begin(E.Arguments, E.At.has(ir::Writes)),
              [](Value Each) { return Each->has(IsPointer); });
  Record.SameObject = M.OpenLoops.empty() || Subject == E.Arguments.end() ||
                      !mayVary(*Subject, M.OpenLoops.back().Counter);
}

} // namespace xfer::analysis
