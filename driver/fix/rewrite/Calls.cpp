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

bool isBlockingDownload(const Syntax &Code, const CallExpr &Call) {
  const ir::Api *Row = cudaCallee(Call);
  if (!Row || Row->Does != ir::Effect::Copy || !Row->has(ir::Trait::Blocks))
    return false;
  if (std::optional<unsigned> Kind = Row->argumentFor(ir::Role::Way))
    return Code.constant(*Call.getArg(*Kind)) == int(Direction::DeviceToHost);
  return Row->Way == Direction::DeviceToHost;
}

bool endsProgram(const Stmt &S) {
  const FunctionDecl *Callee = calleeOf(S);
  return Callee && Callee->isNoReturn();
}

bool precedesExit(const Syntax &Code, const Stmt &Call) {
  Statements Rest = Code.after(Call);
  return !Rest.empty() && endsProgram(*Rest[0]);
}

const Expr *streamOf(const Syntax &Code, const CallExpr &Call) {
  if (const auto *Launch = dyn_cast<CUDAKernelCallExpr>(&Call))
    return streamOf(Code, *Launch->getConfig());
  for (const Expr *Argument : Call.arguments())
    // A launch may pass its stream as `void *`.
    if (lower::isStream(Argument->getType()) ||
        lower::isStream(Argument->IgnoreImpCasts()->getType()))
      return Code.isNull(*Argument) ? nullptr : Argument;
  return nullptr;
}

/// Whether the wrapper around \p Call means the same in place of \p User.
static bool fitsAt(const Syntax &Code, const CallExpr &Call, StringRef Wrapper,
                   const Stmt &User) {
  const Stmt &Example = Code.statementOf(Call);
  if (!Code.isWholeStatement(Example))
    return false;
  SourceLocation Start = Example.getBeginLoc(), Here = User.getBeginLoc();
  if (Start.isMacroID() &&
      (!Code.Context.Idents.get(Wrapper).hasMacroDefinition() ||
       !Code.precedes(Code.Sources.getSpellingLoc(Start), Here)))
    return false;
  bool IsSameFunction = Code.functionOf(Example) == Code.functionOf(User);
  return !anyIn(Example, [&](const Stmt &S) {
    if (Code.isWithin(S, Call))
      return false;
    if (const ValueDecl *D = named(S); D && isLocal(*D))
      return Code.Sources.getExpansionLoc(D->getLocation()) !=
             Code.Sources.getExpansionLoc(Start);
    if (const ValueDecl *D = named(S))
      return !Code.precedes(D->getLocation(), Here);
    if (isa<BreakStmt, ContinueStmt>(S))
      return !Code.isWithin(*Code.targetOf(S), Example);
    return isa<GotoStmt>(S) ||
           (!IsSameFunction && isa<ReturnStmt, CXXThisExpr>(S));
  });
}

std::string checked(const Syntax &Code, Editor &Text, const Twine &Call,
                    const Stmt &User) {
  // A macro may expand to several statements, and must not throw from a
  // destructor, which may also run after CUDA has shut down.
  if (!Code.blockOf(User) ||
      isa_and_present<CXXDestructorDecl>(Code.functionOf(User)))
    return Call.str();

  llvm::MapVector<StringRef, unsigned> Votes;
  for (const CallExpr *Other : Code.calls()) {
    const EnumDecl *Status = Other->getType()->getAsEnumDecl();
    if (!Status || Status->getName() != "cudaError")
      continue;
    if (StringRef Wrapper = Text.wrapperOf(*Other).value_or("");
        !Wrapper.empty() && fitsAt(Code, *Other, Wrapper, User))
      ++Votes[Wrapper];
  }
  if (Votes.empty())
    return Call.str();
  return (max_element(Votes, llvm::less_second())->first + "(" + Call + ")")
      .str();
}

} // namespace xfer::rewrite
