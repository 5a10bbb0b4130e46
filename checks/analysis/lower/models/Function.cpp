// std::function. An object's words are a thunk and the callable that it
// invokes.

#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/Thunks.h"
#include "checks/analysis/lower/models/Models.h"

using namespace clang;

namespace xfer::lower {

static const FunctionProtoType &signatureOf(QualType Function) {
  return *templateArgument(Function, 0)->castAs<FunctionProtoType>();
}

namespace {

class FunctionModel final : public LibraryModel {
public:
  using LibraryModel::LibraryModel;

  bool claims(QualType Class) const override {
    return nameOf(Class) == "function";
  }

  Modelled invoke(FunctionLowering &F, Located Function,
                  ArrayRef<Located> Values, Operand Result) const override {
    const FunctionProtoType &Signature = signatureOf(Function.Type);
    std::vector<Operand> Operands{
        F.B.load(F.B.word(Function.Address, 1), ir::Pointer)};
    for (auto [Index, Parameter] : llvm::enumerate(Signature.param_types()))
      Operands.push_back(Index < Values.size()
                             ? F.Calls.adapt(Values[Index], Parameter)
                             : F.B.unknownPointer());
    return F.Calls.emitCall(F.B.load(Function.Address), std::move(Operands),
                            Signature.getReturnType(), Result);
  }

  Modelled callOnObject(FunctionLowering &F,
                        const CallSite &Site) const override {
    QualType Type = Site.ObjectType;
    Arguments Given = Site.Arguments;
    OverloadedOperatorKind Kind = Site.Callee.getOverloadedOperator();
    if (isa<CXXConversionDecl>(Site.Callee))
      return F.B.compute(Op::Ne,
                         {F.B.load(F.Calls.objectOf(Site)), constant(0)});
    if (Kind == OO_Call) {
      Operand Self = F.Calls.objectOf(Site);
      SmallVector<Located> Values;
      for (const Expr *E : Given)
        Values.push_back(F.Exprs.locate(E));
      return invoke(F, {Self, Type}, Values, Site.Result);
    }
    if (Kind != OO_Equal && !Site.isConstruction())
      return std::nullopt;

    Operand Self = F.Calls.objectOf(Site), Target = constant(0),
            Closure = constant(0);
    if (!Given.empty() &&
        F.Context.hasSameUnqualifiedType(Given[0]->getType(), Type)) {
      Operand From = F.Exprs.address(Given[0]);
      Target = F.B.load(From);
      Closure = F.B.load(F.B.word(From, 1), ir::Pointer);
    } else if (!Given.empty() && !Given[0]->getType()->isNullPtrType()) {
      Located Kept = keepCallable(F, Given[0]);
      Target =
          invokingThunk(F, Kept.Type, signatureOf(Type), /*TakesClosure=*/true);
      Closure = Kept.Address;
    }
    F.B.store(Self, Target);
    F.B.store(F.B.word(Self, 1), Closure);
    return Self;
  }
};

} // namespace

std::unique_ptr<LibraryModel> createFunctionModel(const ModelRegistry &Models) {
  return std::make_unique<FunctionModel>(Models);
}

} // namespace xfer::lower
