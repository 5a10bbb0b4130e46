// TBB's parallel algorithms. Each is run as OpenMP's `parallel for` is: a loop
// in a team of threads. A blocked_range is its two ends, and is never split.

#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/models/Models.h"
#include "checks/analysis/lower/models/Ranges.h"
#include "checks/analysis/lower/models/Threads.h"

using namespace clang;

namespace xfer::lower {

static void inTeam(Builder &B, Builder::Code Body) {
  B.emit(Op::BeginThread, {Operand::unknown()});
  Body();
  B.emit(Op::EndThread, {});
}

namespace {

class TbbModel final : public LibraryModel {
public:
  using LibraryModel::LibraryModel;

  bool claims(QualType Class) const override {
    return nameOf(Class) == "blocked_range" && isTracked(elementType(Class));
  }

  bool isPartial() const override { return true; }

  Modelled callOnObject(FunctionLowering &F,
                        const CallSite &Site) const override {
    Arguments Given = Site.Arguments;
    QualType Value = elementType(Site.ObjectType);
    auto End = [&](Operand Range, int64_t Which) -> Located {
      return {F.Memory.element(Range, constant(Which), Value), Value};
    };
    if (Site.isConstruction() && Given.size() >= 2 &&
        isTracked(Given[0]->getType())) {
      for (auto [Index, E] : llvm::enumerate(Given))
        if (Operand Bound = F.Exprs.value(E); Index < 2)
          F.Memory.store(End(Site.Result, Index), Bound);
      return Operand::none();
    }
    StringRef Method = nameOf(&Site.Callee);
    if (Method == "begin" || Method == "end")
      return F.Memory.load(End(F.Calls.objectOf(Site), Method == "end"));
    if (Method != "size")
      return std::nullopt;
    Operand Self = F.Calls.objectOf(Site), Last = F.Memory.load(End(Self, 1));
    return F.Exprs.arithmetic(BO_Sub, Last, Value, F.Memory.load(End(Self, 0)),
                              Value);
  }

  Modelled call(FunctionLowering &F, const CallSite &Site) const override {
    Arguments Given = Site.Arguments;
    // A partitioner or a context only says how the work is scheduled.
    while (!Given.empty() && isTbbObject(Given.back()) &&
           !Models.modelOf(Given.back()->getType()))
      Given.consume_back();
    StringRef Name = nameOf(&Site.Callee);
    if (Given.empty())
      return std::nullopt;
    if (Site.Object)
      return runTask(F, Site, Given);

    if (Name == "parallel_for" && Given.size() >= 3)
      overIndices(F, Given);
    else if ((Name == "parallel_for" || Name == "parallel_reduce") &&
             Given.size() == 2)
      overRange(F, Given[0], Given[1], nullptr);
    else if (Name == "parallel_reduce" && Given.size() == 4)
      overRange(F, Given[0], Given[2], Given[1]);
    else if (Name == "parallel_for_each" && Given.size() == 2 &&
             isRow(F, Given[0]))
      overElements(F, rowOf(F, Given[0]), Given[1]);
    else if (Name == "parallel_for_each" && Given.size() == 3 &&
             isContiguous(F, Given[0]))
      overElements(F, rowOf(F, Given[0], Given[1]), Given[2]);
    else if (Name == "parallel_invoke")
      for (const Expr *Task : Given)
        startThread(F, Task);
    else
      return std::nullopt;
    if (Site.Result)
      F.Calls.handToLibrary({Site.Result, Site.ResultType});
    return F.Exprs.unknown(Site.ResultType);
  }

private:
  static bool isTbbObject(const Expr *E) {
    const CXXRecordDecl *Class = E->getType()->getAsCXXRecordDecl();
    return Class && outermostNamespace(*Class) == "tbb";
  }

  /// The methods of `task_group` and `task_arena`.
  static Modelled runTask(FunctionLowering &F, const CallSite &Site,
                          Arguments Given) {
    StringRef Name = nameOf(&Site.Callee);
    if (Given.size() != 1 || !nameOf(Site.ObjectType).starts_with("task_") ||
        !llvm::is_contained({"enqueue", "execute", "run"}, Name))
      return std::nullopt;
    F.Calls.objectOf(Site);
    if (Name == "execute")
      return F.Calls.invoke(F.Exprs.locate(Given[0]), {}, Site.Result);
    startThread(F, Given);
    return Operand::none();
  }

  /// `first, last, body` or `first, last, step, body`.
  static void overIndices(FunctionLowering &F, Arguments Given) {
    Builder &B = F.B;
    QualType Type = Given[0]->getType();
    Operand First = F.Exprs.value(Given[0]), Last = F.Exprs.value(Given[1]);
    Operand Step = Given.size() > 3 ? F.Exprs.value(Given[2]) : constant(1);
    Located Body = F.Exprs.locate(Given.back());
    Operand Length = B.add(B.compute(Op::Sub, {Last, First}), Step);
    Operand Count = B.compute(Op::Div, {B.add(Length, constant(-1)), Step});
    inTeam(B, [&] {
      B.repeat(
          Count,
          [&](Operand Index) {
            F.Calls.invoke(
                Body,
                F.Memory.spill(B.add(First, B.multiply(Index, Step)), Type));
          },
          B.Where);
    });
  }

  /// \p Identity is where a reduction starts, or null.
  static void overRange(FunctionLowering &F, const Expr *Range,
                        const Expr *Body, const Expr *Identity) {
    SmallVector<Located, 2> Values{F.Exprs.locate(Range)};
    if (Identity)
      Values.push_back(F.Exprs.locate(Identity));
    Located Callable = F.Exprs.locate(Body);
    inTeam(F.B, [&] { F.Calls.invoke(Callable, Values); });
  }

  static void overElements(FunctionLowering &F, const Row &Items,
                           const Expr *Body) {
    Located Callable = F.Exprs.locate(Body);
    inTeam(F.B, [&] {
      F.B.repeat(
          Items.Count,
          [&](Operand Index) { F.Calls.invoke(Callable, Items.at(F, Index)); },
          F.B.Where);
    });
  }
};

} // namespace

std::unique_ptr<LibraryModel> createTbbModel(const ModelRegistry &Models) {
  return std::make_unique<TbbModel>(Models);
}

} // namespace xfer::lower
