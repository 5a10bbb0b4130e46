// Which objects are allocated, and what a loop acquires and releases each time.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_LIFETIME_H
#define XFER_CHECKS_ANALYSIS_CUDA_LIFETIME_H

#include "checks/analysis/cuda/Lattices.h"
#include "checks/analysis/cuda/Origins.h"
#include "checks/analysis/cuda/Repetition.h"

namespace xfer::analysis {

struct LifetimeState {
  /// When each object that the analysis saw allocated still is.
  ObjectValues Allocated;
  /// When each other object has been released.
  ObjectValues Released;

  void join(const LifetimeState &Other, Joiner &Both);
  bool widen(const LifetimeState &Back, Widening &Guess);
  void print(Printer &Out) const;
};

class Lifetime : Property<LifetimeState> {
public:
  Lifetime(Machine &M, Origins &Known, Repetition &Loops);

  /// The range of the condition that the object is allocated.
  Range isLive(const State &S, ObjectId Id) const;
  /// Whether an object that is allocated holds the address of \p Id.
  bool isReferenced(const State &S, ObjectId Id) const;

  // A registration is an object too, which lives as long as it stands.
  void acquire(ObjectId Id, Value Size, const ir::Instruction &At);
  void end(ObjectId Id, const Call &Release);
  /// Counts a transfer from or to pinned memory or a registration. It
  /// \p MayRepeat without another record.
  void noteTransfer(ObjectId Id, const Copy &Record, bool MayRepeat);
  /// Notes that a kernel or unknown code may use it.
  void noteSharing(ObjectId Id) { Shared.insert(Id); }

  void on(const event::Allocate &E);
  void on(const event::Release &E);
  void on(const event::Map &E);
  void on(const event::Forget &E);
  void on(const event::Launch &E);
  void on(const event::Cut &E);
  void on(const event::Escape &E);
  void on(const event::UnknownCall &E);
  void on(const event::EndIteration &E);
  void on(const event::Finish &E);

private:
  /// An allocation or a registration, for the loops around it to judge.
  struct Acquisition {
    ObjectId Object;
    bool IsRegistration, IsScratch;
    Value Size;
    Amount Bytes;
    Recurrences Loops;
  };
  struct Transfer {
    ObjectId Object;
    const Copy *Record;
    bool MayRepeat;
  };

  std::optional<ObjectId> releasedFor(const Acquisition &Made,
                                      const event::EndIteration &E) const;
  void findChurn(const Acquisition &Made, const event::EndIteration &E);
  std::optional<ObjectId> releasedInCallFor(const Acquisition &Made) const;
  void findChurnOfCall(const Acquisition &Made);
  void addChurn(const Acquisition &Made, const Recurrence &Repeat,
                ObjectId Released, bool SizeVaries);
  bool mayOweToBudget() const;
  bool isGone(const State &S, const Acquisition &Made) const;

  Origins &Known;
  Repetition &Loops;
  llvm::DenseMap<ObjectId, Call> LastRelease;
  /// The physical memory at each range of addresses.
  llvm::DenseMap<ObjectId, ObjectId> Mappings;
  llvm::DenseSet<ObjectId> Shared, HeldInRecursion;

  Log<Acquisition> Acquisitions;
  Log<Transfer> Transfers;
  /// The loops of launches that ran while an object was allocated.
  Log<std::pair<ObjectId, const Loop *>> Outlasted;
  Log<Churn> Churns;
};

} // namespace xfer::analysis

#endif
