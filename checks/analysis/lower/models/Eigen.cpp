// The storage of Eigen's matrices and arrays. A Map has none of its own.

#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/models/Models.h"

using namespace clang;

namespace xfer::lower {

namespace {
class EigenModel final : public LibraryModel {
public:
  using LibraryModel::LibraryModel;

  bool isPartial() const override { return true; }
  bool isGpuLibrary(StringRef Name) const override {
    return Name.starts_with("Eigen::Gpu");
  }

  Modelled call(FunctionLowering &F, const CallSite &Site) const override {
    if (Site.Name != "Eigen::PlainObjectBase::data")
      return std::nullopt;
    Operand Self = F.Calls.objectOf(Site);
    // The elements of a matrix of a fixed size lie in the object, and any other
    // begins with its pointer, and has a destructor.
    if (!Site.ObjectType.isDestructedType())
      return Self;
    return F.Memory.describe(F.B.load(Self, ir::Pointer), Allocator::Container,
                             className(Site.ObjectType));
  }
};
} // namespace

std::unique_ptr<LibraryModel> createEigenModel(const ModelRegistry &Models) {
  return std::make_unique<EigenModel>(Models);
}

} // namespace xfer::lower
