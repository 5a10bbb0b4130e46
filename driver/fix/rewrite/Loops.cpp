// A declaration that leaves its loop gets a wider scope, and runs even if the
// loop does not.

#include "driver/fix/rewrite/Loops.h"
#include "checks/analysis/lower/models/Models.h"
#include "driver/fix/rewrite/Calls.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;

namespace xfer::rewrite {

Expected<const Stmt &> findLoop(const RewriteJob &Job, const Stmt &Inner) {
  const Syntax &Code = Job.Code;
  for (const Stmt *Loop : Code.at(Job.Request.Anchor)) {
    if (!Code.isWithin(Inner, *Loop) ||
        Code.functionOf(Inner) != Code.functionOf(*Loop))
      continue;
    if (!Code.blockOf(*Loop) || Loop->getBeginLoc().isMacroID())
      return refuse("the loop is not a statement of a block");
    for (const Stmt *At = &Inner; At != Code.parent(*Loop);
         At = Code.parent(*At))
      if (loopBody(*At) && Job.Text.mayHavePragma(*At))
        return refuse("a pragma governs the loop");
    if (Job.Text.hasConditionalCode(Job.Text.statement(*Loop)))
      return refuse("the loop has code that is compiled conditionally");
    if (anyIn(*Loop, llvm::IsaPred<LabelStmt>))
      return refuse("the loop has a label");
    return *Loop;
  }
  return refuse("the loop is not written in this function");
}

/// Whether \p S is a loop like `for (int I = 0; I < 10; ...)`.
static bool isSureToRun(const Syntax &Code, const Stmt &S) {
  const auto *Loop = dyn_cast<ForStmt>(&S);
  const auto *Start =
      Loop ? dyn_cast_if_present<DeclStmt>(Loop->getInit()) : nullptr;
  const auto *Test =
      Start ? dyn_cast_if_present<BinaryOperator>(Loop->getCond()) : nullptr;
  if (!Test || !Start->isSingleDecl() ||
      !llvm::is_contained({BO_LT, BO_LE}, Test->getOpcode()))
    return false;
  const auto *Counter = dyn_cast_if_present<VarDecl>(
      named(*Test->getLHS()->IgnoreParenImpCasts()));
  if (Counter != Start->getSingleDecl() || !Counter->hasInit())
    return false;
  std::optional<int64_t> First = Code.constant(*Counter->getInit());
  return First >= 0 && First < Code.constant(*Test->getRHS());
}

bool opensLoop(const Syntax &Code, const Stmt &Loop, const Stmt &Statement) {
  auto IsQuiet = [&](const Stmt *Earlier) {
    return isa<DeclStmt>(Earlier) &&
           none_of(allIn<Expr>(*Earlier), [&](const Expr *E) {
             return E->HasSideEffects(Code.Context);
           });
  };
  for (const Stmt *At = &Statement; At != &Loop; At = Code.parent(*At))
    if (Code.blockOf(*At) ? !all_of(Code.before(*At), IsQuiet)
                          : !isSureToRun(Code, *Code.parent(*At)))
      return false;
  return true;
}

Error checkWiderScope(const Syntax &Code, const Stmt &Loop,
                      const VarDecl &Variable) {
  auto IsNamesake = [&](const Decl *Other) {
    const auto *Named = dyn_cast_if_present<NamedDecl>(Other);
    return Named && Named != &Variable &&
           Named->getDeclName() == Variable.getDeclName();
  };
  const CompoundStmt &Block = *Code.blockOf(Loop);
  // The block shares its scope with parameters, and with the head of a loop.
  Statements Peers = childrenOf(Block);
  if (const Stmt *Owner = Code.parent(Block))
    append_range(Peers, childrenOf(*Owner));
  append_range(Peers, allIn<DeclStmt>(Loop));
  bool Clashes = any_of(Code.functionOf(Loop)->parameters(), IsNamesake) ||
                 any_of(Peers, [&](const Stmt *S) {
                   return isa<DeclStmt>(S) &&
                          any_of(cast<DeclStmt>(S)->decls(), IsNamesake);
                 });
  if (Clashes || anyIn(Block, [&](const Stmt &S) {
        const ValueDecl *D = named(S);
        return IsNamesake(D) &&
               (!isLocal(*D) ||
                Code.precedes(D->getLocation(), Block.getBeginLoc()));
      }))
    return refuse("outside the loop, " + quoted(Variable) +
                  " names something else");
  if (any_of(Code.after(Loop), [](const Stmt *S) {
        return isa<SwitchCase>(S) || anyIn(*S, llvm::IsaPred<LabelStmt>);
      }))
    return refuse("a jump would pass the declaration of " + quoted(Variable));
  return Error::success();
}

static bool isDeclaredIn(const Syntax &Code, const Decl &D, const Stmt &S) {
  CharSourceRange Text = Code.Sources.getExpansionRange(S.getSourceRange());
  return D.getLocation().isValid() &&
         Code.Sources.isPointWithin(
             Code.Sources.getExpansionLoc(D.getLocation()), Text.getBegin(),
             Text.getEnd());
}

bool dependsOnLoop(const Syntax &Code, const Stmt &Loop, const Stmt &Moved,
                   ArrayRef<const VarDecl *> Along) {
  bool DeclaresTypes = any_of(allIn<DeclStmt>(Loop), [](const DeclStmt *Each) {
    return !all_of(Each->decls(), llvm::IsaPred<VarDecl>);
  });
  return DeclaresTypes || anyIn(Moved, [&](const Stmt &S) {
           const ValueDecl *D = named(S);
           return D && !is_contained(Along, D) &&
                  isDeclaredIn(Code, *D, Loop) &&
                  !isDeclaredIn(Code, *D, Moved);
         });
}

namespace {

/// Stops at a part of a type that has no name outside some function or class,
/// or none yet.
struct NameChecker : DynamicRecursiveASTVisitor {
  NameChecker(const Syntax &Code, const Stmt &Loop) : Code(Code), Loop(Loop) {}

  bool VisitTypedefType(TypedefType *T) override {
    return isKnown(*T->getDecl());
  }
  bool VisitTagType(TagType *T) override { return isKnown(*T->getDecl()); }
  bool VisitDecltypeType(DecltypeType *) override { return false; }
  bool VisitAutoType(AutoType *) override { return false; }

  bool isKnown(const NamedDecl &D) const {
    const DeclContext *Home = D.getDeclContext()->getRedeclContext();
    return Code.precedes(D.getCanonicalDecl()->getLocation(),
                         Loop.getBeginLoc()) &&
           (Home->isTranslationUnit() ||
            Home->Encloses(Code.functionOf(Loop)) ||
            lower::builtinModels().isLibrary(D));
  }

  const Syntax &Code;
  const Stmt &Loop;
};

} // namespace

bool isKnownBefore(const Syntax &Code, const Stmt &Loop, QualType Type) {
  return NameChecker(Code, Loop).TraverseType(Type);
}

Statements jumpsOutOf(const Syntax &Code, const Stmt &S) {
  return filter_to_vector(allIn(S), [&](const Stmt *Each) {
    return isa<BreakStmt, ContinueStmt>(Each) &&
           !Code.isWithin(*Code.targetOf(*Each), S);
  });
}

} // namespace xfer::rewrite
