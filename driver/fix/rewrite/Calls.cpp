// Sorts calls by what they do, and finds how a file checks their errors.

#include "driver/fix/rewrite/Calls.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/models/Models.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/MapVector.h"

using namespace clang;

namespace xfer::rewrite {

static const FunctionDecl *calleeOf(const Stmt &S) {
  if (const auto *Construction = dyn_cast<CXXConstructExpr>(&S))
    return Construction->getConstructor();
  const auto *Call = dyn_cast<CallExpr>(&S);
  return Call ? Call->getDirectCallee() : nullptr;
}

std::string libraryCallee(const Stmt &S) {
  const FunctionDecl *Callee = calleeOf(S);
  if (!Callee ||
      !(lower::builtinModels().isLibrary(*Callee) || Callee->getBuiltinID()))
    return "";
  return ir::plainName(lower::qualifiedName(*Callee)).str();
}

const ir::Api *cudaCallee(const Stmt &S) {
  std::string Name = libraryCallee(S);
  return ir::isCudaApi(Name) ? ir::findApi(Name) : nullptr;
}

bool calleeHas(const Stmt &S, ir::Trait Traits) {
  return ir::hasTrait(libraryCallee(S), Traits);
}

const FunctionDecl *userCallee(const Stmt &S) {
  const FunctionDecl *Callee = calleeOf(S), *Definition = nullptr;
  const auto *Method = dyn_cast_if_present<CXXMethodDecl>(Callee);
  if (!Callee || lower::builtinModels().isLibrary(*Callee) ||
      (Method && Method->isVirtual()) || !Callee->getBody(Definition))
    return nullptr;
  return Definition;
}

bool callsUnknownCode(const Stmt &S) {
  const FunctionDecl *Callee = calleeOf(S);
  return isa<CallExpr, CXXConstructExpr>(S) && !isa<CUDAKernelCallExpr>(S) &&
         !(Callee && Callee->isTrivial()) && !userCallee(S) &&
         libraryCallee(S).empty();
}

bool reaches(const Stmt &Root, Predicate Test) {
  Statements Pending{&Root};
  llvm::DenseSet<const FunctionDecl *> Seen;
  auto Visit = [&](const Stmt &S) {
    if (const FunctionDecl *Callee = userCallee(S);
        Callee && Seen.insert(Callee).second)
      Pending.push_back(Callee->getBody());
    return Test(S);
  };
  while (!Pending.empty())
    if (anyIn(*Pending.pop_back_val(), Visit))
      return true;
  return false;
}

bool queuesWork(const Stmt &S) {
  return isa<CUDAKernelCallExpr>(S) || calleeHas(S, ir::Trait::QueuesWork) ||
         lower::builtinModels().isGpuLibrary(libraryCallee(S));
}

bool changesDevice(const Stmt &S) {
  return calleeHas(S, ir::Trait::ChangesDevice);
}

bool endsProgram(const Stmt &S) {
  const FunctionDecl *Callee = calleeOf(S);
  return Callee && Callee->isNoReturn();
}

bool isOwnStatement(const Syntax &Code, Editor &Text, const Expr &Call) {
  const Stmt &Statement = Code.statementOf(Call);
  return Text.wrapperOf(Call) && Code.isWholeStatement(Statement) &&
         Code.blockOf(Statement) && Code.runsOnceIn(Call, Statement);
}

/// The first call of CUDA in \p Statement, if that checks its result.
static const CallExpr *checkedCall(const Syntax &Code, const Stmt &Statement) {
  for (const CallExpr *Call : allIn<CallExpr>(Statement))
    if (ir::isCudaApi(libraryCallee(*Call)) &&
        &Code.statementOf(*Call) == &Statement &&
        Editor(Code, *Call).wrapperOf(*Call).value_or("") != "" &&
        Code.runsOnceIn(*Call, Statement))
      return Call;
  return nullptr;
}

bool checksError(const Syntax &Code, const Stmt &Statement) {
  return checkedCall(Code, Statement) != nullptr;
}

bool endsWithoutGpu(const Syntax &Code, const Stmt &Statement) {
  const CallExpr *Call = checkedCall(Code, Statement);
  const ir::Api *Row = Call ? cudaCallee(*Call) : nullptr;
  return Row && Row->Does != ir::Effect::Mark &&
         reaches(Statement, endsProgram);
}

namespace {

/// A macro or function that checks errors, and what it needs around it.
struct ErrorCheck {
  StringRef Name;
  /// The last of the definitions that it refers to.
  SourceLocation After;
  /// The one function that it fits, if it returns or uses `this`.
  const FunctionDecl *OnlyIn = nullptr;
  /// It ends the program, and does not merely print or return.
  bool Ends = false;
  unsigned Uses = 1;
  /// Where it is first used.
  size_t Rank = 0;
};

/// By `OnlyIn`.
using ErrorChecks =
    llvm::DenseMap<const FunctionDecl *, SmallVector<ErrorCheck, 1>>;

} // namespace

/// None if the \p Wrapper around \p Call would mean something else elsewhere.
static std::optional<ErrorCheck>
errorCheckAround(const Syntax &Code, const CallExpr &Call, StringRef Wrapper) {
  const Stmt &Example = Code.statementOf(Call);
  SourceLocation Start = Example.getBeginLoc();
  if (!Code.isWholeStatement(Example) || !Code.runsOnceIn(Call, Example) ||
      (Start.isMacroID() &&
       !Code.Context.Idents.get(Wrapper).hasMacroDefinition()))
    return std::nullopt;
  ErrorCheck Result{.Name = Wrapper, .Ends = reaches(Example, endsProgram)};
  if (Start.isMacroID())
    Result.After = Code.Sources.getSpellingLoc(Start);
  bool IsBound = anyIn(Example, [&](const Stmt &S) {
    if (Code.isWithin(S, Call))
      return false;
    if (const ValueDecl *D = named(S); D && isLocal(*D))
      return Code.Sources.getExpansionLoc(D->getLocation()) !=
             Code.Sources.getExpansionLoc(Start);
    if (const ValueDecl *D = named(S);
        D && D->getLocation().isValid() &&
        Code.precedes(Result.After, D->getLocation()))
      Result.After = D->getLocation();
    if (isa<ReturnStmt, CXXThisExpr>(S))
      Result.OnlyIn = Code.functionOf(Example);
    if (isa<BreakStmt, ContinueStmt>(S))
      return !Code.isWithin(*Code.targetOf(S), Example);
    return isa<GotoStmt>(S);
  });
  return IsBound ? std::nullopt : std::optional(Result);
}

static ErrorChecks errorChecksIn(const Syntax &Code, FileID File) {
  Editor Text(Code, File);
  ErrorChecks Result;
  for (auto [Rank, Call] : llvm::enumerate(Code.calls())) {
    const EnumDecl *Status = Call->getType()->getAsEnumDecl();
    if (!Status || Status->getName() != "cudaError")
      continue;
    StringRef Wrapper = Text.wrapperOf(*Call).value_or("");
    std::optional<ErrorCheck> Next =
        Wrapper.empty() ? std::nullopt : errorCheckAround(Code, *Call, Wrapper);
    if (!Next)
      continue;
    Next->Rank = Rank;
    SmallVector<ErrorCheck, 1> &Known = Result[Next->OnlyIn];
    auto *Same = find_if(Known, [&](const ErrorCheck &Each) {
      return Each.Name == Next->Name && Each.After == Next->After;
    });
    if (Same == Known.end())
      Known.push_back(*Next);
    else
      ++Same->Uses;
  }
  return Result;
}

std::string checked(const Syntax &Code, Editor &Text, const Twine &Call,
                    const Stmt &User, bool MustEnd) {
  // A macro may expand to several statements, and must not throw from a
  // destructor, which may also run after CUDA has shut down.
  if (!Code.blockOf(User) ||
      isa_and_present<CXXDestructorDecl>(Code.functionOf(User)))
    return Call.str();

  const ErrorChecks &Known = Code.once<errorChecksIn>(Text.file());
  SmallVector<ErrorCheck> Candidates(Known.lookup(nullptr));
  if (const FunctionDecl *Function = Code.functionOf(User))
    append_range(Candidates, Known.lookup(Function));
  std::ranges::sort(Candidates, {}, &ErrorCheck::Rank);
  llvm::MapVector<StringRef, unsigned> Votes;
  for (const ErrorCheck &Each : Candidates)
    if (Code.precedes(Each.After, User.getBeginLoc()) &&
        (Each.Ends || !MustEnd))
      Votes[Each.Name] += Each.Uses;
  if (Votes.empty())
    return Call.str();
  return (max_element(Votes, llvm::less_second())->first + "(" + Call + ")")
      .str();
}

} // namespace xfer::rewrite
