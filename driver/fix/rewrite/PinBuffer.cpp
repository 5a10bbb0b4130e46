// Replaces a `malloc` or `new[]` with cudaMallocHost, and each release of its
// buffer with cudaFreeHost.

#include "driver/fix/rewrite/Borrows.h"
#include "driver/fix/rewrite/Calls.h"
#include "driver/fix/rewrite/Rewrites.h"
#include "clang/AST/TypeLoc.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace xfer::rewrite {
namespace {

class Pinner : RewriteJob {
public:
  explicit Pinner(const RewriteJob &Job)
      : RewriteJob(Job), Store(Code.withCasts(Subject)),
        Statement(Code.statementOf(Subject)) {}

  Expected<driver::Fix> run();

private:
  Error findOwner();
  Expected<std::string> size();
  Error rewriteAllocation();
  Error rewriteDeclaration(const std::string &Call);
  Error rewriteReleases(const Borrows &Uses);
  Error checkResets(const Borrows &Uses) const;

  /// The allocation with its casts.
  const Expr &Store;
  const Stmt &Statement;
  const ValueDecl *Owner = nullptr;
  /// What the allocation is assigned to or initialises.
  std::string Target;
  QualType TargetType;
};

} // namespace

/// Whether no other source file can name \p Owner by including a header.
static bool isConfined(const Syntax &Code, const ValueDecl &Owner) {
  if (isLocal(Owner))
    return !isa<ParmVarDecl>(Owner);
  if (const auto *Variable = dyn_cast<VarDecl>(&Owner);
      Variable && !Variable->hasDefinition())
    return false;
  if (Code.Sources.isInMainFile(Owner.getLocation()))
    return true;
  const auto *Class = dyn_cast<CXXRecordDecl>(Owner.getDeclContext());
  return Class && Owner.getAccess() == AS_private && !Class->hasFriends() &&
         all_of(Class->methods(), [](const CXXMethodDecl *Method) {
           return !Method->isUserProvided() || Method->isDefined();
         });
}

Error Pinner::findOwner() {
  const auto *Assignment = dyn_cast<BinaryOperator>(&Statement);
  if (isa<DeclStmt>(Statement) && Code.blockOf(Statement) &&
      Code.parent(Store) == &Statement) {
    Owner = Code.initialisedBy(Store);
    Target = Owner->getName();
    TargetType = Owner->getType();
    if (!isLocal(*Owner))
      return refuse("a static variable is initialised only once");
  } else if (Assignment && Assignment->getOpcode() == BO_Assign &&
             Assignment->getRHS() == &Store && Code.isDiscarded(Statement) &&
             !Assignment->getLHS()->HasSideEffects(Code.Context)) {
    Owner = holderOf(*Assignment->getLHS());
    Target = Text.text(*Assignment->getLHS());
    TargetType = Assignment->getType();
  }
  if (!Owner || !TargetType->isPointerType() ||
      !ASTContext::hasSameType(
          Code.Context.getBaseElementType(Owner->getType()), TargetType))
    return refuse("the allocation is not simply stored in a variable");
  if (TargetType.isConstQualified() ||
      TargetType->getPointeeType().hasQualifiers())
    return refuse(quoted(*Owner) + " is constant");
  if (!isConfined(Code, *Owner))
    return refuse("code in other files may release " + quoted(*Owner));
  return Error::success();
}

Expected<std::string> Pinner::size() {
  if (libraryCallee(Subject) == "malloc")
    return Text.text(*cast<CallExpr>(Subject).getArg(0));
  const auto *New = dyn_cast<CXXNewExpr>(&Subject);
  if (!New || !New->getArraySize() || New->getNumPlacementArgs() != 0)
    return refuse("only a plain malloc or new[] can be replaced");
  if (New->getInitializationStyle() != CXXNewInitializationStyle::None ||
      !New->getAllocatedType().isTrivialType(Code.Context) ||
      !ASTContext::hasSameUnqualifiedType(New->getType(), TargetType))
    return refuse("this new[] does more than allocate");
  const Expr &Count = **New->getArraySize();
  std::string Written = Text.text(Count);
  // Tested on the AST, since a macro may expand to a sum.
  if (isa<BinaryOperator, ConditionalOperator>(Count.IgnoreImpCasts()))
    Written = "(" + Written + ")";
  return Written + " * sizeof(*" + Target + ")";
}

Error Pinner::rewriteDeclaration(const std::string &Call) {
  const auto &Declaration = cast<DeclStmt>(Statement);
  for (const Stmt *Other : childrenOf(Declaration))
    if (Other != &Store &&
        (mentions(*Other, *Owner) ||
         cast<Expr>(Other)->HasSideEffects(Code.Context, false)))
      return refuse("the rest of the declaration depends on the allocation");
  if (Owner->getType()->getContainedAutoType()) {
    const auto *Cast = dyn_cast<ExplicitCastExpr>(Store.IgnoreParenImpCasts());
    const auto *New = dyn_cast<CXXNewExpr>(&Subject);
    if (!Declaration.isSingleDecl() || (!Cast && !New) ||
        TargetType->getPointeeType()->isArrayType())
      return refuse("the type of " + quoted(*Owner) + " cannot be written");
    std::string Type =
        Text.text(Text.extent((Cast ? Cast->getTypeInfoAsWritten()
                                    : New->getAllocatedTypeSourceInfo())
                                  ->getTypeLoc()
                                  .getSourceRange()));
    Text.replace({Text.statement(Statement).Begin,
                  Text.extent(Owner->getLocation()).Begin},
                 Type + (!Cast                  ? " *"
                         : Type.ends_with(" *") ? ""
                                                : " "));
  }
  Text.replace(Text.extent(Store),
               Code.Context.getLangOpts().CPlusPlus11 ? "nullptr" : "NULL");
  Text.insertAfter(Statement, checked(Code, Text, Call, Statement) + ";");
  return Error::success();
}

Error Pinner::rewriteAllocation() {
  Expected<std::string> Bytes = size();
  if (!Bytes)
    return Bytes.takeError();
  auto Overloads = Code.lookup("cudaMallocHost", Statement);
  if (Overloads.empty())
    return refuse("'cudaMallocHost' is not declared there");
  bool TakesAnyPointer = !TargetType.hasQualifiers() &&
                         any_of(Overloads, llvm::IsaPred<TemplateDecl>);
  std::string Call =
      (TakesAnyPointer ? "cudaMallocHost(&" : "cudaMallocHost((void **)&") +
      Target + ", " + *Bytes + ")";
  if (Statement.getBeginLoc().isMacroID() && !isa<DeclStmt>(Statement))
    return refuse("the allocation is the argument of a macro");
  if (isa<DeclStmt>(Statement))
    return rewriteDeclaration(Call);

  std::string Checked = checked(Code, Text, Call, Statement);
  // With no error-checking macro, set the pointer to null on failure as malloc
  // does, since the code may test it.
  if (Checked == Call && Code.blockOf(Statement))
    Checked = "if (" + Call + " != cudaSuccess) " + Target + " = NULL";
  Text.replace(Text.extent(Statement), Checked);
  return Error::success();
}

Error Pinner::rewriteReleases(const Borrows &Uses) {
  Statements Releases;
  for (auto [Use, Kind] : Uses)
    if (Kind == Borrow::Release)
      Releases.push_back(Use);
  for (const Place &Known : Request.Releases)
    if (none_of(Releases, [&](const Stmt *S) { return Code.isAt(*S, Known); }))
      return refuse("the buffer is also released by another way");
  if (Releases.empty() && !isLocal(*Owner) && Owner->isExternallyVisible())
    return refuse("code in other files may release " + quoted(*Owner));

  for (const Stmt *Release : Releases) {
    const auto &Pointer = *cast<Expr>(childrenOf(*Release).back());
    // A release through another variable may free other buffers too.
    if (holderOf(Pointer) != Owner)
      return refuse("the buffer is released under another name");
    if (!Text.spellsOut(*Release))
      return refuse("a release lies in a macro's definition, or another file");
    if (Text.wrapperOf(*cast<Expr>(Release)) != "")
      return refuse("a release is not a statement of its own");
    Text.replace(Text.extent(*Release),
                 checked(Code, Text, "cudaFreeHost(" + Text.text(Pointer) + ")",
                         *Release));
  }
  return Error::success();
}

/// The calls that lead to a device reset, each with the name of that reset.
static std::vector<std::pair<const CallExpr *, std::string>>
findResets(const Syntax &Code) {
  std::string Reset;
  auto IsReset = [&](const Stmt &S) {
    if (!calleeHas(S, ir::Trait::ResetsContext) || precedesExit(Code, S))
      return false;
    Reset = libraryCallee(S);
    return true;
  };
  std::vector<std::pair<const CallExpr *, std::string>> Found;
  if (any_of(make_pointee_range(Code.calls()), IsReset))
    for (const CallExpr *Call : Code.calls())
      if (reaches(*Call, IsReset))
        Found.emplace_back(Call, Reset);
  return Found;
}

/// A device reset frees pinned memory, but not memory from malloc.
Error Pinner::checkResets(const Borrows &Uses) const {
  auto IsUse = [&](const Stmt &S) { return Uses.contains(&S); };
  for (const auto &[Call, Reset] : Code.once<findResets>()) {
    const FunctionDecl *Caller = Code.functionOf(*Call);
    if (!Caller || (isLocal(*Owner) && Caller != Code.functionOf(Subject)))
      continue;
    // In a loop, an earlier statement also runs later, in the next iteration.
    for (const Stmt *At = Call; At; At = Code.parent(*At))
      if ((loopBody(*At) && reaches(*At, IsUse)) ||
          any_of(Code.after(*At),
                 [&](const Stmt *Later) { return reaches(*Later, IsUse); }))
        return refuse(Reset + " would release it while it is in use");
  }
  return Error::success();
}

Expected<driver::Fix> Pinner::run() {
  if (Error Doubt = findOwner())
    return Doubt;
  if (Error Doubt = rewriteAllocation())
    return Doubt;
  Expected<Borrows> Uses = findBorrows(Code, Text, *Owner, Store);
  if (!Uses)
    return Uses.takeError();
  if (const Stmt *Race = findRace(Code, *Uses))
    return refuse(
        "no wait is known to protect the use of the buffer in line " +
        Twine(Code.Sources.getExpansionLineNumber(Race->getBeginLoc())));
  if (Error Doubt = checkResets(*Uses))
    return Doubt;
  if (Error Doubt = rewriteReleases(*Uses))
    return Doubt;
  return Text.finish("pin " + quoted(*Owner) + " with cudaMallocHost",
                     Editor::Safety::NeedsJudgement);
}

Expected<driver::Fix> pinBuffer(const RewriteJob &Job) {
  return Pinner(Job).run();
}

} // namespace xfer::rewrite
