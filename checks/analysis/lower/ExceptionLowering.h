// Lowers `try` and `throw`, and the edges from calls to handlers.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_EXCEPTIONLOWERING_H
#define XFER_CHECKS_ANALYSIS_LOWER_EXCEPTIONLOWERING_H

#include "checks/analysis/lower/LoweringPart.h"
#include "checks/analysis/lower/Throws.h"
#include "clang/AST/StmtCXX.h"

namespace xfer::lower {

class ExceptionLowering : LoweringPart {
public:
  using LoweringPart::LoweringPart;

  /// \p Body lowers what the handlers cover. With \p Rethrows, a handler that
  /// reaches its end throws again, as a constructor's does.
  void tryStatement(const clang::CXXTryStmt &Try, Builder::Code Body,
                    bool Rethrows = false);
  void throwExpression(const clang::CXXThrowExpr &Throw);

  /// Emits a call of the user's code, and the paths on which it throws.
  /// \p Callee is null if it is chosen at run time.
  Operand call(const clang::FunctionDecl *Callee, Operand Target,
               const std::vector<Operand> &Operands, QualType ResultType,
               Operand Result);
  /// Adds the path on which the library call that was just emitted has thrown.
  void afterLibraryCall(const clang::FunctionDecl &Callee);

  /// Makes this function a throwing variant: a copy that returns only when it
  /// throws, with the kind of the exception. It has variants of \p Levels more
  /// levels of callees.
  void beginVariant(unsigned Levels);
  /// \p Made is what the function gives its caller when it does not throw, or
  /// none.
  void endVariant(Operand Made);

private:
  struct Handler {
    const clang::CXXCatchStmt *Catch;
    Builder::Label Start;
    /// Whether it is worth an edge from a call.
    bool Matters;
    llvm::SmallSetVector<unsigned, 2> Caught;
  };
  struct Scope {
    /// The depth of the cleanup stack outside the `try`.
    size_t Depth;
    llvm::SmallVector<Handler, 2> Handlers;
    unsigned Guesses = 0;
  };
  struct Variant {
    unsigned Levels;
    Builder::Label Exit;
    Operand KindSlot;
  };
  enum class Match { Never, Maybe, Always };

  Match match(const Handler &With, unsigned Kind) const;
  bool isAwaited(unsigned Kind) const;
  bool takeGuess(unsigned Kind);
  void raise(unsigned Kind, bool ByCall);
  void rethrow();
  void callVariant(const clang::FunctionDecl &Callee,
                   std::vector<Operand> Operands,
                   llvm::ArrayRef<unsigned> Kinds);
  unsigned levels() const;

  llvm::SmallVector<Scope *> Open;
  /// The handler that is being lowered.
  const Handler *Handling = nullptr;
  std::optional<Variant> AsVariant;
  unsigned VariantCalls = 0;
};

} // namespace xfer::lower

#endif
