// Parses a source again to turn the checks' requests into fixes.

#include "driver/fix/rewrite/Reparse.h"
#include "checks/analysis/lower/models/Models.h"
#include "driver/fix/rewrite/Rewrites.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/FrontendAction.h"

using namespace clang;

namespace xfer::rewrite {

static Expected<driver::Fix> applyRewrite(const RewriteJob &Job) {
  switch (Job.Request.What) {
  case FixRequest::Kind::PinBuffer:
    return pinBuffer(Job);
  case FixRequest::Kind::MakeCopyBlocking:
    return makeCopyBlocking(Job);
  case FixRequest::Kind::HoistAllocation:
    return hoistAllocation(Job);
  case FixRequest::Kind::HoistObject:
    return hoistObject(Job);
  case FixRequest::Kind::RegisterAfterFill:
    return registerAfterFill(Job);
  case FixRequest::Kind::CorrectCopyKind:
    return correctCopyKind(Job);
  case FixRequest::Kind::CorrectRelease:
    return correctRelease(Job);
  case FixRequest::Kind::PassStream:
    return passStream(Job);
  case FixRequest::Kind::WaitForStream:
    return waitForStream(Job);
  case FixRequest::Kind::CopyRowsAtOnce:
    return copyRowsAtOnce(Job);
  }
  llvm_unreachable("every kind of fix is handled");
}

/// One text may stand for several template instances, which must all agree.
static Expected<driver::Fix> fixFor(const Syntax &Code, const Repair &Wanted) {
  const auto &[Request, Known] = Wanted;
  std::optional<driver::Fix> Agreed;
  for (const Stmt *Subject : Code.at(Request.Subject)) {
    if (!isa<Expr>(Subject) || !Code.functionOf(*Subject))
      continue;
    Editor Text(Code, *Subject);
    if (!Text.spellsOut(*Subject))
      return refuse("the text lies in a macro's definition");
    Expected<driver::Fix> Next =
        applyRewrite({Request, Known, Code, *cast<Expr>(Subject), Text});
    if (!Next)
      return Next;
    if (Agreed && Agreed->Edits != Next->Edits)
      return refuse("the instances of the template need different edits");
    Agreed = std::move(*Next);
  }
  if (!Agreed)
    return refuse("it is no plain call in the body of a function");
  return std::move(*Agreed);
}

namespace {

struct RewritingAction : ASTFrontendAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &,
                                                 StringRef) override;

  ArrayRef<const Repair *> Requests;
  bool IsPrecompiled = false;
  std::vector<FixOrRefusal> Results;
};

class RewritingConsumer : public ASTConsumer {
public:
  explicit RewritingConsumer(RewritingAction &Action) : Action(Action) {}

  bool shouldSkipFunctionBody(Decl *D) override {
    return lower::builtinModels().canSkipBody(*D);
  }

  void HandleTranslationUnit(ASTContext &Context) override {
    Syntax Code(Context, Action.IsPrecompiled);
    for (const Repair *Request : Action.Requests) {
      FixOrRefusal &Next = Action.Results.emplace_back();
      Next.Refusal = toString(fixFor(Code, *Request).moveInto(Next.TheFix));
    }
  }

private:
  RewritingAction &Action;
};

} // namespace

std::unique_ptr<ASTConsumer>
RewritingAction::CreateASTConsumer(CompilerInstance &, StringRef) {
  return std::make_unique<RewritingConsumer>(*this);
}

std::optional<std::vector<FixOrRefusal>>
reparse(const driver::Command &Job, ArrayRef<const Repair *> Requests,
        driver::FileSystemRef FS, const driver::ParseOptions &Opts) {
  RewritingAction Action;
  Action.Requests = Requests;
  Action.IsPrecompiled = !Opts.Precompiled.empty();
  if (!driver::parse(Job, std::move(FS), Action, Opts).Errors.empty())
    return std::nullopt;
  return std::move(Action.Results);
}

} // namespace xfer::rewrite
