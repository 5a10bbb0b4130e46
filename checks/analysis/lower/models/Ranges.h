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

/// The start and the size in bytes of `first, last`, or of `first, count`.
std::pair<Operand, Operand> rangeOf(FunctionLowering &F, Arguments Given);
/// Lowers `copy(first, last, out)` or `copy_n(first, count, out)`.
Operand copyRange(FunctionLowering &F, const CallSite &Site);
/// A copy on the default stream, with at least one side on the device.
void blockingCopy(FunctionLowering &F, Operand To, bool ToDevice, Operand From,
                  bool FromDevice, Operand Size, llvm::StringRef Name);

} // namespace xfer::lower

#endif
