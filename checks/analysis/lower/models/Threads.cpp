// std::thread, std::jthread and std::async.

#include "checks/analysis/lower/models/Threads.h"
#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/Thunks.h"
#include "checks/analysis/lower/models/Models.h"

using namespace clang;

namespace xfer::lower {

static bool isThread(QualType Class) {
  return llvm::is_contained({"thread", "jthread"}, nameOf(Class)) &&
         outermostNamespace(*Class->getAsCXXRecordDecl()) == "std";
}

bool startsThread(QualType Class, Arguments Given) {
  return isThread(Class) && !Given.empty() && !isThread(Given[0]->getType());
}

void startThread(FunctionLowering &F, Arguments Given) {
  Located Callable = keepCallable(F, Given.front());
  SmallVector<Located> Values;
  for (const Expr *E : Given.drop_front())
    Values.push_back(F.Exprs.locate(E));
  F.B.emit(Op::BeginThread, {Operand::none()});
  F.Calls.invoke(Callable, Values);
  F.B.emit(Op::EndThread, {});
}

namespace {

class ThreadsModel final : public LibraryModel {
public:
  using LibraryModel::LibraryModel;

  bool claims(QualType Class) const override { return isThread(Class); }

  Modelled callOnObject(FunctionLowering &F,
                        const CallSite &Site) const override {
    if (!Site.isConstruction() ||
        !startsThread(Site.ObjectType, Site.Arguments))
      return std::nullopt;
    startThread(F, Site.Arguments);
    return Operand::none();
  }

  Modelled call(FunctionLowering &F, const CallSite &Site) const override {
    if (Site.Name != "std::async")
      return std::nullopt;
    bool HasPolicy = Site.Arguments[0]->getType()->isEnumeralType();
    startThread(F, Site.Arguments.drop_front(HasPolicy));
    F.Calls.handToLibrary({Site.Result, Site.ResultType});
    return Site.Result;
  }
};

} // namespace

std::unique_ptr<LibraryModel> createThreadsModel(const ModelRegistry &Models) {
  return std::make_unique<ThreadsModel>(Models);
}

} // namespace xfer::lower
