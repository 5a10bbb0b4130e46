// Guesses the state at the top of any later iteration of a loop from what the
// first one did, and corrects the guess until an iteration bears it out.

#ifndef XFER_CHECKS_ANALYSIS_ENGINE_WIDENING_H
#define XFER_CHECKS_ANALYSIS_ENGINE_WIDENING_H

#include "checks/analysis/engine/State.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace xfer::analysis {

class Widening {
public:
  /// \p Counter is the number of iterations done, at least 1. The values born
  /// after \p Start, and the objects from \p FirstObject on, are the loop's
  /// own.
  Widening(Heap &H, Value Counter, uint32_t Start, ObjectId FirstObject)
      : A(H.values()), H(H), Counter(Counter), Start(Start),
        FirstObject(FirstObject) {}

  State guess(const State &Entry, const State &AfterFirst);
  /// Loosens \p Head wherever \p Back, the end of an iteration that began with
  /// it, does not fit. Returns whether it had to.
  bool widen(State &Head, const State &Back);
  /// Turns the cells that the counter indexes into whole arrays.
  void finish(State &Back, const State &Head);

  // For the properties, while `widen` runs.

  Algebra &values() const { return A; }
  /// Loosens the number \p Head so that it covers \p Next, its value one
  /// iteration later. Returns whether it had to.
  bool widen(Value &Head, Value Next);
  /// Makes \p Condition hold only right after the first iteration. Returns
  /// whether it held in others.
  bool confineToSecondIteration(Value &Condition);
  /// Whether it stands for another object in each iteration.
  bool isPerIteration(ObjectId Id) const;
  /// What the last pass allocated, and the new guess has at its top.
  llvm::ArrayRef<ObjectId> carried() const { return Carried; }

  /// Whether it stands for whatever the last iteration left in a variable.
  bool isWildcard(const Atom &Part) const { return Wildcards.contains(&Part); }
  /// What each advancing cell held after the first iteration, and its guess.
  const Substitution &stepped() const { return Stepped; }

private:
  Value guessCell(const Memory &S, Value Before, const Cell &After);
  bool covers(const Memory &S, Value Head, Value Next);
  Value loosen(const Memory &S, Value Head, Value Next);
  bool isFromLoop(ObjectId Id) const;
  bool widenMemory(Memory &Head, const Memory &Back);

  Algebra &A;
  Heap &H;
  Value Counter;
  uint32_t Start;
  ObjectId FirstObject;
  Substitution Stepped;
  llvm::SmallVector<ObjectId, 2> Carried;
  const Memory *End = nullptr;
  /// The unknowns that stand for "whatever it is by now".
  llvm::SmallPtrSet<const Atom *, 8> Wildcards;
};

} // namespace xfer::analysis

#endif
