// Where each object comes from, and what any path does with it. This is also
// what a start tells the others of the fields that it stores to.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_ORIGINS_H
#define XFER_CHECKS_ANALYSIS_CUDA_ORIGINS_H

#include "checks/analysis/cuda/Events.h"
#include "checks/analysis/engine/Machine.h"

namespace xfer::analysis {

class Origins {
public:
  Origins(Machine &M, const FieldSummaries &Assumed)
      : M(M), A(M.A), H(M.H), Assumed(Assumed) {}

  /// What this start has seen of the object.
  Provenance &operator[](ObjectId Id);
  /// The same with what the program stores in the object's field, on which the
  /// start then depends.
  const Provenance &consult(ObjectId Id);
  /// Gives the start its arguments, by what its caller knew of them.
  void bind(const Context &Given);
  /// Why the provenance of an object does not say where it lives.
  Ignorance ignoranceOf(ObjectId Id);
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
  void describe(const Pointee &Data, Allocator Memory, std::string_view Name,
                bool MayBeRegistered);

  void on(const event::Declare &E);
  void on(const event::Allocate &E);
  void on(const event::Release &E);
  void on(const event::Resize &E);
  void on(const event::Access &E);
  void on(const event::StoreField &E);
  void on(const event::Escape &E);
  void on(const event::UnknownCall &E);
  void noteInspection(ObjectId Id) { Inspected.insert(Id); }

  /// Tells the other starts what this one stored in fields and did through
  /// them.
  void publish(Outcome &Out,
               llvm::function_ref<const Site *(ObjectId)> RegistrationOf);

private:
  void learn(ObjectId Id, const Provenance &More);
  bool isStillIn(FieldKey Key, ObjectId Id);
  bool areDistinct(const Target &First, const Target &Second, Doubt Reading);

  Machine &M;
  Algebra &A;
  Heap &H;
  const FieldSummaries &Assumed;
  FieldSummaries Observed;

  /// By object. A deque, so that a reference outlives the next new object.
  std::deque<Provenance> Table;
  llvm::DenseSet<ObjectId> Inspected, Completed;
  /// The calls with no body, by when they began and ended.
  struct UnseenCall {
    uint32_t Began, Ended;
    std::string_view Name;
  };
  std::vector<UnseenCall> UnseenCalls;
  llvm::SetVector<std::pair<FieldInFile, ObjectId>> FieldStores;
  llvm::SetVector<FieldInFile> Consulted;
  /// The calls that release what a field holds.
  llvm::DenseSet<std::pair<const Site *, FieldKey>> FieldReleases;
};

} // namespace xfer::analysis

#endif
