// thrust::device_reference. Each read or write through one is a blocking copy.

#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/models/Models.h"
#include "checks/analysis/lower/models/Ranges.h"
#include "checks/analysis/lower/models/ThrustSystem.h"

using namespace clang;

namespace xfer::lower {

namespace {

class ThrustReferenceModel final : public LibraryModel {
public:
  using LibraryModel::LibraryModel;

  bool claims(QualType Class) const override {
    return nameOf(Class) == "device_reference";
  }

  /// An object is one word: the address on the device.
  Modelled callOnObject(FunctionLowering &F,
                        const CallSite &Site) const override {
    constexpr llvm::StringLiteral Name = "thrust::device_reference";
    if (Site.isConstruction())
      return returnPointer(F, Site, pointerIn(F, Site.Arguments[0]));
    QualType Element = elementType(Site.ObjectType);
    Operand Self = F.Calls.objectOf(Site);
    Operand Pointer = F.B.load(Self, ir::Pointer);
    if (Site.Callee.getOverloadedOperator() == OO_Amp)
      return returnPointer(F, Site, Pointer);

    if (!thrustUsesCuda(Site.Callee)) {
      std::vector<Operand> Operands{Pointer};
      for (const Expr *E : Site.Arguments)
        Operands.push_back(F.Calls.argument(E));
      return F.Calls.emitCall(F.Unit.libraryCode(ir::Behavior::Reorders),
                              std::move(Operands), Site.ResultType,
                              Site.Result);
    }

    if (Site.Callee.getOverloadedOperator() == OO_Equal) {
      const Expr *Source = Site.Arguments[0];
      bool FromDevice = Models.modelOf(Source->getType()) == this ||
                        Models.isOnDevice(Source->getType());
      blockingCopy(F, Pointer, true,
                   FromDevice ? pointerIn(F, Source) : F.Exprs.address(Source),
                   FromDevice, F.Memory.size(Element), Name);
      return Self;
    }
    for (const Expr *E : Site.Arguments)
      F.Exprs.evaluate(E);
    Located Value{Site.Result ? Site.Result : F.Memory.temporary(Element),
                  Element};
    blockingCopy(F, Value.Address, false, Pointer, true, F.Memory.size(Element),
                 Name);
    F.B.emit(Op::Access, {Value.Address, F.Memory.size(Element)}, ir::Reads);
    return Site.ResultType->isReferenceType()
               ? Self
               : F.Exprs.unknown(Site.ResultType);
  }
};

} // namespace

std::unique_ptr<LibraryModel>
createThrustReferenceModel(const ModelRegistry &Models) {
  return std::make_unique<ThrustReferenceModel>(Models);
}

} // namespace xfer::lower
