// std::function and the other classes that hold any callable. An object's words
// are a thunk, the callable that it invokes and, if that has a destructor, a
// control block. So the copies of an object share one callable.

#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/Thunks.h"
#include "checks/analysis/lower/models/ControlBlock.h"
#include "checks/analysis/lower/models/Models.h"

using namespace clang;

namespace xfer::lower {

static const FunctionProtoType &signatureOf(QualType Function) {
  return *templateArgument(Function, 0)->castAs<FunctionProtoType>();
}

/// A task has no room for a control block. Its future keeps the callable alive
/// anyway.
static bool isTask(QualType Class) { return nameOf(Class) == "packaged_task"; }

namespace {

class FunctionModel final : public LibraryModel {
public:
  using LibraryModel::LibraryModel;

  bool claims(QualType Class) const override {
    return (isTask(Class) || nameOf(Class) == "function" ||
            nameOf(Class) == "move_only_function") &&
           Models.erasesType(Class);
  }

  Modelled invoke(FunctionLowering &F, Located Function,
                  ArrayRef<Located> Values, Operand Result) const override {
    return run(F, Function, Values, Result, /*MayBeCaught=*/false);
  }

  Modelled callOnObject(FunctionLowering &F,
                        const CallSite &Site) const override {
    QualType Type = Site.ObjectType;
    Arguments Given = Site.Arguments;
    OverloadedOperatorKind Kind = Site.Callee.getOverloadedOperator();
    if (isa<CXXConversionDecl>(Site.Callee) || Kind == OO_EqualEqual ||
        Kind == OO_ExclaimEqual || nameOf(&Site.Callee) == "valid")
      return F.B.compute(Kind == OO_EqualEqual ? Op::Eq : Op::Ne,
                         {F.B.load(F.Calls.objectOf(Site)), constant(0)});
    if (Kind == OO_Call) {
      Operand Self = F.Calls.objectOf(Site);
      SmallVector<Located> Values;
      for (const Expr *E : Given)
        Values.push_back(F.Exprs.locate(E));
      return run(F, {Self, Type}, Values, Site.Result, !isTask(Type));
    }
    if (nameOf(&Site.Callee) == "get_future") {
      F.Calls.objectOf(Site);
      F.Calls.handToLibrary({Site.Result, Site.ResultType});
      return Site.Result;
    }
    if (Kind != OO_Equal && !Site.isConstruction())
      return std::nullopt;

    Located Self{F.Calls.objectOf(Site), Type};
    Located New{Site.isConstruction() ? Self.Address : F.Memory.temporary(Type),
                Type};
    if (Given.empty())
      create(F, New);
    else
      F.Objects.constructFrom(New, F.Exprs.locate(Given[0]),
                              /*Moves=*/!Given[0]->isLValue());
    if (!Site.isConstruction()) {
      destroy(F, Self);
      moveWords(F, Self, New.Address, /*Cleared=*/0);
    }
    return Self.Address;
  }

  void create(FunctionLowering &F, Located Object) const override {
    set(F.B, Object, constant(0), constant(0), constant(0));
  }

  bool copy(FunctionLowering &F, Located To, Operand From) const override {
    moveWords(F, To, From, /*Cleared=*/0);
    addOwner(F.B, controlOf(F.B, From));
    return true;
  }

  bool convert(FunctionLowering &F, Located To, Located From,
               bool Moves) const override {
    if (From.Type->isNullPtrType() || From.Type->isIntegerType()) {
      create(F, To);
      return true;
    }
    Located Kept = keepCallable(F, From, Moves);
    Operand Control = constant(0);
    if (!isTask(To.Type) && F.Objects.needsDestruction(Kept.Type))
      Control = createControlBlock(
          F, constant(0), Kept.Address,
          [&](FunctionLowering &Thunk, Operand, Operand Callable) {
            Thunk.Objects.destroy({Callable, Kept.Type});
          });
    set(F.B, To,
        invokingThunk(F, Kept.Type, signatureOf(To.Type),
                      /*TakesClosure=*/true),
        Kept.Address, Control);
    return true;
  }

  void destroy(FunctionLowering &F, Located Object) const override {
    if (isTask(Object.Type))
      F.B.emit(Op::Call, {F.Unit.libraryCode(ir::Behavior::SignalsThreads)});
    else
      dropOwner(F.B, controlOf(F.B, Object.Address));
  }

private:
  static Operand controlOf(Builder &B, Operand Object) {
    return B.load(B.word(Object, 2), ir::Pointer);
  }

  static void set(Builder &B, Located Object, Operand Thunk, Operand Callable,
                  Operand Control) {
    B.store(Object.Address, Thunk);
    B.store(B.word(Object.Address, 1), Callable);
    if (!isTask(Object.Type))
      B.store(B.word(Object.Address, 2), Control);
  }

  static Operand run(FunctionLowering &F, Located Function,
                     ArrayRef<Located> Values, Operand Result,
                     bool MayBeCaught) {
    const FunctionProtoType &Signature = signatureOf(Function.Type);
    std::vector<Operand> Operands{
        F.B.load(F.B.word(Function.Address, 1), ir::Pointer)};
    for (auto [Index, Parameter] : llvm::enumerate(Signature.param_types()))
      Operands.push_back(Index < Values.size()
                             ? F.Calls.adapt(Values[Index], Parameter)
                             : F.B.unknownPointer());
    Operand Thunk = F.B.load(Function.Address, ir::Pointer);
    return MayBeCaught ? F.Exceptions.call(nullptr, Thunk, Operands,
                                           Signature.getReturnType(), Result)
                       : F.Calls.emitCall(Thunk, std::move(Operands),
                                          Signature.getReturnType(), Result);
  }
};

} // namespace

std::unique_ptr<LibraryModel> createFunctionModel(const ModelRegistry &Models) {
  return std::make_unique<FunctionModel>(Models);
}

} // namespace xfer::lower
