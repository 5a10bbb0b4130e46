// The context in which one function is lowered: its builder, and one object for
// each part of the language. Library models reach the lowering through it.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_FUNCTIONLOWERING_H
#define XFER_CHECKS_ANALYSIS_LOWER_FUNCTIONLOWERING_H

#include "checks/analysis/lower/CallLowering.h"
#include "checks/analysis/lower/CleanupStack.h"
#include "checks/analysis/lower/ExceptionLowering.h"
#include "checks/analysis/lower/ExpressionLowering.h"
#include "checks/analysis/lower/MemoryLowering.h"
#include "checks/analysis/lower/ModuleLowering.h"
#include "checks/analysis/lower/ObjectLowering.h"
#include "checks/analysis/lower/StatementLowering.h"
#include "llvm/Support/SaveAndRestore.h"

namespace xfer::lower {

class FunctionLowering {
public:
  explicit FunctionLowering(ModuleLowering &Unit)
      : Unit(Unit), Context(Unit.Context), Models(Unit.Models) {}
  FunctionLowering(const FunctionLowering &) = delete;

  /// Sets the place of the instructions that follow, until it is destroyed.
  [[nodiscard]] llvm::SaveAndRestore<ir::SpanId> at(clang::SourceRange Range) {
    ir::SpanId Span = InLibrary ? 0 : Unit.span(Range);
    return {B.Where, Span ? Span : B.Where};
  }

  ModuleLowering &Unit;
  clang::ASTContext &Context;
  const ModelRegistry &Models;
  Builder B;

  /// Whether this is a library's function, whose instructions have no place.
  bool InLibrary = false;
  Operand This;
  /// `this` and the parameters, as they were passed.
  std::vector<Operand> Parameters;

  StatementLowering Stmts{*this, B, Context};
  ExpressionLowering Exprs{*this, B, Context};
  CallLowering Calls{*this, B, Context};
  ObjectLowering Objects{*this, B, Context};
  MemoryLowering Memory{*this, B, Context};
  ExceptionLowering Exceptions{*this, B, Context};
  CleanupStack Cleanups{Objects};
};

} // namespace xfer::lower

#endif
