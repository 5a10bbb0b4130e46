// Kokkos's views, their mirrors and deep_copy. A view's type tells its memory.

#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/models/Models.h"
#include "checks/analysis/lower/models/OwnerModel.h"
#include "checks/analysis/lower/models/Syntax.h"
#include "llvm/ADT/StringSwitch.h"

using namespace clang;

namespace xfer::lower {

/// The class that \p Class or one of its bases calls `memory_space`.
static StringRef memorySpaceOf(const CXXRecordDecl *Class) {
  if (!hasLayout(Class))
    return "";
  if (const auto *Alias =
          Class->lookup(&Class->getASTContext().Idents.get("memory_space"))
              .find_first<TypedefNameDecl>())
    return nameOf(Alias->getUnderlyingType());
  for (const CXXBaseSpecifier &Base : Class->bases())
    if (StringRef Space = memorySpaceOf(Base.getType()->getAsCXXRecordDecl());
        !Space.empty())
      return Space;
  return "";
}

namespace {
class KokkosModel final : public OwnerModel {
public:
  using OwnerModel::OwnerModel;

  bool claims(QualType Class) const override {
    return nameOf(Class) == "View" && memoryIn(Class) != Allocator::Unknown;
  }

  bool isGpuLibrary(StringRef Name) const override {
    return Name.starts_with("Kokkos::") && !Name.starts_with("Kokkos::View::");
  }

  Modelled callOnObject(FunctionLowering &F,
                        const CallSite &Site) const override {
    if (Site.Arguments.empty() || claims(Site.Arguments[0]->getType()))
      if (Modelled Copied = copyOrMove(F, Site))
        return Copied;
    if (Site.isConstruction())
      return construct(F, Site);
    OverloadedOperatorKind Operator = Site.Callee.getOverloadedOperator();
    bool Indexes = Operator == OO_Call || Operator == OO_Subscript;
    if (!Indexes && nameOf(&Site.Callee) != "data")
      return std::nullopt;
    Operand Data = data(F, {F.Calls.objectOf(Site), Site.ObjectType});
    // The strides depend on the layout.
    for (const Expr *Index : Site.Arguments)
      Data =
          F.B.add(Data, F.B.multiply(F.Exprs.value(Index), Operand::unknown()));
    return Data;
  }

  Modelled call(FunctionLowering &F, const CallSite &Site) const override {
    StringRef Name = nameOf(&Site.Callee);
    if (Name == "deep_copy")
      return deepCopy(F, Site);
    if (Name.starts_with("create_mirror") && claims(Site.ResultType) &&
        Site.Result)
      return mirror(F, Site);
    if (!Name.starts_with("parallel_"))
      return std::nullopt;
    // The copies of views that a lambda captures end with the call, so they
    // must not count as sharing.
    std::vector<Operand> Operands{F.Unit.function(Site.Callee)};
    for (const Expr *E : Site.Arguments)
      if (const auto *Body = dyn_cast<LambdaExpr>(unwrapped(E))) {
        for (const Expr *Captured : Body->capture_inits())
          if (Captured && unwrapped(Captured)->isGLValue())
            Operands.push_back(F.Exprs.address(unwrapped(Captured)));
      } else {
        Operands.push_back(F.Calls.argument(E));
      }
    F.B.emit(Op::Call, std::move(Operands));
    return Operand::none();
  }

private:
  Allocator memoryIn(QualType Class) const override {
    return llvm::StringSwitch<Allocator>(
               memorySpaceOf(Class->getAsCXXRecordDecl()))
        .Case("HostSpace", Allocator::Container)
        .Case("CudaSpace", Allocator::Device)
        .Case("CudaUVMSpace", Allocator::Managed)
        .Case("CudaHostPinnedSpace", Allocator::Pinned)
        .Default(Allocator::Unknown);
  }

  Modelled construct(FunctionLowering &F, const CallSite &Site) const {
    Located Self{Site.Result, Site.ObjectType};
    if (Site.Arguments.empty()) {
      create(F, Self);
      return Operand::none();
    }
    const Expr *First = unwrapped(Site.Arguments[0]);
    const auto *Call = dyn_cast<CallExpr>(First);
    StringRef Class = nameOf(First->getType());
    bool Allocates =
        isa<StringLiteral>(First) || Class == "basic_string" ||
        (Call && nameOf(Call->getDirectCallee()) == "view_alloc") ||
        (!Call && Class == "ViewCtorProp" && First->isPRValue());
    Operand Given = F.Exprs.evaluate(Site.Arguments[0]);
    discard(F, Site.Arguments.drop_front());
    if (claims(First->getType()))
      disown(F, {Given, First->getType()});
    setNumbers(F, Self);
    if (Allocates)
      allocate(F, Self, Operand::unknown());
    else
      borrow(F, Self,
             First->getType()->isPointerType() ? Given : F.B.unknownPointer());
    return Operand::none();
  }

  bool inDeviceMemory(Located View) const {
    return memoryIn(View.Type) == Allocator::Device;
  }

  /// With no execution space, Kokkos waits for all work first.
  void transfer(FunctionLowering &F, Located To, Located From,
                bool IsAsync) const {
    if (!IsAsync)
      F.B.emit(Op::Wait, {Operand::none()}, ir::Maybe);
    Direction Way =
        inDeviceMemory(To) ? Direction::HostToDevice : Direction::DeviceToHost;
    Operand Target = data(F, To), Source = data(F, From);
    Operand Size = F.B.compute(Op::Unknown, {});
    F.Memory.transfer(Target, Source, Size, constant(llvm::to_underlying(Way)),
                      IsAsync ? F.B.unknownPointer() : constant(0), IsAsync,
                      "Kokkos::deep_copy");
  }

  Modelled deepCopy(FunctionLowering &F, const CallSite &Site) const {
    Arguments Given = Site.writtenArguments();
    Arguments Sides = Given.take_back(2);
    auto IsOnDevice = [&](const Expr *E) {
      return memoryIn(E->getType()) == Allocator::Device;
    };
    if (!claims(Sides[0]->getType()) || !claims(Sides[1]->getType()) ||
        IsOnDevice(Sides[0]) == IsOnDevice(Sides[1]))
      return std::nullopt;
    discard(F, Given.drop_back(2));
    Located To = F.Exprs.locate(Sides[0]);
    transfer(F, To, F.Exprs.locate(Sides[1]), /*IsAsync=*/Given.size() > 2);
    return Operand::none();
  }

  Modelled mirror(FunctionLowering &F, const CallSite &Site) const {
    const auto *Source = llvm::find_if(
        Site.Arguments, [&](const Expr *E) { return claims(E->getType()); });
    if (Source == Site.Arguments.end())
      return std::nullopt;
    Located From = F.Exprs.locate(*Source), To{Site.Result, Site.ResultType};
    StringRef Name = nameOf(&Site.Callee);
    setNumbers(F, To);
    if (Name != "create_mirror" && memoryIn(From.Type) == memoryIn(To.Type)) {
      disown(F, From);
      borrow(F, To, data(F, From));
      return Site.Result;
    }
    allocate(F, To, Operand::unknown());
    if (Name.ends_with("_and_copy") &&
        inDeviceMemory(From) != inDeviceMemory(To))
      transfer(F, To, From, /*IsAsync=*/false);
    return Site.Result;
  }
};
} // namespace

std::unique_ptr<LibraryModel> createKokkosModel(const ModelRegistry &Models) {
  return std::make_unique<KokkosModel>(Models);
}

} // namespace xfer::lower
