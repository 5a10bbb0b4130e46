// The join of provenances, and its closure over copies from field to field.

#include "checks/analysis/cuda/Provenance.h"

namespace xfer::analysis {

Residence residenceOf(Allocator Memory) {
  switch (Memory) {
  case Allocator::Unknown:
  case Allocator::Handle:
  case Allocator::UnknownPool:
  case Allocator::MemoryPool:
  case Allocator::Stream:
  case Allocator::Event:
    return Residence::Unknown;
  case Allocator::Pinned:
  case Allocator::HostPool:
    return Residence::Pinned;
  case Allocator::Managed:
  case Allocator::ManagedPool:
    return Residence::Managed;
  case Allocator::Device:
  case Allocator::Array:
  case Allocator::MipmappedArray:
  case Allocator::Physical:
  case Allocator::Imported:
  case Allocator::Pool:
    return Residence::Device;
  default:
    return Residence::Pageable;
  }
}

template <typename T> static void keepIfEqual(T &Mine, const T &Theirs) {
  if (Mine != Theirs)
    Mine = T();
}

void Provenance::join(const Provenance &Other) {
  bool Registered = MayBeRegistered || Other.MayBeRegistered;
  bool Unregistered = MayBeUnregistered || Other.MayBeUnregistered;
  bool Public = Published || Other.Published;
  bool Borrowed = MayBeBorrowed || Other.MayBeBorrowed;
  bool Used = MayBeUsedByHost || Other.MayBeUsedByHost;
  if (Exists && Other.Exists && IsRegrown != Other.IsRegrown &&
      Memory != Other.Memory) {
    if (IsRegrown)
      *this = Other;
    MostBytes.reset();
  } else if (!Exists && Other.Exists) {
    *this = Other;
  } else if (Other.Exists) {
    IsRegrown &= Other.IsRegrown;
    keepIfEqual(Lives, Other.Lives);
    keepIfEqual(Memory, Other.Memory);
    keepIfEqual(Device, Other.Device);
    keepIfEqual(Blocking, Other.Blocking);
    keepIfEqual(Gives, Other.Gives);
    if (!Other.Registration)
      Registration = nullptr;
    OnePerDevice |= Other.OnePerDevice;
    SeveralPerDevice |= Other.SeveralPerDevice;
    SoleOrigin &= Other.SoleOrigin && Origin == Other.Origin;
    MostBytes = MostBytes && Other.MostBytes
                    ? std::max(MostBytes, Other.MostBytes)
                    : std::nullopt;
  }
  MayBeRegistered = Registered;
  MayBeUnregistered = Unregistered;
  MayBeUsedByHost = Used;
  Published = Public;
  MayBeBorrowed = Borrowed;
}

Provenance FieldSummaries::of(FieldInFile Where) const {
  Provenance Whole = of(Where.first), Here = Local.lookup(Where);
  if (Whole.Lives != Residence::Unknown || Here.Lives == Residence::Unknown ||
      !Here.Published)
    return Whole;
  // A struct that serves both sides of the bus is passed from file to file.
  if (OnHost.contains(Where.first) && OnDevice.contains(Where.first))
    return Whole;
  Here.join(Whole.uses());
  return Here;
}

void FieldSummaries::settle() {
  for (bool Changed = true; Changed;) {
    Changed = false;
    auto Raise = [&](FieldKey Key, const Provenance &By) {
      Provenance Before = of(Key);
      add(Key, By);
      Changed |= of(Key) != Before;
    };
    for (auto [From, To] : Flows) {
      Raise(To, of(From));
      // What is done through the copy is done to the original.
      Raise(From, of(To).uses());
    }
    for (auto [First, Second] : Aliases) {
      Raise(First, of(Second).uses());
      Raise(Second, of(First).uses());
    }
    if (Changed)
      continue;
    // A field that the program never sets may hold anything.
    for (auto [From, To] : Flows)
      if (!of(From).Exists)
        Raise(From, Provenance::unknown());
  }
}

void FieldSummaries::closeOverFlows(llvm::SetVector<FieldKey> &Keys) const {
  for (bool Changed = true; Changed;) {
    Changed = false;
    for (auto [From, To] :
         llvm::concat<const std::pair<FieldKey, FieldKey>>(Flows, Aliases))
      if (Keys.contains(From) != Keys.contains(To))
        Changed |= Keys.insert(From) || Keys.insert(To);
  }
}

} // namespace xfer::analysis
