// Lowers calls and kernel launches, and passes their arguments.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_CALLLOWERING_H
#define XFER_CHECKS_ANALYSIS_LOWER_CALLLOWERING_H

#include "checks/analysis/lower/LoweringPart.h"

namespace xfer::lower {

class CallLowering : LoweringPart {
public:
  using LoweringPart::LoweringPart;

  Operand call(const clang::CallExpr &Call, Operand Into);
  /// Lowers the call by its API row or its library's model, if it has one.
  Modelled modelledCall(const CallSite &Site);
  /// Lowers the call to a call instruction.
  Operand plainCall(const CallSite &Site, bool Virtually);

  /// If \p Site calls library code that is not followed, adds the user's
  /// functions that this may run to its \p Operands.
  void appendCallbacks(const CallSite &Site, std::vector<Operand> &Operands);

  /// Evaluates \p E, and notes what a callee with no body can reach through it.
  Operand argument(const Expr *E);
  /// The address of the object that is called or constructed.
  Operand objectOf(const CallSite &Site);
  /// \p Value as the argument for a parameter of this type.
  Operand adapt(Located Value, QualType Parameter);
  Operand virtualCallee(Operand Object, const clang::CXXRecordDecl &Class,
                        const clang::CXXMethodDecl &Method);
  /// The same, even for a library's method, which is else library code.
  Operand overrider(Operand Object, const clang::CXXRecordDecl &Class,
                    const clang::CXXMethodDecl &Method);
  /// An aggregate is returned at \p Result, or in a temporary if that is none.
  Operand emitCall(Operand Callee, std::vector<Operand> Operands,
                   QualType ResultType, Operand Result);

  /// Calls \p Callee on objects in memory, with its default arguments.
  Operand callWith(const clang::FunctionDecl &Callee, Operand Object,
                   llvm::ArrayRef<Located> Values, Operand Result = {});
  /// Calls a function, a pointer to one or a function object, as `std::invoke`
  /// does.
  Operand invoke(Located Callable, llvm::ArrayRef<Located> Values,
                 Operand Result = {});
  /// Lets unknown library code read, write and keep \p Object.
  void handToLibrary(Located Object);

private:
  const Expr *withoutBaseCasts(const Expr *E) const;
  Operand baseOf(Located Object, const clang::FunctionDecl &Method);
  Operand receiver(Located Value);
  Modelled libraryCall(CallSite Site);
};

} // namespace xfer::lower

#endif
