// Lowers function bodies, statements and declarations.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_STATEMENTLOWERING_H
#define XFER_CHECKS_ANALYSIS_LOWER_STATEMENTLOWERING_H

#include "checks/analysis/lower/LoweringPart.h"
#include "clang/AST/StmtCXX.h"

namespace xfer::lower {

class StatementLowering : LoweringPart {
public:
  using LoweringPart::LoweringPart;

  /// Lowers the whole of \p Function, from its parameters to its return.
  /// With \p VariantLevels, the result is its throwing variant.
  void define(const clang::FunctionDecl &Function,
              std::optional<unsigned> VariantLevels);
  void initializeGlobal(const clang::VarDecl &Variable);
  /// \p S may be null.
  void statement(const clang::Stmt *S);

private:
  /// The target of a jump.
  struct Exit {
    Builder::Label Target;
    /// The depth of the cleanup stack there.
    size_t Depth;
  };
  struct LoopParts;

  /// The stream that a parameter of this type gives, if it gives one.
  std::optional<Operand> streamIn(QualType Type, Operand Passed);
  void markGivenStreams(const clang::FunctionDecl &Function);
  void bindParameters(const clang::FunctionDecl &Function);
  void body(const clang::FunctionDecl &Function);
  void plainStatement(const clang::Stmt &S);
  void declare(const clang::VarDecl &Variable);
  void declareStatic(const clang::VarDecl &Variable);
  void ifStatement(const clang::IfStmt &If);
  void switchStatement(const clang::SwitchStmt &Switch);
  void doStatement(const clang::DoStmt &Do);
  void loop(const clang::Stmt &Whole, const LoopParts &Parts);
  void returnStatement(const clang::ReturnStmt &Return);
  void gotoStatement(const clang::GotoStmt &Goto);
  void leave(const Exit &To);
  Exit &labelFor(const void *Key);

  QualType ReturnType;
  /// Where `return` puts an aggregate, and where it puts a scalar.
  Operand ResultAddress, ReturnSlot;
  Exit Break{}, Continue{}, Epilogue{};
  /// By label declaration or `case` statement.
  llvm::DenseMap<const void *, Exit> Labels;
  /// The statements around the current one, outermost first, each with the
  /// depth of the cleanup stack before it.
  llvm::SmallVector<std::pair<const clang::Stmt *, size_t>> Enclosing;
  /// The start of the last statement. The statements of one macro share a
  /// start, and the pragmas before it apply to the first alone.
  clang::SourceLocation LastPragma;
};

} // namespace xfer::lower

#endif
