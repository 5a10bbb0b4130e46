// The count of the owners of an object, and the code that disposes of it when
// the last one goes.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_MODELS_CONTROLBLOCK_H
#define XFER_CHECKS_ANALYSIS_LOWER_MODELS_CONTROLBLOCK_H

#include "checks/analysis/lower/LoweringPart.h"

namespace xfer::lower {

/// Emits the body of a function that is given \p Deleter and \p Owned.
using Disposal = llvm::function_ref<void(FunctionLowering &Thunk,
                                         Operand Deleter, Operand Owned)>;

/// A new block with one owner.
Operand createControlBlock(FunctionLowering &F, Operand Deleter, Operand Owned,
                           Disposal Dispose);
/// These do nothing if \p Control is null.
void addOwner(Builder &B, Operand Control);
void dropOwner(Builder &B, Operand Control);

} // namespace xfer::lower

#endif
