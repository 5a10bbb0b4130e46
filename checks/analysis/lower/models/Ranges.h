// Iterators and ranges as addresses, for the models that take or return them.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_MODELS_RANGES_H
#define XFER_CHECKS_ANALYSIS_LOWER_MODELS_RANGES_H

#include "checks/analysis/lower/LoweringPart.h"

namespace xfer::lower {

/// Whether \p Iterator is a pointer, or a class that is modelled as one.
bool isContiguous(FunctionLowering &F, const clang::Expr *Iterator);
/// The address that a pointer, an array, an iterator or a smart pointer holds.
Operand pointerIn(FunctionLowering &F, const clang::Expr *E);
/// Returns \p Pointer from \p Site, and stores it in the result if that is an
/// object.
Operand returnPointer(FunctionLowering &F, const CallSite &Site,
                      Operand Pointer);

/// Objects that follow each other in memory.
struct Row {
  Operand Begin, Count;
  clang::QualType Element;
  /// Their size, if that is known more exactly than their count.
  Operand Bytes;

  Located at(FunctionLowering &F, Operand Index) const;
  Operand bytes(FunctionLowering &F) const;
  /// As many objects of \p Type at \p Start.
  Row like(FunctionLowering &F, Operand Start, clang::QualType Type) const;
};
/// Whether \p Container is an array, a `std::array` or a standard sequence.
bool isRow(FunctionLowering &F, const clang::Expr *Container);
Row rowOf(FunctionLowering &F, const clang::Expr *Container);
/// \p First must be contiguous.
Row rowOf(FunctionLowering &F, const clang::Expr *First,
          const clang::Expr *LastOrCount);

/// Lowers `copy(first, last, out)` or `copy_n(first, count, out)`.
Operand copyRange(FunctionLowering &F, const CallSite &Site, Arguments Given);
/// Copies elements, with at least one side on the device.
void copyAcross(FunctionLowering &F, const Row &To, bool ToDevice,
                const Row &From, bool FromDevice, llvm::StringRef Name);
/// A copy on the default stream, with at least one side on the device.
void blockingCopy(FunctionLowering &F, Operand To, bool ToDevice, Operand From,
                  bool FromDevice, Operand Size, llvm::StringRef Name);

} // namespace xfer::lower

#endif
