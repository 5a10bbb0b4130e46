// RMM's containers and allocators. Its resources are rows of the API table. A
// container begins with its pointer, and its memory is ordered by a stream, so
// its release is left out.

#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/models/Models.h"
#include "checks/analysis/lower/models/Ranges.h"

using namespace clang;

namespace xfer::lower {

namespace {
class RmmModel final : public LibraryModel {
public:
  using LibraryModel::LibraryModel;

  bool isPartial() const override { return true; }

  /// The resource is chosen at run time, and is usually a pool.
  Allocator memoryOf(QualType) const override { return Allocator::Pool; }

  Modelled call(FunctionLowering &F, const CallSite &Site) const override {
    // Reached through -I, the library's own code is followed.
    if (Site.ObjectType.isNull() || !Models.isLibrary(Site.Callee) ||
        !llvm::is_contained(
            {"device_buffer", "device_uvector", "device_scalar"},
            nameOf(Site.ObjectType)))
      return std::nullopt;
    Arguments Given = Site.Arguments;
    StringRef Name = nameOf(&Site.Callee);
    if (Site.isConstruction() && Given.size() > 2 &&
        Given[0]->getType()->isPointerType() &&
        Given[1]->getType()->isIntegerType()) {
      Operand From = F.Exprs.value(Given[0]), Size = F.Exprs.value(Given[1]);
      Operand To = F.Memory.allocate(Allocator::Pool, Size, 0, Site.Name);
      F.B.store(Site.Result, To, ir::Pointer);
      transfer(F, Site, To, From, Size, Direction::Inferred, /*IsAsync=*/true);
      return Operand::none();
    }
    if (Name == "data" || Name == "begin")
      return data(F, Site);
    if (Name != "element" && Name != "value" && Name != "front_element" &&
        Name != "back_element")
      return std::nullopt;
    Operand From = data(F, Site);
    if (Name == "element")
      From = F.Memory.element(From, F.Exprs.value(Given[0]), Site.ResultType);
    else if (Name == "back_element")
      From = F.B.add(From, Operand::unknown());
    Located To{Site.Result ? Site.Result : F.Memory.temporary(Site.ResultType),
               Site.ResultType};
    transfer(F, Site, To.Address, From, F.Memory.size(To.Type),
             Direction::DeviceToHost, /*IsAsync=*/false);
    return Site.Result ? Site.Result : F.Memory.load(To);
  }

private:
  static Operand data(FunctionLowering &F, const CallSite &Site) {
    return F.Memory.describe(F.B.load(F.Calls.objectOf(Site), ir::Pointer),
                             Allocator::UnknownPool,
                             className(Site.ObjectType));
  }

  void transfer(FunctionLowering &F, const CallSite &Site, Operand To,
                Operand From, Operand Size, Direction Way, bool IsAsync) const {
    Operand Stream = Operand::unknown();
    for (const Expr *E : Site.Arguments)
      if (const LibraryModel *Model = Models.modelOf(E->getType()))
        Stream = Model->streamOf(F, F.Exprs.locate(E)).value_or(Stream);
    F.Memory.transfer(To, From, Size, constant(llvm::to_underlying(Way)),
                      Stream, IsAsync, Site.Name);
  }
};
} // namespace

std::unique_ptr<LibraryModel> createRmmModel(const ModelRegistry &Models) {
  return std::make_unique<RmmModel>(Models);
}

} // namespace xfer::lower
