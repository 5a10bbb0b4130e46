// The user's functions that library code with no model may run. Their addresses
// become further arguments of its call, which is how the IR says so.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_CALLBACKS_H
#define XFER_CHECKS_ANALYSIS_LOWER_CALLBACKS_H

#include "checks/analysis/lower/LoweringPart.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace xfer::lower {

class Callbacks {
public:
  /// \p Library is the function or the class that may run them.
  Callbacks(FunctionLowering &F, const clang::Decl &Library)
      : F(F), Library(Library) {}

  /// Adds what the library may run when it is handed \p Argument.
  void addArgument(const clang::Expr &Argument);
  /// The same for an object. Only one that the library may change can be
  /// destroyed, or lose its elements.
  void addObject(clang::QualType Type, bool MayChange);

  bool empty() const { return Functions.empty() && !any(Hidden); }
  /// Appends the addresses to the operands of a library call. Code that has no
  /// address gets a call of its own, which is emitted here.
  void appendTo(std::vector<Operand> &Operands);

private:
  void addUsersClass(const clang::CXXRecordDecl &Class, bool MayDestroy);
  void addCallOperators(const clang::CXXRecordDecl &Class);
  void add(const clang::FunctionDecl &Function);

  FunctionLowering &F;
  const clang::Decl &Library;
  llvm::SmallSetVector<const clang::FunctionDecl *, 4> Functions;
  /// What the code that has no address may do.
  ir::Behavior Hidden = ir::Behavior::None;
  llvm::SmallPtrSet<const clang::CXXRecordDecl *, 8> Seen;
};

} // namespace xfer::lower

#endif
