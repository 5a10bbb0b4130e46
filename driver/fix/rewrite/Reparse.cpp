// Parses a source again to turn the repairs that checks suggest into fixes.

#include "driver/fix/rewrite/Reparse.h"
#include "checks/analysis/lower/Lower.h"
#include "driver/fix/rewrite/Rewrites.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/FrontendAction.h"

using namespace clang;

namespace xfer::rewrite {

static Expected<driver::Fix> carryOut(const Request &Job) {
  switch (Job.Hint.What) {
  case FixRequest::Kind::PinBuffer:
    return pinBuffer(Job);
  case FixRequest::Kind::MakeCopyBlocking:
    return makeCopyBlocking(Job);
  case FixRequest::Kind::HoistAllocation:
    return hoistAllocation(Job);
  case FixRequest::Kind::RegisterAfterFill:
    return registerAfterFill(Job);
  case FixRequest::Kind::CorrectCopyKind:
    return correctCopyKind(Job);
  case FixRequest::Kind::CorrectRelease:
    return correctRelease(Job);
  }
  llvm_unreachable("every repair is handled");
}

/// One text may stand for several template instances, which must all agree.
static Expected<driver::Fix> fixFor(const Syntax &Code,
                                    const FixRequest &Hint) {
  std::optional<driver::Fix> Agreed;
  for (const Stmt *Subject : Code.at(Hint.Subject)) {
    if (!isa<Expr>(Subject) || !Code.functionOf(*Subject))
      continue;
    Editor Text(Code, *Subject);
    if (!Text.spellsOut(*Subject))
      return refuse("the text lies in a macro's definition");
    Expected<driver::Fix> Next =
        carryOut({Hint, Code, *cast<Expr>(Subject), Text});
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

struct RepairingAction : ASTFrontendAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &,
                                                 StringRef) override;

  ArrayRef<const FixRequest *> Hints;
  bool IsPrecompiled = false;
  std::vector<Verdict> Verdicts;
};

class RepairingConsumer : public ASTConsumer {
public:
  explicit RepairingConsumer(RepairingAction &Action) : Action(Action) {}

  bool shouldSkipFunctionBody(Decl *D) override {
    return lower::canSkipBody(*D);
  }

  void HandleTranslationUnit(ASTContext &Context) override {
    Syntax Code(Context, Action.IsPrecompiled);
    for (const FixRequest *Hint : Action.Hints) {
      Verdict &Next = Action.Verdicts.emplace_back();
      Next.Refusal = toString(fixFor(Code, *Hint).moveInto(Next.Remedy));
    }
  }

private:
  RepairingAction &Action;
};

} // namespace

std::unique_ptr<ASTConsumer>
RepairingAction::CreateASTConsumer(CompilerInstance &, StringRef) {
  return std::make_unique<RepairingConsumer>(*this);
}

std::optional<std::vector<Verdict>> reparse(const driver::Command &Job,
                                            ArrayRef<const FixRequest *> Hints,
                                            driver::FileSystemRef FS,
                                            const driver::ParseOptions &Opts) {
  RepairingAction Action;
  Action.Hints = Hints;
  Action.IsPrecompiled = !Opts.Precompiled.empty();
  if (!driver::parse(Job, std::move(FS), Action, Opts).empty())
    return std::nullopt;
  return std::move(Action.Verdicts);
}

} // namespace xfer::rewrite
