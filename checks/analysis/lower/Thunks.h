// Functions as values. Where no IR function has the right signature or body, a
// small one is generated.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_THUNKS_H
#define XFER_CHECKS_ANALYSIS_LOWER_THUNKS_H

#include "checks/analysis/lower/LoweringPart.h"

namespace xfer::lower {

/// The address of \p Function. For one that has an API row, such as `free`
/// passed as a deleter, it is that of a thunk which applies the row. For
/// a virtual method, the thunk finds the overrider.
Operand functionAddress(FunctionLowering &F,
                        const clang::FunctionDecl &Function);

/// The conversion of a lambda with no captures to a function pointer.
Operand lambdaAddress(FunctionLowering &F, const CallSite &Site);

/// A function of \p Signature that invokes an object of type \p Callable. With
/// \p TakesClosure, the object's address comes before the other parameters.
Operand invokingThunk(FunctionLowering &F, clang::QualType Callable,
                      const clang::FunctionProtoType &Signature,
                      bool TakesClosure);

/// Copies or moves a callable to the heap, for an object that stores it.
Located keepCallable(FunctionLowering &F, const clang::Expr *Callable);
Located keepCallable(FunctionLowering &F, Located Given, bool Moves);

} // namespace xfer::lower

#endif
