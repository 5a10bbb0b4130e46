// What the classes have in common whose object owns one buffer, which its
// copies share.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_MODELS_OWNERMODEL_H
#define XFER_CHECKS_ANALYSIS_LOWER_MODELS_OWNERMODEL_H

#include "checks/analysis/lower/LibraryModel.h"

namespace xfer::lower {

/// Owners are not counted. An object releases its buffer unless it was ever
/// copied, and a buffer that was shared is taken to last.
class OwnerModel : public LibraryModel {
public:
  using LibraryModel::LibraryModel;

  bool isPartial() const override { return true; }
  bool copy(FunctionLowering &F, Located To, Operand From) const override;
  void move(FunctionLowering &F, Located To, Operand From) const override;
  void destroy(FunctionLowering &F, Located Object) const override;

protected:
  /// The addresses of two pointers in an object.
  struct Layout {
    /// What it gives its users.
    Operand Data;
    /// What it must release, or null.
    Operand Owned;
  };

  /// By default, the first two words.
  virtual Layout layoutOf(FunctionLowering &F, Located Object) const;
  virtual Allocator memoryIn(clang::QualType Class) const = 0;

  /// Lowers a copy or a move, as a construction or an assignment, from an
  /// object of the same template or class.
  Modelled copyOrMove(FunctionLowering &F, const CallSite &Site) const;
  /// Gives \p Object a new buffer, in place of none.
  void allocate(FunctionLowering &F, Located Object, Operand Size) const;
  /// The same, unless it has a buffer already.
  void allocateIfEmpty(FunctionLowering &F, Located Object) const;
  /// Makes \p Object a view of memory that it does not own.
  void borrow(FunctionLowering &F, Located Object, Operand Data) const;
  /// Keeps \p Object from releasing its buffer, which another now shares.
  void disown(FunctionLowering &F, Located Object) const;
  Operand data(FunctionLowering &F, Located Object) const;
};

/// Gives the numbers in \p Object, such as its shape, values that are not
/// known.
void setNumbers(FunctionLowering &F, Located Object);

/// The address of the field of \p Object that has this name.
Operand fieldNamed(FunctionLowering &F, Located Object, llvm::StringRef Name);

/// Evaluates \p Given for its effects.
void discard(FunctionLowering &F, Arguments Given);

} // namespace xfer::lower

#endif // XFER_CHECKS_ANALYSIS_LOWER_MODELS_OWNERMODEL_H
