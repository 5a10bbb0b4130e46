// Where two paths meet.

#ifndef XFER_CHECKS_ANALYSIS_SYMBOLIC_JOINER_H
#define XFER_CHECKS_ANALYSIS_SYMBOLIC_JOINER_H

#include "checks/analysis/symbolic/Heap.h"

namespace xfer::analysis {

class Joiner {
public:
  enum class Meeting {
    Branches,
    /// The right path has run a loop, and the left one has skipped it.
    AfterLoop,
  };

  /// Both must stay as they are until `finish`.
  Joiner(Heap &H, const Memory &Left, const Memory &Right,
         Meeting Is = Meeting::Branches)
      : A(H.values()), H(H), Left(Left), Right(Right), Is(Is) {}

  /// A value that is \p L on the left path and \p R on the right one. One that
  /// is undefined takes the other's value.
  Value pick(Value L, Value R);
  /// The same for conditions, where null is false.
  Value pickCondition(Value L, Value R) {
    return pick(L ? L : A.Zero, R ? R : A.Zero);
  }
  /// Whether the object was allocated on one path and not on the other. What
  /// that path knows of it then holds for both.
  bool isOneSided(ObjectId Id) const;

  /// Makes \p Into, the left memory, stand for both.
  void finish(Memory &Into);

private:
  Value separator();
  Value pickBinding(Value L, Value R);
  Cell cell(ObjectId Id, const Contents &L, const Contents &R, Cell C);
  Contents object(ObjectId Id);

  Algebra &A;
  Heap &H;
  const Memory &Left, &Right;
  Meeting Is;
  /// Holds on the left path and fails on the right one. Found when needed.
  Value Separator = nullptr;
};

} // namespace xfer::analysis

#endif
