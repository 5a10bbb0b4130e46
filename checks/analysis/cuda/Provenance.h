// Where the object is unknown, a pointer field is taken to hold what all the
// stores to that field in the program agree on, or else those in the file that
// reads it. So other code, which uses the struct in another way, hides nothing.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_PROVENANCE_H
#define XFER_CHECKS_ANALYSIS_CUDA_PROVENANCE_H

#include "checks/analysis/cuda/Facts.h"
#include "checks/analysis/link/FieldKey.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace xfer::analysis {

/// What is known of a buffer wherever it is met. It is a lattice: `join` keeps
/// what two agree on.
struct Provenance {
  /// False at the bottom of the lattice, where nothing was stored.
  bool Exists = false;
  Residence Lives = Residence::Unknown;
  Allocator Memory = Allocator::Unknown;
  const Site *Origin = nullptr;
  std::string_view Name;
  /// Every one comes from `Origin`.
  bool SoleOrigin = false;
  std::optional<uint64_t> MostBytes;
  std::optional<int> Device;
  /// For a stream: it waits for the legacy default stream.
  std::optional<bool> Blocking;
  /// For a pool: the memory that it gives.
  Allocator Gives = Allocator::Unknown;
  /// Where it is registered, if every one still is when it is stored.
  const Site *Registration = nullptr;
  /// Some come from a loop over devices; some from another loop.
  bool OnePerDevice = false, SeveralPerDevice = false;
  /// Somewhere, some code registers it; unregisters it; reads, writes or keeps
  /// it.
  bool MayBeRegistered = false, MayBeUnregistered = false,
       MayBeUsedByHost = false;

  /// Some store went further than a local variable of the function that made
  /// it. Such a variable alone says nothing of the objects that come from
  /// elsewhere.
  bool Published = false;
  /// A caller outside the run may also lend it memory of its own.
  bool MayBeBorrowed = false;
  /// It is what `realloc` makes of the field's own buffer, so the other stores
  /// tell what the field is meant to hold.
  bool IsRegrown = false;

  static Provenance unknown() { return {.Exists = true}; }
  void join(const Provenance &Other);
  /// What is done to it, without what it is.
  Provenance uses() const {
    return {.MayBeRegistered = MayBeRegistered,
            .MayBeUnregistered = MayBeUnregistered,
            .MayBeUsedByHost = MayBeUsedByHost};
  }

  friend bool operator==(const Provenance &, const Provenance &) = default;
};

/// A field, as the functions of one `Entity::File` use it.
using FieldInFile = std::pair<FieldKey, uint64_t>;

class FieldSummaries {
public:
  using Link = std::pair<FieldKey, FieldKey>;

  void add(FieldKey Key, const Provenance &Seen) { Known[Key].join(Seen); }
  void addStore(FieldInFile Where, const Provenance &Seen) {
    add(Where.first, Seen);
    addLocally(Where, Seen);
  }
  void addLocally(FieldInFile Where, const Provenance &Seen) {
    Local[Where].join(Seen);
    if (Seen.Lives == Residence::Device)
      OnDevice.insert(Where.first);
    else if (Seen.Lives == Residence::Pageable ||
             Seen.Lives == Residence::Pinned)
      OnHost.insert(Where.first);
  }
  /// What \p From holds is also stored in \p To.
  void addFlow(FieldKey From, FieldKey To) {
    if (From != To)
      Flows.insert({From, To});
  }
  /// The two point into one buffer, so what is done through either is done to
  /// both.
  void addAlias(FieldKey First, FieldKey Second) {
    if (First != Second)
      Aliases.insert({First, Second});
  }
  /// Carries what is known along the flows.
  void settle();

  Provenance of(FieldKey Key) const { return Known.lookup(Key); }
  Provenance of(FieldInFile Where) const;
  const llvm::MapVector<FieldKey, Provenance> &stores() const { return Known; }
  const llvm::MapVector<FieldInFile, Provenance> &localStores() const {
    return Local;
  }
  llvm::ArrayRef<Link> flows() const { return Flows.getArrayRef(); }
  llvm::ArrayRef<Link> aliases() const { return Aliases.getArrayRef(); }
  /// Adds the fields that flow into or out of those in \p Keys, or alias them.
  void closeOverFlows(llvm::SetVector<FieldKey> &Keys) const;

private:
  llvm::MapVector<FieldKey, Provenance> Known;
  llvm::MapVector<FieldInFile, Provenance> Local;
  llvm::SetVector<Link> Flows, Aliases;
  /// The fields in which some file stores the host's memory, and the device's.
  llvm::DenseSet<FieldKey> OnHost, OnDevice;
};

} // namespace xfer::analysis

#endif
