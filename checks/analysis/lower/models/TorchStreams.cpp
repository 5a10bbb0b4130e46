// PyTorch's streams and their guards. The current stream is one variable for
// all threads and devices.

#include "checks/analysis/lower/models/TorchStreams.h"
#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/models/Models.h"
#include "checks/analysis/lower/models/OwnerModel.h"
#include "checks/analysis/lower/models/Syntax.h"

using namespace clang;

namespace xfer::lower {

static Operand currentStreamVariable(FunctionLowering &F) {
  return F.Unit.libraryVariable("c10::cuda::current_streams");
}

Operand currentTorchStream(FunctionLowering &F) {
  return F.B.load(currentStreamVariable(F), ir::Pointer);
}

static void setCurrentStream(FunctionLowering &F, Operand Stream) {
  F.B.store(currentStreamVariable(F), Stream, ir::Pointer);
}

/// The handle stands where `c10::Stream` has its id, so that a copy of the
/// members carries it. A guard keeps the stream that it restores there.
static Operand handleWord(FunctionLowering &F, Operand Object) {
  return F.B.word(Object, 1);
}

static Operand handleOf(FunctionLowering &F, const Expr *Stream) {
  if (nameOf(Stream->getType()) == "optional")
    Stream = unwrapped(Stream);
  Operand Object = F.Exprs.address(Stream);
  return nameOf(Stream->getType()).ends_with("Stream")
             ? F.B.load(handleWord(F, Object), ir::Pointer)
             : F.B.unknownPointer();
}

static Operand returnStream(FunctionLowering &F, const CallSite &Site,
                            Operand Handle) {
  if (Site.Result)
    F.B.store(handleWord(F, Site.Result), Handle, ir::Pointer);
  return Handle;
}

static bool isGuard(QualType Class) {
  return nameOf(Class).ends_with("StreamGuard");
}

namespace {
class TorchStreamsModel final : public LibraryModel {
public:
  using LibraryModel::LibraryModel;

  bool claims(QualType Class) const override {
    return nameOf(Class) == "CUDAStream" || isGuard(Class);
  }
  bool isPartial() const override { return true; }

  Modelled call(FunctionLowering &F, const CallSite &Site) const override {
    StringRef Name = nameOf(&Site.Callee);
    if (Name == "setCurrentCUDAStream") {
      setCurrentStream(F, handleOf(F, Site.Arguments[0]));
      return Operand::none();
    }
    if (Name == "getStreamFromExternal")
      return returnStream(F, Site, F.Exprs.value(Site.Arguments[0]));
    if (Name != "getCurrentCUDAStream" && Name != "getDefaultCUDAStream")
      return std::nullopt;
    discard(F, Site.Arguments);
    return returnStream(F, Site,
                        Name == "getCurrentCUDAStream" ? currentTorchStream(F)
                                                       : constant(0));
  }

  Modelled callOnObject(FunctionLowering &F,
                        const CallSite &Site) const override {
    StringRef Name = nameOf(&Site.Callee);
    if (isGuard(Site.ObjectType))
      return guard(F, Site);
    auto Handle = [&] {
      return F.B.load(handleWord(F, F.Calls.objectOf(Site)), ir::Pointer);
    };
    if (Name == "stream" || Name == "unwrap" ||
        isa<CXXConversionDecl>(Site.Callee))
      return returnStream(F, Site, Handle());
    if (Name != "synchronize" && Name != "query")
      return std::nullopt;
    ir::Instruction Ask{.Code = Name == "query" ? Op::Query : Op::Wait,
                        .Name = F.Unit.string(Site.Name),
                        .Operands = {Handle()}};
    if (Name == "query")
      return F.B.compute(Op::Eq, {F.B.compute(Ask), constant(0)});
    F.B.emit(Ask);
    return Operand::none();
  }

  Modelled streamOf(FunctionLowering &F, Located Object) const override {
    return F.B.load(handleWord(F, Object.Address), ir::Pointer);
  }

  void destroy(FunctionLowering &F, Located Guard) const override {
    setCurrentStream(F, F.B.load(handleWord(F, Guard.Address), ir::Pointer));
  }

private:
  static Modelled guard(FunctionLowering &F, const CallSite &Site) {
    if (Site.isConstruction())
      returnStream(F, Site, currentTorchStream(F));
    else if (nameOf(&Site.Callee) != "reset_stream")
      return std::nullopt;
    if (!Site.Arguments.empty())
      setCurrentStream(F, handleOf(F, Site.Arguments[0]));
    return Operand::none();
  }
};
} // namespace

std::unique_ptr<LibraryModel>
createTorchStreamsModel(const ModelRegistry &Models) {
  return std::make_unique<TorchStreamsModel>(Models);
}

} // namespace xfer::lower
