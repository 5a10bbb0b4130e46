// Symbolic integers. A value is a constant plus a sum of multiples of atoms,
// kept in one normal form and interned, so equal forms have equal handles.
// An address is such a sum too, which lets it pass through integer arithmetic.

#ifndef XFER_CHECKS_ANALYSIS_SYMBOLIC_ALGEBRA_H
#define XFER_CHECKS_ANALYSIS_SYMBOLIC_ALGEBRA_H

#include "checks/analysis/symbolic/Range.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Allocator.h"

namespace xfer::analysis {

struct Sum;
/// Null is "undefined": what memory holds before it is written.
using Value = const Sum *;

/// What a value is known to be built from.
enum Trait : uint8_t {
  /// It may be an address.
  IsPointer = 1,
  /// Part of it stands for something that the analysis lost track of, so it
  /// may equal a value that looks different.
  IsImprecise = 2,
  /// It depends on the answer to a question that a property put on record, and
  /// for which it may substitute one.
  IsAnswer = 4,
  /// It mentions a loop counter or a thread number.
  HasBinder = 8,
};

struct Atom {
  enum class Kind : uint8_t {
    /// Its operands are the binders that were open when it arose.
    Unknown,
    /// The binders: the iterations that a loop has done, a thread's number.
    Counter,
    Thread,
    /// What memory held before the analysis saw it written: the default
    /// binding, and the offset.
    Initial,
    /// The default binding of bytes that were copied: those of the source for
    /// numbers and for pointers, and the distance to the source.
    Slice,
    /// Of object `Id`. The operands tell apart the objects of one loop.
    Address,
    /// Function or class table `Id`.
    Code,
    /// Condition, if true, if false.
    Select,
    /// 1 or 0: a sum with no constant, then the constant it is compared with.
    Equals,
    AtMost,
    /// Of two or more atoms.
    Product,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
  };

  Kind Is;
  uint8_t Traits;
  uint32_t Id;
  llvm::ArrayRef<Value> Operands;
  /// What holds on every path.
  Range Bounds;
  /// Orders the terms of a sum.
  uint32_t Serial = 0;
  /// The newest Unknown or binder in it, and the size of its tree.
  uint32_t Birth = 0, Weight = 0;
  /// The value that is this atom alone.
  Value Alone = nullptr;

  auto key() const { return std::tie(Is, Id, Operands); }
  bool isBinder() const { return Is == Kind::Counter || Is == Kind::Thread; }
};

struct Term {
  const Atom *Of;
  int64_t Factor;

  friend bool operator==(const Term &, const Term &) = default;
};

struct Sum {
  int64_t Constant;
  llvm::ArrayRef<Term> Terms;
  Range Bounds;
  uint8_t Traits = 0;
  uint32_t Birth = 0, Weight = 0;

  auto key() const { return std::tie(Constant, Terms); }
  bool has(Trait Which) const { return (Traits & Which) != 0; }
  std::optional<int64_t> number() const {
    return Terms.empty() ? std::optional(Constant) : std::nullopt;
  }
  /// The atom that it is, if it is no more than that.
  const Atom *atom() const {
    return Terms.size() == 1 && Terms[0].Of->Alone == this ? Terms[0].Of
                                                           : nullptr;
  }
  const Atom *atom(Atom::Kind Wanted) const {
    const Atom *Only = atom();
    return Only && Only->Is == Wanted ? Only : nullptr;
  }
};

/// A value written as `Scale * Shape + Constant`. The factors of the shape have
/// no common divisor, and the first is positive.
struct Shaped {
  Value Shape;
  int64_t Scale, Constant;
};

/// Replaces each atom, given as a value, by the value beside it.
using Substitution = llvm::SmallVector<std::pair<Value, Value>, 2>;

/// The range of \p Of, given a way to find the ranges of its operands.
Range rangeFromOperands(const Atom &Of,
                        llvm::function_ref<Range(Value)> RangeOf);

/// Makes values, and owns them.
class Algebra {
public:
  Algebra();

  Value Zero, One;
  /// Counts the operations on values, whose cost for one instruction varies a
  /// hundredfold. It stands in for time, which would not be reproducible.
  uint64_t Effort = 0;
  /// The loop counters and thread numbers that are open, outermost first.
  llvm::SmallVector<Value, 8> Binders;

  Value number(int64_t Number);
  Value unknown(uint8_t Traits = IsImprecise, Range Bounds = {});
  Value binder(Atom::Kind Is, Range Bounds);
  Value initial(Value Binding, Value Offset, bool Pointer);
  Value slice(Value Numbers, Value Pointers, Value Distance);
  Value address(uint32_t Object, llvm::ArrayRef<Value> Instance = {});
  Value code(uint32_t Id);
  /// A value is older than now if its Birth is at most this.
  uint32_t now() const { return Births; }

  Value add(Value A, Value B) { return combine(A, B, 1); }
  Value subtract(Value A, Value B) { return combine(A, B, -1); }
  Value scale(Value A, int64_t Factor) { return combine(Zero, A, Factor); }
  Value multiply(Value A, Value B);
  /// \p Is is Div or one of the kinds after it.
  Value apply(Atom::Kind Is, Value A, Value B);

  /// These give 0 or 1, and take such values as conditions.
  Value isZero(Value A);
  Value equal(Value A, Value B) { return isZero(subtract(A, B)); }
  Value atMost(Value A, Value B);
  Value less(Value A, Value B) { return atMost(add(A, One), B); }
  Value truth(Value A) { return negate(isZero(A)); }
  Value negate(Value Condition) { return subtract(One, Condition); }
  Value both(Value A, Value B) { return select(A, B, Zero); }
  /// An undefined side is taken never to be chosen.
  Value select(Value Condition, Value IfTrue, Value IfFalse);

  Shaped shapeOf(Value A);
  Value substitute(Value A, const Substitution &With);
  /// The values of \p Variables that make \p Pattern equal to \p Target.
  std::optional<Substitution>
  solve(Value Pattern, llvm::ArrayRef<Value> Variables, Value Target);

private:
  Value combine(Value A, Value B, int64_t Factor);
  Value sum(int64_t Constant, llvm::ArrayRef<Term> Terms);
  Value atom(Atom::Kind Is, llvm::ArrayRef<Value> Operands, uint32_t Id = 0,
             uint8_t Traits = 0, Range Bounds = {});
  Value product(llvm::SmallVector<Value, 4> Factors);
  Value rebuild(const Atom &Old, llvm::ArrayRef<Value> Operands);
  Value quotient(Value Dividend, Value Stride);
  Value liftSelect(Value A, llvm::function_ref<Value(Value)> Test);

  struct Grid {
    Value Origin = nullptr;
    Substitution Strides;
  };
  Grid gridOf(Value Pattern, llvm::ArrayRef<Value> Variables);

  /// With the hash beside it, a probe seldom has to look at the node.
  template <typename T> struct Entry {
    const T *Node;
    unsigned Hash;

    static Entry getEmptyKey() { return {nullptr, 0}; }
    static Entry getTombstoneKey() { return {nullptr, 1}; }
    static unsigned getHashValue(Entry E) { return E.Hash; }
    static bool isEqual(Entry A, Entry B) {
      return A.Hash == B.Hash &&
             (A.Node == B.Node ||
              (A.Node && B.Node && A.Node->key() == B.Node->key()));
    }
  };

  llvm::BumpPtrAllocator Arena;
  llvm::DenseSet<Entry<Sum>, Entry<Sum>> Sums;
  llvm::DenseSet<Entry<Atom>, Entry<Atom>> Atoms;
  /// By the pattern and the number of its variables, which only ever grow.
  llvm::DenseMap<std::pair<Value, size_t>, Grid> Grids;
  uint32_t Births = 0;
};

/// Whether any atom in \p V, at any depth, satisfies \p Wanted.
bool mentions(Value V, llvm::function_ref<bool(const Atom &)> Wanted);
/// Whether \p V may differ from one value of \p Binder to the next.
bool mayVary(Value V, Value Binder);
/// Whether it does so on account of that binder, not of one inside it.
bool variesWith(Value V, Value Binder);
/// Whether it does so through a remainder, as `i % 4` and `i & 1` do.
bool cyclesWith(Value V, Value Binder);

} // namespace xfer::analysis

#endif
