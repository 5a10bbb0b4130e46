// What the branches that were taken say about values.

#ifndef XFER_CHECKS_ANALYSIS_SYMBOLIC_CONDITIONS_H
#define XFER_CHECKS_ANALYSIS_SYMBOLIC_CONDITIONS_H

#include "checks/analysis/symbolic/Algebra.h"
#include <vector>

namespace xfer::analysis {

class Conditions {
public:
  /// The range of a sum in the form that Algebra::shapeOf gives.
  struct Fact {
    Value Shape;
    Range Bounds;

    friend bool operator==(const Fact &, const Fact &) = default;
  };

  explicit Conditions(Algebra &Values) : A(&Values) {}

  /// Returns false if \p Condition cannot hold here.
  [[nodiscard]] bool assume(Value Condition);

  Range range(Value V) const;
  /// The range of an atom, also by what bounds it in a sum: `i < n`, `n < 4`.
  Range tightRange(Value V) const;
  bool isTrue(Value Condition) const { return range(Condition).Low == 1; }
  bool isFalse(Value Condition) const { return range(Condition).High == 0; }
  bool areEqual(Value X, Value Y) const {
    return X == Y || isTrue(A->equal(X, Y));
  }
  /// Whether a fact gives \p Atom one value, which may not be a constant.
  bool fixes(Value Atom) const;
  /// \p V without the choices that are already made.
  Value refine(Value V) const;

  /// A condition that holds here and fails in \p Other, or null.
  Value separator(const Conditions &Other) const;
  /// Whether a fact of either rules out one of the other.
  bool contradicts(const Conditions &Other) const;
  bool implies(const Fact &F) const {
    return range(F.Shape).isWithin(F.Bounds);
  }
  /// Whether all that \p Other takes to hold does so here.
  bool implies(const Conditions &Other) const;
  /// Keeps what holds in both.
  void join(const Conditions &Other);
  /// Goes back to what \p Earlier knew of the values born by \p Time.
  void forgetSince(const Conditions &Earlier, uint32_t Time);

  llvm::ArrayRef<Fact> facts() const { return Facts; }

private:
  const Fact *find(Value Shape) const;
  bool restrict(Value Shape, Range Bounds);
  Range range(const Atom &Of) const;
  Range rangeOfSide(const Atom &Choice, bool Holds) const;

  Algebra *A;
  /// Oldest first.
  std::vector<Fact> Facts;
};

} // namespace xfer::analysis

#endif
