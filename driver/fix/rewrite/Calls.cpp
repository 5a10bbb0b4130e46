// Sorts calls by what they do, and finds how a file checks their errors.

#include "driver/fix/rewrite/Calls.h"
#include "checks/analysis/lower/Library.h"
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
  if (!Callee || !(lower::isLibrary(*Callee) || Callee->getBuiltinID()))
    return "";
  return lower::ApiTable::plainName(lower::qualifiedName(*Callee)).str();
}

const FunctionDecl *userCallee(const Stmt &S) {
  const FunctionDecl *Callee = calleeOf(S), *Definition = nullptr;
  const auto *Method = dyn_cast_if_present<CXXMethodDecl>(Callee);
  if (!Callee || lower::isLibrary(*Callee) || (Method && Method->isVirtual()) ||
      !Callee->getBody(Definition))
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
  std::string Name = libraryCallee(S);
  auto Has = [&](StringRef Part) { return StringRef(Name).contains(Part); };
  return isa<CUDAKernelCallExpr>(S) || lower::isGpuLibrary(Name) ||
         (lower::isCudaApi(Name) &&
          (Has("Async") || Has("Launch") || Has("Memset") || Has("Callback")));
}

bool changesDevice(const Stmt &S) {
  return llvm::is_contained({"cudaSetDevice", "cudaDeviceReset", "cuCtxCreate",
                             "cuCtxSetCurrent", "cuCtxPushCurrent",
                             "cuCtxPopCurrent", "cuCtxDestroy"},
                            libraryCallee(S));
}

bool endsProgram(const Stmt &S) {
  const FunctionDecl *Callee = calleeOf(S);
  return Callee && Callee->isNoReturn();
}

bool precedesExit(const Syntax &Code, const Stmt &Call) {
  Statements Rest = Code.after(Call);
  return !Rest.empty() && endsProgram(*Rest[0]);
}

static bool isStream(QualType Type) {
  const RecordDecl *Handle = Type->isPointerType()
                                 ? Type->getPointeeType()->getAsRecordDecl()
                                 : nullptr;
  return Handle && Handle->getName() == "CUstream_st";
}

const Expr *streamOf(const Syntax &Code, const CallExpr &Call) {
  if (const auto *Launch = dyn_cast<CUDAKernelCallExpr>(&Call))
    return streamOf(Code, *Launch->getConfig());
  for (const Expr *Argument : Call.arguments())
    // A launch may pass its stream as `void *`.
    if (isStream(Argument->getType()) ||
        isStream(Argument->IgnoreImpCasts()->getType()))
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
