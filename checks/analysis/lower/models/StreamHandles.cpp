// The classes that stand for a CUDA stream: libcu++'s stream_ref, and RMM's
// cuda_stream_view and cuda_stream, which owns its stream. An object is one
// word, the handle.

#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/models/Models.h"
#include "checks/analysis/lower/models/Ranges.h"

using namespace clang;

namespace xfer::lower {

static bool ownsStream(QualType Class) {
  return nameOf(Class) == "cuda_stream";
}

namespace {

class StreamHandlesModel final : public LibraryModel {
public:
  using LibraryModel::LibraryModel;

  bool claims(QualType Class) const override {
    return llvm::is_contained(
        {"cuda::stream_ref", "rmm::cuda_stream", "rmm::cuda_stream_view"},
        StringRef(className(Class)));
  }

  bool isPartial() const override { return true; }

  Modelled callOnObject(FunctionLowering &F,
                        const CallSite &Site) const override {
    Arguments Given = Site.Arguments;
    if (Site.isConstruction())
      return construct(F, Site);
    if (Site.Callee.getOverloadedOperator() == OO_Equal) {
      Located Self{F.Calls.objectOf(Site), Site.ObjectType};
      F.Objects.assignFrom(Self, F.Exprs.locate(Given[0]), /*Moves=*/true);
      return Self.Address;
    }
    auto Is = [&](std::initializer_list<StringRef> Names) {
      return Given.empty() && llvm::is_contained(Names, nameOf(&Site.Callee));
    };
    auto Handle = [&] { return F.B.load(F.Calls.objectOf(Site), ir::Pointer); };
    auto OnHandle = [&](Op Code) -> ir::Instruction {
      return {.Code = Code,
              .Name = F.Unit.string(Site.Name),
              .Operands = {Handle()}};
    };
    if (Is({"get", "value", "view"}) || isa<CXXConversionDecl>(Site.Callee))
      return returnPointer(F, Site, Handle());
    if (Is({"is_valid"}))
      return F.B.compute(Op::Ne, {Handle(), constant(0)});
    if (Is({"is_done", "ready"}))
      return F.B.compute(Op::Eq,
                         {F.B.compute(OnHandle(Op::Query)), constant(0)});
    if (!Is({"sync", "synchronize", "synchronize_no_throw", "wait"}))
      return std::nullopt;
    F.B.emit(OnHandle(Op::Wait));
    return Operand::none();
  }

  Modelled streamOf(FunctionLowering &F, Located Object) const override {
    return F.B.load(Object.Address, ir::Pointer);
  }

  void create(FunctionLowering &F, Located Object) const override {
    F.B.store(Object.Address,
              ownsStream(Object.Type) ? newStream(F, constant(0)) : constant(0),
              ir::Pointer);
  }

  void move(FunctionLowering &F, Located To, Operand From) const override {
    F.B.store(To.Address, F.B.load(From, ir::Pointer), ir::Pointer);
    if (ownsStream(To.Type))
      F.B.store(From, constant(0), ir::Pointer);
  }

  void destroy(FunctionLowering &F, Located Object) const override {
    if (ownsStream(Object.Type))
      F.Memory.release(Allocator::Stream, F.B.load(Object.Address, ir::Pointer),
                       "rmm::cuda_stream");
  }

private:
  static Operand newStream(FunctionLowering &F, Operand Flags) {
    return F.B.compute({.Code = Op::Allocate,
                        .Memory = Allocator::Stream,
                        .Name = F.Unit.string("rmm::cuda_stream"),
                        .Operands = {Operand::unknown(), Flags}});
  }

  Modelled construct(FunctionLowering &F, const CallSite &Site) const {
    Located Self{Site.Result, Site.ObjectType};
    const Expr *From = Site.Arguments.empty() ? nullptr : Site.Arguments[0];
    if (!From)
      create(F, Self);
    else if (isStream(From->getType()) ||
             (Models.modelOf(From->getType()) && !ownsStream(Self.Type)))
      returnPointer(F, Site, pointerIn(F, From));
    else if (claims(From->getType()))
      move(F, Self, F.Exprs.address(From));
    else if (ownsStream(Self.Type))
      returnPointer(F, Site, newStream(F, F.Exprs.value(From)));
    else
      return std::nullopt;
    return Operand::none();
  }
};

} // namespace

std::unique_ptr<LibraryModel>
createStreamHandlesModel(const ModelRegistry &Models) {
  return std::make_unique<StreamHandlesModel>(Models);
}

} // namespace xfer::lower
