// Moves a registration below the parallel code that fills its buffer.

#include "driver/fix/rewrite/Calls.h"
#include "driver/fix/rewrite/Rewrites.h"

using namespace clang;

namespace xfer::rewrite {

static bool joinsThread(const Stmt &S) {
  return llvm::is_contained(
      {"std::thread::join", "std::jthread::join", "pthread_join"},
      libraryCallee(S));
}

/// The statements that the registration passes: up to the fill, and on to where
/// the threads of that are joined.
static Expected<Statements> passedStatements(const RewriteJob &Job,
                                             const Stmt &Registration) {
  Statements Rest = Job.Code.after(Registration);
  auto *End = find_if(Rest, [&](const Stmt *S) {
    return Job.Code.covers(*S, Job.Request.Anchor);
  });
  if (End == Rest.end())
    return refuse("the fill is not in the block of the registration");
  auto Joins = [](const Stmt *S) { return reaches(*S, joinsThread); };
  auto StartsThread = [](const Stmt &S) {
    const auto *E = dyn_cast<Expr>(&S);
    return libraryCallee(S) == "pthread_create" ||
           (E && StringRef(E->getType().getCanonicalType().getAsString())
                     .contains("thread"));
  };
  if (reaches(**End, StartsThread)) {
    End = std::find_if(End, Rest.end(), Joins);
    if (End == Rest.end())
      return refuse("the threads of the fill are not joined in this block");
    End = std::find_if_not(End, Rest.end(), Joins) - 1;
  }
  Rest.erase(End + 1, Rest.end());
  return Rest;
}

static bool mayNeedRegistration(const Stmt &S) {
  return queuesWork(S) || changesDevice(S) || callsUnknownCode(S) ||
         (ir::isCudaApi(libraryCallee(S)) && !calleeHas(S, ir::Trait::SetsUp));
}

static Error checkPassing(const RewriteJob &Job, const Stmt &Registration,
                          const Stmt &Passed) {
  const Syntax &Code = Job.Code;
  if (reaches(Passed, mayNeedRegistration))
    return refuse(
        "a call before the end of the fill may need the registration");
  for (const Stmt *S : allIn(Passed)) {
    if (Code.functionOf(*S) != Code.functionOf(Registration))
      continue;
    bool Stays = isa<BreakStmt, ContinueStmt>(S) &&
                 Code.isWithin(*Code.targetOf(*S), Passed);
    if (!Stays && isa<BreakStmt, ContinueStmt, ReturnStmt, GotoStmt, LabelStmt,
                      CXXThrowExpr>(S))
      return refuse("a jump could miss the registration");
  }
  if (isa<SwitchCase>(Passed))
    return refuse("a jump could miss the registration");

  for (const Expr *Use : allIn<Expr>(Registration)) {
    const ValueDecl *D = named(*Use);
    if (!isa_and_present<VarDecl, FieldDecl>(D))
      continue;
    // A lambda that captures by reference is judged by its body.
    bool Changes = reaches(Passed, [&](const Stmt &S) {
      return named(S) == D && !Code.isRead(cast<Expr>(S)) &&
             !isa_and_present<LambdaExpr>(Code.parent(S));
    });
    const auto *Declarations = dyn_cast<DeclStmt>(&Passed);
    if (Changes ||
        (Declarations && any_of(Declarations->decls(), [&](const Decl *New) {
           const auto *Named = dyn_cast<NamedDecl>(New);
           return Named && Named->getDeclName() == D->getDeclName();
         })))
      return refuse(quoted(*D) + " may change before the end of the fill");
  }
  return Error::success();
}

Expected<driver::Fix> registerAfterFill(const RewriteJob &Job) {
  auto [Request, Known, Code, Subject, Text] = Job;
  const Stmt &Registration = Code.statementOf(Subject);
  if (!isOwnStatement(Code, Text, Subject) ||
      Text.mayHavePragma(Registration) ||
      any_of(cast<CallExpr>(Subject).arguments(), [&](const Expr *Argument) {
        return anyIn(*Argument,
                     [](const Stmt &S) {
                       return isa<CallExpr>(S) && libraryCallee(S).empty();
                     }) ||
               Argument->HasSideEffects(Job.Code.Context, false);
      }))
    return refuse("the registration is not a statement of its own");
  Expected<Statements> Passed = passedStatements(Job, Registration);
  if (!Passed)
    return Passed.takeError();
  for (const Stmt *Each : *Passed)
    if (Error Doubt = checkPassing(Job, Registration, *Each))
      return Doubt;
  if (Text.hasConditionalCode({Text.statement(Registration).Begin,
                               Text.statement(*Passed->back()).End}))
    return refuse("it would pass code that is compiled conditionally");

  Text.insertAfter(*Passed->back(), Text.cut(Registration));
  return Text.finish("register the buffer after its parallel fill",
                     Editor::Safety::NeedsJudgement);
}

} // namespace xfer::rewrite
