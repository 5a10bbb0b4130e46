// Steers Clang through code that nvcc and GCC accept, so that the AST is whole.

#include "driver/parse/DialectAction.h"
#include "checks/analysis/lower/models/Models.h"
#include "driver/parse/CompilerMacros.h"
#include "driver/parse/ExecutionSpaces.h"
#include "clang/AST/DeclFriend.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Sema/Sema.h"

using namespace clang;

namespace xfer::driver {
namespace {

/// GCC lets a member or a function be specialized after a use, since it
/// instantiates only at the end of the file. So does Clang, but it refuses what
/// has a point of instantiation. Before each `template <>`, this takes those
/// away.
class LateSpecializations {
public:
  explicit LateSpecializations(Sema &Analysis) : Analysis(Analysis) {}

  void operator()(const Token &Next) {
    if (Next.is(tok::greater) && Last == tok::less &&
        BeforeLast == tok::kw_template)
      forgetUses();
    BeforeLast = std::exchange(Last, Next.getKind());
  }

private:
  void forgetUses();

  Sema &Analysis;
  tok::TokenKind BeforeLast = tok::unknown, Last = tok::unknown;
  /// How many of the pending instantiations were seen.
  size_t Done = 0;
};

class DialectConsumer : public MultiplexConsumer {
public:
  DialectConsumer(std::unique_ptr<ASTConsumer> Inner, bool DeviceBodies)
      : MultiplexConsumer(std::move(Inner)), DeviceBodies(DeviceBodies) {}

  void InitializeSema(Sema &Analysis) override {
    MultiplexConsumer::InitializeSema(Analysis);
    Semantics = &Analysis;
    Analysis.getPreprocessor().setTokenWatcher(LateSpecializations(Analysis));
  }

  bool shouldSkipFunctionBody(Decl *D) override {
    return isDeviceOnly(*D) ? !beginDeviceBody(*D->getAsFunction())
                            : MultiplexConsumer::shouldSkipFunctionBody(D);
  }

  void HandleTranslationUnit(ASTContext &Context) override;

private:
  bool beginDeviceBody(FunctionDecl &Function);

  bool DeviceBodies;
  Sema *Semantics = nullptr;
};

} // namespace

void LateSpecializations::forgetUses() {
  const auto &Pending = Analysis.PendingInstantiations;
  for (; Done < Pending.size(); ++Done) {
    ValueDecl *Used = Pending[Done].first;
    auto *Function = dyn_cast<FunctionDecl>(Used);
    MemberSpecializationInfo *Member =
        Function ? Function->getMemberSpecializationInfo()
                 : cast<VarDecl>(Used)->getMemberSpecializationInfo();
    if (Analysis.getSourceManager().isInSystemHeader(Pending[Done].second))
      continue;
    if (Member)
      Member->setPointOfInstantiation({});
    else if (Function && Function->getTemplateSpecializationInfo())
      Function->getTemplateSpecializationInfo()->setPointOfInstantiation({});
  }
}

/// Says whether the body that follows is to be parsed. If so, it is read as a
/// discarded statement is, which instantiates no function, and is not itself
/// instantiated.
bool DialectConsumer::beginDeviceBody(FunctionDecl &Function) {
  if (!DeviceBodies || Semantics->CurContext != &Function ||
      lower::builtinModels().isLibrary(Function) ||
      llvm::none_of(Function.parameters(), [](const ParmVarDecl *Parameter) {
        return Parameter->getType()->isPointerType();
      }))
    return false;
  Function.setHasSkippedBody();
  Semantics->ExprEvalContexts.back().Context =
      Sema::ExpressionEvaluationContext::DiscardedStatement;
  return true;
}

/// Mends \p D and all that is declared in it.
static void mend(Decl &D) {
  restoreExecutionSpace(D);
  // GCC only warns of a `main` with unusual parameters.
  if (auto *Function = dyn_cast<FunctionDecl>(&D);
      Function && Function->isMain() &&
      llvm::none_of(Function->parameters(), std::mem_fn(&Decl::isInvalidDecl)))
    Function->setInvalidDecl(false);

  auto MendInstances = [](auto &Template) {
    mend(*Template.getTemplatedDecl());
    if (Template.isCanonicalDecl())
      for (auto *Instance : Template.specializations())
        mend(*Instance);
  };
  if (auto *Function = dyn_cast<FunctionTemplateDecl>(&D))
    MendInstances(*Function);
  else if (auto *Class = dyn_cast<ClassTemplateDecl>(&D))
    MendInstances(*Class);
  else if (auto *Variable = dyn_cast<VarTemplateDecl>(&D))
    MendInstances(*Variable);
  else if (auto *Friend = dyn_cast<FriendDecl>(&D);
           Friend && isa_and_present<FunctionDecl, FunctionTemplateDecl>(
                         Friend->getFriendDecl()))
    mend(*Friend->getFriendDecl());
  else if (auto *Scope = dyn_cast<DeclContext>(&D))
    for (Decl *Member : Scope->decls())
      mend(*Member);
}

void DialectConsumer::HandleTranslationUnit(ASTContext &Context) {
  // A precompiled header holds only system headers.
  for (Decl *D : Context.getTranslationUnitDecl()->noload_decls())
    if (!Context.getSourceManager().isInSystemHeader(D->getLocation()))
      mend(*D);
  MultiplexConsumer::HandleTranslationUnit(Context);
}

DialectAction::DialectAction(FrontendAction &Inner, const Command &Job,
                             bool DeviceBodies)
    : WrapperFrontendAction(std::unique_ptr<FrontendAction>(&Inner)), Job(Job),
      DeviceBodies(DeviceBodies) {}

/// The base class takes itself for the owner of the inner action.
DialectAction::~DialectAction() { std::ignore = WrappedAction.release(); }

std::unique_ptr<ASTConsumer>
DialectAction::CreateASTConsumer(CompilerInstance &Compiler, StringRef File) {
  if (!Job.Reading.AsClang && !Compiler.getLangOpts().CompilingPCH)
    showGccToProject(Compiler, Job, ReadCompilerMacros);
  // libstdc++ has a member of this name. Clang gives up the keyword at its
  // declaration, which is too late if that lies in a precompiled header.
  if (IdentifierInfo &Name =
          Compiler.getPreprocessor().getIdentifierTable().get("__is_signed");
      Name.getTokenID() != tok::identifier)
    Name.revertTokenIDToIdentifier();
  return std::make_unique<DialectConsumer>(
      WrapperFrontendAction::CreateASTConsumer(Compiler, File), DeviceBodies);
}

} // namespace xfer::driver
