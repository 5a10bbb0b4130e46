// Of a pointer with several targets, only what they have in common is said.

#include "checks/analysis/cuda/Buffers.h"

namespace xfer::analysis {

Buffer Buffers::of(ObjectId Id) const {
  const Provenance &From = Known.consult(Id);
  if (Known.isInspected(Id))
    return {.Unknown = {Ignorance::Kind::Inspected}};
  // A flag may be what tells owned memory from borrowed memory.
  if (From.MayBeBorrowed &&
      Calls.guard() == OpaqueGuard{OpaqueGuard::Kind::StoredFlag})
    return {.Unknown = Known.ignoranceOf(Id)};
  Range Registered = Pins.isRegistered(Id);
  Buffer Result{From.Lives, From.Memory, Registered.Low == 1, From.Origin,
                From.Name};
  if (Result.Registered)
    Result.Lives = Residence::Pinned;
  else if (Result.Lives == Residence::Pageable && Registered.High == 1)
    Result.Lives = Residence::Unknown;
  if (Result.Lives == Residence::Unknown)
    Result.Unknown = From.Lives == Residence::Unknown
                         ? Known.ignoranceOf(Id)
                         : Ignorance{Ignorance::Kind::MayBeRegistered};
  return Result;
}

Buffer Buffers::at(const Pointee &Pointer) const {
  std::optional<Buffer> Common;
  for (const Target &T : Pointer.Targets) {
    Buffer One = of(T.Object);
    if (!Common)
      Common = One;
    if (Common->Lives != One.Lives && Common->Lives != Residence::Unknown) {
      Common->Lives = Residence::Unknown;
      Common->Unknown = One.Lives == Residence::Unknown
                            ? One.Unknown
                            : Ignorance{Ignorance::Kind::Varies};
    }
    if (Common->Memory != One.Memory)
      Common->Memory = Allocator::Unknown;
    Common->Registered &= One.Registered;
  }
  if (!Pointer.isKnown())
    return {};
  Common->Device = Gpus.ordinal(Gpus.deviceOf(Pointer));
  return *Common;
}

} // namespace xfer::analysis
