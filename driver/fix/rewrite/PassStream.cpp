// Puts a launch, a memset, an async copy or a wait on the stream that its
// function is given.

#include "checks/analysis/lower/Types.h"
#include "driver/fix/rewrite/Calls.h"
#include "driver/fix/rewrite/Rewrites.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;

namespace xfer::rewrite {

static const ParmVarDecl *givenStream(const Syntax &Code, const Stmt &User) {
  const FunctionDecl &Function = *Code.functionOf(User);
  auto Streams = llvm::filter_to_vector(
      Function.parameters(), [](const ParmVarDecl *Each) {
        return lower::isStream(Each->getType().getNonReferenceType());
      });
  if (Streams.size() != 1 || Streams[0]->getName().empty() ||
      any_of(Function.decls(), [&](const Decl *D) {
        return D != Streams[0] && isa<NamedDecl>(D) &&
               cast<NamedDecl>(D)->getDeclName() == Streams[0]->getDeclName();
      }))
    return nullptr;
  return all_of(Code.uses(*Streams[0]),
                [&](const Expr *Use) { return Code.isRead(*Use); })
             ? Streams[0]
             : nullptr;
}

Expected<driver::Fix> passStream(const RewriteJob &Job) {
  auto [Request, Known, Code, Subject, Text] = Job;
  const ParmVarDecl *Stream = givenStream(Code, Subject);
  if (!Stream)
    return refuse("no one name stands for the stream there");
  const auto *Launch = dyn_cast<CUDAKernelCallExpr>(&Subject);
  const ir::Api *Row = cudaCallee(Subject);
  if (!Launch && !Row)
    return refuse("it is no launch and no call of CUDA");
  const CallExpr &Call =
      Launch ? *Launch->getConfig() : cast<CallExpr>(Subject);
  ArrayRef<const Expr *> Written = writtenArguments(Call);
  Extent Last = Text.extent(*Written.back());
  Extent After{Last.End, Last.End};

  if (Row && !Row->has(ir::Trait::TakesStream)) {
    if (Row->Twin.empty() || Code.lookup(Row->Twin, Subject).empty() ||
        Text.text(*Call.getCallee()) != libraryCallee(Subject) ||
        Written.size() != Call.getNumArgs())
      return refuse("the call has no async form");
    Text.replace(Text.extent(*Call.getCallee()), Row->Twin);
    Text.replace(After, ", " + Stream->getName());
  } else if (Written.size() < Call.getNumArgs()) {
    Text.replace(After, (Launch && Written.size() == 2 ? ", 0, " : ", ") +
                            Stream->getName());
  } else if ((Launch || lower::isStream(Written.back()->getType())) &&
             Code.isNull(*Written.back())) {
    Text.replace(Last, Stream->getName());
  } else {
    return refuse("the default stream is not written in the call");
  }
  return Text.finish("pass " + quoted(*Stream) + " on",
                     Editor::Safety::NeedsJudgement);
}

Expected<driver::Fix> waitForStream(const RewriteJob &Job) {
  auto [Request, Known, Code, Subject, Text] = Job;
  const ParmVarDecl *Stream = givenStream(Code, Subject);
  if (!Stream)
    return refuse("no one name stands for the stream there");
  const ir::Api *Row = cudaCallee(Subject);
  if (!Row)
    return refuse("it is no call of CUDA");
  StringRef Wait = ir::familyOf(libraryCallee(Subject)) == ir::ApiFamily::Driver
                       ? "cuStreamSynchronize"
                       : "cudaStreamSynchronize";
  if (Code.isHidden(Wait, Subject))
    return refuse("'" + Wait + "' means something else there");
  Text.replace(Text.extent(Subject), Wait + "(" + Stream->getName() + ")");
  return Text.finish("wait for " + quoted(*Stream) + " alone",
                     Editor::Safety::Safe);
}

} // namespace xfer::rewrite
