// Where each object comes from, and what any path does with it. This is also
// what a start tells the others of the fields that it stores to.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_ORIGINS_H
#define XFER_CHECKS_ANALYSIS_CUDA_ORIGINS_H

#include "checks/analysis/cuda/Events.h"
#include "checks/analysis/cuda/Provenance.h"
#include "checks/analysis/engine/Machine.h"

namespace xfer::analysis {

/// What the starts of one program tell each other.
struct ProgramKnowledge {
  PeerAccess &Peers;
  /// What the starts so far have stored in fields, and what one may assume.
  FieldSummaries Observed, Assumed;
  /// The calls that enable peer access, and that some path has reached.
  llvm::DenseSet<const ir::Instruction *> Enabled;
};

class Origins {
public:
  Origins(Machine &M, ProgramKnowledge &Program)
      : M(M), A(M.A), H(M.H), Program(Program) {}

  Provenance &operator[](ObjectId Id);
  /// The same, for a record: the start then depends on the object's field.
  const Provenance &consult(ObjectId Id);
  /// The code asks CUDA or a table what it is, and will treat it as that.
  bool isInspected(ObjectId Id) const { return Inspected.contains(Id); }

  /// No count of bytes is larger than the buffer \p Within which it stays.
  Amount amount(Value Count, const Pointee &Within = {});

  /// How to read two values that look different.
  enum class Doubt { MeansUnclear, MeansDifferent };
  /// Compares two handles, or the addresses of two objects. With
  /// `Doubt::MeansDifferent`, only an imprecise value may equal another.
  Relation relate(Value X, Value Y, Doubt Reading);

  /// Says what the type of a container tells of its buffer.
  void describe(const Pointee &Data, Allocator Memory, std::string_view Name);

  void on(const event::Declare &E);
  void on(const event::Allocate &E);
  void on(const event::Resize &E);
  void on(const event::Access &E);
  void on(const event::LoadField &E);
  void on(const event::StoreField &E);
  void on(const event::PublishField &E);
  void on(const event::LookUp &E) { Inspected.insert(E.Object); }
  void on(const event::Escape &E);

  /// Tells the other starts what this one stored in fields and did through
  /// them. Returns the fields on which its records depend.
  llvm::SetVector<FieldKey>
  publish(llvm::function_ref<const Site *(ObjectId)> RegistrationOf);

private:
  void learn(ObjectId Id, const Provenance &More);
  bool areDistinct(const Target &First, const Target &Second, Doubt Reading);

  Machine &M;
  Algebra &A;
  Heap &H;
  ProgramKnowledge &Program;

  /// By object. A deque, so that a reference outlives the next new object.
  std::deque<Provenance> Table;
  llvm::DenseSet<ObjectId> Inspected;
  llvm::SetVector<std::pair<FieldKey, ObjectId>> FieldStores;
  llvm::SetVector<FieldKey> Consulted;
};

} // namespace xfer::analysis

#endif
