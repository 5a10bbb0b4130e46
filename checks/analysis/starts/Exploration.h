// Chooses the functions of a program to start from, so that each relevant one
// is judged, and finds what the program stores in the fields that those
// consult.

#ifndef XFER_CHECKS_ANALYSIS_STARTS_EXPLORATION_H
#define XFER_CHECKS_ANALYSIS_STARTS_EXPLORATION_H

#include "checks/analysis/starts/Runner.h"
#include "llvm/ADT/BitVector.h"

namespace xfer::analysis {

class Exploration {
public:
  Exploration(const LinkedProgram &Code, Runner &Starter);

  /// Starts from the entry points, and from each function that is cut.
  void judgeAll();
  /// Starts from the other functions that set those fields, too.
  FieldSummaries summariseFields();

  const std::deque<Start> &starts() const { return Starts; }
  /// The start that stands for the callee of \p Call, or null.
  const Start *startFor(const Cut &Call) const { return Taken.lookup(&Call); }
  /// The functions that release memory of CUDA's, and that nothing else leads
  /// to.
  llvm::ArrayRef<EntityId> releasers() const { return Releasers; }
  void startAll(llvm::ArrayRef<EntityId> Functions);

private:
  Start *request(EntityId Function, const Cut *From = nullptr);
  void runRequested();
  void takeIn(const Start &Done);
  void requestSetter(EntityId Function);
  void requestUsersOf(FieldKey Key);
  bool isRelevant(EntityId Id) const;
  bool isRuledOut(EntityId Id) const;

  const LinkedProgram &Code;
  Runner &Starter;

  std::deque<Start> Starts;
  std::vector<Start *> Requested;
  /// The starts of each function, by the digest of their context.
  llvm::DenseMap<EntityId, llvm::SmallVector<std::pair<uint64_t, Start *>, 1>>
      ByFunction;
  llvm::DenseMap<const Cut *, const Start *> Taken;
  /// The functions that some start has entered; has not followed a call of; has
  /// been looked at as setters of fields.
  llvm::BitVector Entered, Skipped, Considered;
  std::vector<EntityId> Releasers;

  FieldSummaries Observed;
  llvm::SetVector<FieldKey> Consulted;
};

} // namespace xfer::analysis

#endif
