// Replaces a `malloc` or `new[]` with cudaMallocHost, and each release of its
// buffer with cudaFreeHost. Where the program might run without a GPU, the old
// calls stay as the fallback.

#include "driver/fix/rewrite/Calls.h"
#include "driver/fix/rewrite/Rewrites.h"
#include "clang/AST/DeclTemplate.h"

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
  Error findTarget();
  Expected<std::string> size();
  Error rewriteAllocation();
  Error spellType();
  Error rewriteRelease(const Place &Where, driver::Fix &Whole);
  bool needsGpuAnyway() const;
  Error checkHiddenUses(Editor &File, const ValueDecl *Holder,
                        const Stmt &User) const;

  /// The allocation with its casts.
  const Expr &Store;
  const Stmt &Statement;
  /// What the allocation is assigned to or initialises, and its address.
  std::string Target, Address;
  QualType TargetType;
  const ValueDecl *Owner = nullptr;
  /// If it initialises a member.
  const CXXConstructorDecl *Constructor = nullptr;
  bool HasFallback = true;
};

} // namespace

Error Pinner::findTarget() {
  const auto *Assignment = dyn_cast<BinaryOperator>(&Statement);
  if (Assignment && Assignment->getOpcode() == BO_Assign &&
      Assignment->getRHS() == &Store && Code.isDiscarded(Statement) &&
      !Assignment->getLHS()->HasSideEffects(Code.Context) &&
      !Statement.getBeginLoc().isMacroID()) {
    const Expr &Left = *Assignment->getLHS();
    const auto *Through = dyn_cast<UnaryOperator>(&Left);
    Owner = holderOf(Left);
    Target = Text.text(Left);
    Address = Through ? Text.text(*Through->getSubExpr()) : "&" + Target;
    TargetType = Left.getType();
  } else if (Code.initialisedBy(Store)) {
    Owner = Code.initialisedBy(Store);
    if (isa<FieldDecl>(Owner) && &Statement == &Store)
      Constructor =
          dyn_cast_if_present<CXXConstructorDecl>(Code.functionOf(Subject));
    if (!Constructor && !(isLocal(*Owner) && Code.blockOf(Statement) &&
                          Code.parent(Store) == &Statement))
      return refuse("no statement can follow the initialisation of " +
                    quoted(*Owner));
    Target = (Constructor ? "this->" : "") + Owner->getNameAsString();
    Address = "&" + Target;
    TargetType = Owner->getType();
  }
  if (Target.empty() || !TargetType->isPointerType())
    return refuse("the allocation is not simply stored in a variable");
  if (TargetType.isConstQualified() ||
      TargetType->getPointeeType().hasQualifiers())
    return refuse("'" + Target + "' is constant");
  return checkHiddenUses(Text, Owner, Subject);
}

Error Pinner::checkHiddenUses(Editor &File, const ValueDecl *Holder,
                              const Stmt &User) const {
  if (Holder &&
      File.hidesUseOf(*Holder,
                      isLocal(*Holder)
                          ? File.extent(*Code.functionOf(User)->getBody())
                          : File.wholeFile()))
    return refuse("code that is not compiled here also uses " +
                  quoted(*Holder));
  return Error::success();
}

/// Whether, without a GPU, the program has ended before the allocation, or ends
/// after it with nothing else to be seen.
bool Pinner::needsGpuAnyway() const {
  auto IsFatal = [&](const Stmt *S) { return endsWithoutGpu(Code, *S); };
  for (const Stmt *At = &Statement; At; At = Code.parent(*At))
    if (Code.blockOf(*At) && Code.functionOf(*At) == Code.functionOf(Subject) &&
        any_of(Code.before(*At), IsFatal))
      return true;
  auto IsNoticed = [&](const Stmt &S) {
    std::string Callee = libraryCallee(S);
    return isa<ReturnStmt, GotoStmt, BreakStmt, ContinueStmt, CXXThrowExpr>(
               S) ||
           callsUnknownCode(S) ||
           (!Callee.empty() &&
            !llvm::is_contained({"malloc", "calloc", "memset", "rand", "srand"},
                                Callee));
  };
  Statements Rest = Code.after(Statement);
  const auto *Next =
      find_if(Rest, [&](const Stmt *S) { return reaches(*S, IsNoticed); });
  return Next != Rest.end() && IsFatal(*Next);
}

Expected<std::string> Pinner::size() {
  const auto *New = dyn_cast<CXXNewExpr>(&Subject);
  bool IsMalloc = libraryCallee(Subject) == "malloc";
  if (!IsMalloc &&
      (!New || !New->getArraySize() || New->getNumPlacementArgs() != 0))
    return refuse("only a plain malloc or new[] can be replaced");
  const Expr &Count =
      IsMalloc ? *cast<CallExpr>(Subject).getArg(0) : **New->getArraySize();
  if (Count.HasSideEffects(Code.Context, false))
    return refuse("computing the size has a side effect");
  std::string Written = Text.text(Count);
  if (IsMalloc)
    return Written;
  if (New->getInitializationStyle() != CXXNewInitializationStyle::None ||
      !New->getAllocatedType().isTrivialType(Code.Context) ||
      !ASTContext::hasSameUnqualifiedType(New->getType(), TargetType))
    return refuse("this new[] does more than allocate");
  // Tested on the AST, since a macro may expand to a sum.
  if (isa<BinaryOperator, ConditionalOperator>(Count.IgnoreImpCasts()))
    Written = "(" + Written + ")";
  return Written + " * sizeof(*" + Target + ")";
}

/// Replaces an `auto`, which a null pointer would not give the type for.
Error Pinner::spellType() {
  const auto *Cast = dyn_cast<ExplicitCastExpr>(Store.IgnoreParenImpCasts());
  const auto *New = dyn_cast<CXXNewExpr>(&Subject);
  if (!cast<DeclStmt>(Statement).isSingleDecl() || (!Cast && !New) ||
      TargetType->getPointeeType()->isArrayType())
    return refuse("the type of " + quoted(*Owner) + " cannot be written");
  std::string Type = Text.text(Text.extent(
      (Cast ? Cast->getTypeInfoAsWritten() : New->getAllocatedTypeSourceInfo())
          ->getTypeLoc()
          .getSourceRange()));
  Text.replace({Text.statement(Statement).Begin,
                Text.extent(Owner->getLocation()).Begin},
               Type + (!Cast                  ? " *"
                       : Type.ends_with(" *") ? ""
                                              : " "));
  return Error::success();
}

Error Pinner::rewriteAllocation() {
  Expected<std::string> Bytes = size();
  if (!Bytes)
    return Bytes.takeError();
  auto Overloads = Code.lookup("cudaMallocHost", Subject);
  if (Overloads.empty())
    return refuse("'cudaMallocHost' is not declared there");
  bool TakesAnyPointer = !TargetType.hasQualifiers() &&
                         any_of(Overloads, llvm::IsaPred<TemplateDecl>);
  std::string Call =
      (TakesAnyPointer ? "cudaMallocHost(" : "cudaMallocHost((void **)") +
      Address + ", " + *Bytes + ")";
  std::string Lines = checked(Code, Text, Call, Statement, /*MustEnd=*/true);
  HasFallback = Lines == Call || !needsGpuAnyway();
  Lines = HasFallback ? Text.guarded(Call + " != cudaSuccess",
                                     Target + " = " + Text.text(Store) + ";")
                      : Lines + ";";
  if (isa<BinaryOperator>(Statement)) {
    Text.replaceWithLines(Statement, Lines);
    return Error::success();
  }

  Statements Others = childrenOf(Statement);
  if (Constructor) {
    Others.clear();
    for (const CXXCtorInitializer *Each : Constructor->inits())
      Others.push_back(Each->getInit());
  }
  // What is initialised with the buffer now runs before the allocation.
  for (const Stmt *Other : Others)
    if (Other != &Store &&
        (mentions(*Other, *Owner) ||
         cast<Expr>(Other)->HasSideEffects(Code.Context, false) ||
         reaches(*Other, [&](const Stmt &S) { return named(S) == Owner; })))
      return refuse("the other initialisers depend on the allocation");
  Text.replace(Text.extent(Store), Code.nullPointer());
  if (Constructor)
    Text.insertAtStart(*Constructor->getBody(), Lines);
  else
    Text.insertAfter(Statement, Lines);
  return Owner->getType()->getContainedAutoType() ? spellType()
                                                  : Error::success();
}

/// A release may lie in a header, so each has an editor of its own.
Error Pinner::rewriteRelease(const Place &Where, driver::Fix &Whole) {
  Statements Instances = Code.at(Where);
  if (Instances.empty())
    return refuse(
        "the buffer is released in another source file, or by a library");
  const auto &Release = *cast<Expr>(Instances[0]);
  const auto &Pointer = *cast<Expr>(childrenOf(Release).back());
  Editor File(Code, Release);
  if (!File.spellsOut(Release))
    return refuse("a release lies in a macro's definition");
  if (File.wrapperOf(Release) != "" ||
      (isa<CallExpr>(Release) && libraryCallee(Release) != "free" &&
       libraryCallee(Release) != "std::free") ||
      Pointer.HasSideEffects(Code.Context))
    return refuse("a release is not a statement of its own");
  if (Code.lookup("cudaFreeHost", Release).empty())
    return refuse(
        "'cudaFreeHost' is not declared where the buffer is released");
  if (Error Doubt = checkHiddenUses(File, holderOf(Pointer), Release))
    return Doubt;
  bool IsConstant =
      Pointer.IgnoreImpCasts()->getType()->getPointeeType().hasQualifiers();
  std::string Call = (IsConstant ? "cudaFreeHost((void *)" : "cudaFreeHost(") +
                     File.text(Pointer) + ")";
  File.replaceWithLines(
      Release, HasFallback
                   ? File.guarded(Call + " != cudaSuccess", File.copy(Release))
                   : checked(Code, File, Call, Release) + ";");
  Expected<driver::Fix> Part = File.finish("", Editor::Safety::NeedsJudgement);
  if (!Part)
    return Part.takeError();
  llvm::append_range(Whole.Edits, Part->Edits);
  return Error::success();
}

Expected<driver::Fix> Pinner::run() {
  for (auto Step : {&Pinner::findTarget, &Pinner::rewriteAllocation})
    if (Error Doubt = (this->*Step)())
      return Doubt;
  Expected<driver::Fix> Whole =
      Text.finish("pin '" + Target + "' with cudaMallocHost",
                  Editor::Safety::NeedsJudgement);
  if (!Whole)
    return Whole;
  for (const Place &Where : Known.Releases)
    if (Error Doubt = rewriteRelease(Where, *Whole))
      return Doubt;
  llvm::sort(Whole->Edits);
  return Whole;
}

Expected<driver::Fix> pinBuffer(const RewriteJob &Job) {
  return Pinner(Job).run();
}

} // namespace xfer::rewrite
