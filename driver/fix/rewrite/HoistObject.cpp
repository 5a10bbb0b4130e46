// Declares an object that owns device memory in front of its loop. A vector
// gets its contents anew in each iteration; another object is made once.

#include "driver/fix/rewrite/Calls.h"
#include "driver/fix/rewrite/Loops.h"

using namespace clang;

namespace xfer::rewrite {

/// The statements that give \p Vector, which may hold anything, the contents
/// that \p Made would.
static Expected<std::string> refill(Editor &Text, const VarDecl &Vector,
                                    const CXXConstructExpr &Made) {
  ArrayRef<const Expr *> Arguments = writtenArguments(Made);
  const auto *Class =
      cast<ClassTemplateSpecializationDecl>(Made.getConstructor()->getParent());
  if (Made.isListInitialization() || Arguments.size() > 2 ||
      !Class->getTemplateArgs()[0].getAsType().isTriviallyCopyableType(
          Vector.getASTContext()) ||
      any_of(Made.getConstructor()->parameters(), [&](const ParmVarDecl *Each) {
        return ASTContext::hasSameUnqualifiedType(
                   Each->getType().getNonReferenceType(),
                   Class->getTemplateArgs()[1].getAsType()) ||
               StringRef(Each->getType().getAsString()).contains("_init_t");
      }))
    return refuse("no assignment does what this constructor does");
  std::string Name = Vector.getNameAsString();
  if (Arguments.empty())
    return Name + ".clear();";
  std::string First = Text.text(*Arguments[0]);
  if (Arguments.size() == 2)
    return Name + ".assign(" + First + ", " + Text.text(*Arguments[1]) + ");";
  if (Arguments[0]->getType()->isIntegerType())
    return Name + ".clear();\n" + Name + ".resize(" + First + ");";
  return Name + " = " + First + ";";
}

/// The destructor waited for the device at the end of \p Block.
static Error keepWait(const RewriteJob &Job, const CompoundStmt &Block) {
  if (!jumpsOutOf(Job.Code, Block).empty() ||
      anyIn(Block, llvm::IsaPred<GotoStmt, CXXTryStmt>))
    return refuse("a jump would miss the wait that stands for the release");
  constexpr llvm::StringLiteral Wait = "cudaDeviceSynchronize";
  if (Job.Code.lookup(Wait, Job.Subject).empty())
    return refuse("'" + Wait + "' is not declared there");
  Job.Text.insertAfter(
      *Block.body_back(),
      KeptWaitComment.str() + "\n" +
          checked(Job.Code, Job.Text, Wait + "()", *Block.body_back()) + ";");
  return Error::success();
}

Expected<driver::Fix> hoistObject(const RewriteJob &Job) {
  auto [Request, Known, Code, Subject, Text] = Job;
  const auto *Made = dyn_cast<CXXConstructExpr>(&Subject);
  const auto *Declaration = dyn_cast<DeclStmt>(&Code.statementOf(Subject));
  const auto *Object = Declaration && Declaration->isSingleDecl()
                           ? dyn_cast<VarDecl>(Declaration->getSingleDecl())
                           : nullptr;
  if (!Made || !Object || Object->getInit()->IgnoreImplicit() != Made ||
      !isLocal(*Object) || Object->getType()->isReferenceType() ||
      !Code.blockOf(*Declaration))
    return refuse(
        "the memory is not that of an object with a declaration of its own");
  Expected<const Stmt &> Loop = findLoop(Job, Subject);
  if (!Loop)
    return Loop.takeError();
  if (Error Doubt = checkWiderScope(Code, *Loop, *Object))
    return Doubt;
  if (Error Doubt = Known.Waits.empty()
                        ? Error::success()
                        : keepWait(Job, *Code.blockOf(*Declaration)))
    return Doubt;

  if (StringRef(libraryCallee(Subject)).starts_with("thrust::device_vector")) {
    Expected<std::string> Refill = refill(Text, *Object, *Made);
    if (!Refill)
      return Refill.takeError();
    if (Object->getType().isConstQualified() ||
        !isKnownBefore(Code, *Loop, Object->getType()))
      return refuse("the type of " + quoted(*Object) + " does not allow it");
    Extent Whole = Text.statement(*Declaration);
    Text.insertBefore(
        *Loop,
        Text.text({Whole.Begin, Text.extent(Object->getLocation()).End}) + ";");
    Text.replaceWithLines(*Declaration, *Refill);
  } else if (!libraryCallee(Subject).empty()) {
    return refuse("it is not known how an object of this class is reused");
  } else if (!opensLoop(Code, *Loop, *Declaration)) {
    return refuse(quoted(*Object) +
                  " would be made where the loop might never get to it");
  } else if (dependsOnLoop(Code, *Loop, *Declaration) ||
             any_of(Made->arguments(), [&](const Expr *Each) {
               return Each->HasSideEffects(Job.Code.Context, false);
             })) {
    return refuse("the declaration of " + quoted(*Object) +
                  " depends on the loop");
  } else {
    Text.insertBefore(*Loop, Text.cut(*Declaration));
  }
  return Text.finish("keep " + quoted(*Object) +
                         " from one iteration to the next",
                     Editor::Safety::NeedsJudgement);
}

} // namespace xfer::rewrite
