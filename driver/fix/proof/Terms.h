// Writes an operand as a polynomial of what memory holds, so that two operands
// can be proved equal for as long as that memory does not change.

#ifndef XFER_DRIVER_FIX_PROOF_TERMS_H
#define XFER_DRIVER_FIX_PROOF_TERMS_H

#include "driver/fix/proof/WholeProgram.h"
#include <set>

namespace xfer::proof {

using AtomId = uint32_t;

/// The coefficient of each product of atoms. None is 0.
struct Term : std::map<std::vector<AtomId>, int64_t> {
  static Term number(int64_t Value);
  static Term of(AtomId Atom);
  std::optional<int64_t> asNumber() const;
  std::optional<AtomId> asAtom() const;
  Term plus(const Term &Other, int64_t Times = 1) const;
  Term times(const Term &Other) const;
  /// By how much it grows if \p Atom grows by one. None if that varies.
  std::optional<Term> slope(AtomId Atom) const;
};

/// A chain of calls, from the innermost on. Null stands for any callers.
struct Frame {
  StepId Call;
  const Frame *Caller;

  friend auto operator<=>(const Frame &, const Frame &) = default;
};

class Terms {
public:
  struct Atom {
    /// `Load`, an operation on numbers, `Allocate` for the address of the
    /// object `Number`, `Call` for a parameter, or `Unknown`.
    Op Code;
    int64_t Number = 0;
    std::vector<Term> Operands;
    /// All the memory that it depends on.
    std::vector<CellId> Reads;
    /// Part of it equals nothing, not even itself at another time.
    bool IsOpaque = false;
  };
  /// A loop whose counter takes each value from 0 to below `Count`.
  struct Sweep {
    AtomId Counter;
    Term Count;
  };

  explicit Terms(const WholeProgram &P) : P(P), Code(P.Code) {}

  /// The value of an operand, in terms of memory as \p Step finds it.
  Term of(StepId Step, size_t Operand, const Frame *In);
  const Frame *enter(StepId Call, const Frame *Caller) {
    return &*Frames.insert({Call, Caller}).first;
  }
  std::optional<Sweep> sweepOf(EntityId Function, const ir::Loop &Loop,
                               const Frame *In);
  /// The variable that \p Store increases, and by how much.
  std::optional<std::pair<AtomId, Term>> stepOf(StepId Store, const Frame *In);

  const Atom &operator[](AtomId Id) const { return Atoms[Id]; }
  std::vector<CellId> readsOf(const Term &Value) const;
  bool isOpaque(const Term &Value) const;

private:
  Term evaluate(const ir::Operand &O, StepId User, const Frame *In);
  Term compute(StepId Step, StepId User, const Frame *In);
  Term load(StepId Step, StepId User, const Frame *In);
  std::optional<Term> onlyValue(CellId Variable, StepId User, const Frame *In);
  Term parameter(size_t Index, StepId User, const Frame *In);
  Term result(StepId Call, StepId User, const Frame *In);
  Term make(Atom New);
  Term opaque() {
    return make({.Code = Op::Unknown,
                 .Number = int64_t(Atoms.size()),
                 .IsOpaque = true});
  }

  const WholeProgram &P;
  const Steps &Code;
  std::vector<Atom> Atoms;
  std::map<std::tuple<Op, int64_t, std::vector<Term>>, AtomId> Index;
  std::set<Frame> Frames;
  /// How many more operations the operand in hand may take.
  unsigned Budget = 0;
};

} // namespace xfer::proof

#endif
