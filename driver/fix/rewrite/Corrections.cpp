// The fixes for calls that are plainly wrong: a copy's kind, and a release.

#include "driver/fix/rewrite/Calls.h"
#include "driver/fix/rewrite/Rewrites.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace xfer::rewrite {

Expected<driver::Fix> correctCopyKind(const RewriteJob &Job) {
  for (const Expr *Argument : cast<CallExpr>(Job.Subject).arguments()) {
    const auto *Kind = dyn_cast_if_present<EnumConstantDecl>(
        named(*Argument->IgnoreParenImpCasts()));
    if (!Kind || !Kind->getName().starts_with("cudaMemcpy"))
      continue;
    Job.Text.replace(Job.Text.extent(*Argument), Job.Request.Replacement);
    return Job.Text.finish("pass " + Job.Request.Replacement,
                           Editor::Safety::Safe);
  }
  return refuse("the kind is not written in the call");
}

/// Null if \p Release does more than give memory back.
static const Expr *releasedPointer(const Expr &Release) {
  if (const auto *Delete = dyn_cast<CXXDeleteExpr>(&Release))
    return Delete->getDestroyedType().isDestructedType()
               ? nullptr
               : Delete->getArgument();
  const auto *Call = dyn_cast<CallExpr>(&Release);
  return Call && !libraryCallee(*Call).empty() && Call->getNumArgs() == 1
             ? Call->getArg(0)
             : nullptr;
}

/// `delete` takes the very type that was allocated.
static Expected<std::string> deletion(const RewriteJob &Job,
                                      const Expr &Pointer) {
  const Expr &Typed = *Pointer.IgnoreParenCasts();
  Statements Origins = Job.Code.at(Job.Request.Anchor);
  if (Origins.empty() || !all_of(Origins, [&](const Stmt *Origin) {
        const auto *New = dyn_cast<CXXNewExpr>(Origin);
        return New && !New->getAllocatedType().isDestructedType() &&
               ASTContext::hasSameType(New->getType(), Typed.getType());
      }))
    return refuse("the pointer is not known to have the plain type that was "
                  "allocated");
  std::string Operand = Job.Text.text(Typed);
  if (isa<BinaryOperator, ConditionalOperator>(Typed))
    Operand = "(" + Operand + ")";
  return Job.Request.Replacement + " " + Operand;
}

static Expected<std::string> releaseOf(const RewriteJob &Job,
                                       const Expr &Pointer) {
  StringRef Right = Job.Request.Replacement;
  QualType Type = Pointer.IgnoreImpCasts()->getType();
  if (Right.starts_with("delete"))
    return deletion(Job, Pointer);
  if (Right == "munmap")
    return refuse("munmap needs the length of the mapping");
  if (any_of(Job.Code.at(Job.Request.Anchor), [](const Stmt *Origin) {
        return calleeHas(*Origin, ir::Trait::CudaArray);
      }))
    return refuse("a CUDA array has a release of its own");
  // The driver API declares most names with a version.
  if (Job.Code.lookup(Right, Job.Subject).empty() &&
      Job.Code.lookup((Right + "_v2").str(), Job.Subject).empty())
    return refuse("'" + Right +
                  "' is not declared there, or means something else");

  std::string Argument = Job.Text.text(Pointer);
  bool WantsInteger = Right == "cuMemFree";
  if (WantsInteger
          ? Type->isPointerType()
          : !Type->isPointerType() || Type->getPointeeType().hasQualifiers())
    Argument = (WantsInteger ? "(CUdeviceptr)(" : "(void *)(") + Argument + ")";
  return (Right + "(" + Argument + ")").str();
}

Expected<driver::Fix> correctRelease(const RewriteJob &Job) {
  auto [Request, Known, Code, Release, Text] = Job;
  const Expr *Pointer = releasedPointer(Release);
  if (!Pointer)
    return refuse("the release does more than give memory back");
  Expected<std::string> Right = releaseOf(Job, *Pointer);
  if (!Right)
    return Right.takeError();

  ir::ApiFamily NewApi = ir::familyOf(Request.Replacement);
  const Stmt &Statement = Code.statementOf(Release);
  if (NewApi == ir::familyOf(libraryCallee(Release)))
    Text.replace(Text.extent(Release), *Right);
  else if (!Text.wrapperOf(Release))
    return refuse("the result of the release is used");
  else
    Text.replace(Text.statement(Statement),
                 (NewApi == ir::ApiFamily::Runtime
                      ? checked(Code, Text, *Right, Statement)
                      : *Right) +
                     ";");
  return Text.finish("release it with " + Request.Replacement,
                     Editor::Safety::Safe);
}

} // namespace xfer::rewrite
