// The operations on one map or set whose elements are tracked.
//
// The elements lie in one array, each at the index that its key gives, and a
// second array says which are present. So the analysis knows that equal keys
// give one element, and that keys which may be equal may. Iteration goes over
// as many indices as there are elements, from one that is not known, so that
// each step may meet any of them.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_MODELS_KEYEDTABLE_H
#define XFER_CHECKS_ANALYSIS_LOWER_MODELS_KEYEDTABLE_H

#include "checks/analysis/lower/ModelRegistry.h"

namespace xfer::lower {

class KeyedTable {
public:
  /// The words of an object.
  enum Word { Elements, EndIndex, Length, Presence, NewestIndex, Words };

  struct Key {
    Located Value;
    Operand Index;
  };

  KeyedTable(FunctionLowering &F, Located Object);

  /// Whether \p Class is a standard map or set whose keys can be indices, and
  /// whose elements are more than numbers and text.
  static bool suits(const ModelRegistry &Models, clang::QualType Class);
  bool isMap() const { return !Mapped.isNull(); }
  clang::QualType element() const { return Element; }

  void create();
  bool needsDestruction() const;
  void destroyElements();
  /// Makes all that it holds unknown. Library code gets \p Given too.
  void forget(std::vector<Operand> Given);

  /// \p Spelling is the expression that gave \p Value, or null.
  Key key(Located Value, const clang::Expr *Spelling);
  /// The first or the second member of a `std::pair`.
  Located part(Located Pair, unsigned Index);
  Located mapped(Operand Entry) { return part({Entry, Element}, 1); }

  Operand size();
  Operand at(Operand Index);
  Operand begin();
  Operand end();
  Operand contains(const Key &Sought);
  Operand find(const Key &Sought);

  /// Adds an element if there is none, and else runs \p IfPresent. Returns
  /// whether there was one.
  Operand insert(const Key &New, llvm::ArrayRef<Located> Values, bool Moves,
                 Builder::Code IfPresent = nullptr);
  /// Returns whether there was one.
  Operand erase(const Key &Old);
  void eraseAt(Operand Entry);

private:
  Operand word(Word Which) { return B.word(Self.Address, Which); }
  Operand flag(Operand Index);
  Operand isPresent(Operand Index);
  void construct(Located Object, llvm::ArrayRef<Located> Values, bool Moves);
  void remove(Operand Entry);
  bool mayBeAddress() const;

  FunctionLowering &F;
  Builder &B;
  Located Self;
  clang::QualType Element, KeyType, Mapped;
};

} // namespace xfer::lower

#endif
