// std::thread, std::jthread, std::async and std::call_once.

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

void runOnce(FunctionLowering &F, Operand Flag, Arguments Given) {
  SmallVector<Located> Values;
  for (const Expr *E : Given)
    Values.push_back(F.Exprs.locate(E));
  Located Done{Flag, F.Context.IntTy};
  F.B.when(F.B.compute(Op::Eq, {F.Memory.load(Done), constant(0)}), [&] {
    F.Memory.store(Done, constant(1));
    F.Calls.invoke(Values.front(), ArrayRef(Values).drop_front());
  });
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
    if (Site.Name == "std::once_flag::once_flag") {
      F.Memory.store({Site.Result, F.Context.IntTy}, constant(0));
      return Operand::none();
    }
    if (Site.Name == "std::call_once") {
      runOnce(F, F.Exprs.address(Site.Arguments[0]),
              Site.Arguments.drop_front());
      return Operand::none();
    }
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
