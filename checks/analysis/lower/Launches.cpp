// A launch keeps a place for each argument, so that those match the kernel's
// parameters.

#include "checks/analysis/lower/Launches.h"
#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"

using namespace clang;

namespace xfer::lower {

Operand kernelArgument(FunctionLowering &F, const Expr &Written,
                       Operand Value) {
  QualType Type = Written.getType();
  if (isAggregate(Type))
    return Value;
  if (!isTracked(Type) ||
      (Value.Is == Operand::Kind::Unknown && !isAddress(Type)))
    return Operand::none();
  if (Written.isGLValue())
    Value = F.Memory.load({Value, Type});
  Value.ReadOnly =
      Type->isPointerType() && Type->getPointeeType().isConstQualified();
  return Value;
}

void lowerLaunch(FunctionLowering &F, const CUDAKernelCallExpr &Launch) {
  auto Here = F.at(Launch.getSourceRange());
  constexpr unsigned StreamInConfig = 3;
  const CallExpr &Config = *Launch.getConfig();
  const FunctionDecl *Kernel = Launch.getDirectCallee();
  std::vector<Operand> Operands{
      Config.getNumArgs() > StreamInConfig
          ? F.Exprs.value(Config.getArg(StreamInConfig))
          : constant(0),
      Kernel ? F.Unit.deviceCode(*Kernel) : Operand::none()};
  for (const Expr *E : Launch.arguments())
    Operands.push_back(kernelArgument(F, *E, F.Exprs.evaluate(E)));
  F.B.emit({.Code = Op::Launch,
            .Name = F.Unit.string(Kernel ? qualifiedName(*Kernel) : ""),
            .Operands = std::move(Operands)});
}

} // namespace xfer::lower
