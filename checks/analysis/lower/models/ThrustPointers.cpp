// Thrust's pointers and iterators, and its functions that cast, allocate and
// release them.

#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/models/IteratorModel.h"
#include "checks/analysis/lower/models/Models.h"
#include "checks/analysis/lower/models/Ranges.h"
#include "checks/analysis/lower/models/ThrustSystem.h"

using namespace clang;

namespace xfer::lower {

namespace {

class ThrustPointersModel final : public IteratorModel {
public:
  using IteratorModel::IteratorModel;

  bool claims(QualType Class) const override {
    return llvm::is_contained({"device_ptr", "pointer", "normal_iterator"},
                              nameOf(Class));
  }

  QualType elementType(QualType Class) const override {
    QualType First = templateArgument(Class, 0);
    return nameOf(Class) == "normal_iterator" ? Models.elementType(First)
                                              : First;
  }

  /// This also finds them inside an adaptor, such as a zip iterator. `cuda_cub`
  /// is the namespace of the CUDA back end.
  bool isOnDevice(QualType Class) const override {
    std::string Spelled = Class.getCanonicalType().getAsString();
    return (StringRef(Spelled).contains("device_ptr<") &&
            thrustUsesCuda(*Class->getAsRecordDecl())) ||
           StringRef(Spelled).contains("cuda_cub::");
  }

  Modelled call(FunctionLowering &F, const CallSite &Site) const override {
    Arguments Given = Site.Arguments;
    StringRef Name = Site.Name;
    if (Name == "thrust::raw_pointer_cast" ||
        Name == "thrust::device_pointer_cast")
      return returnPointer(F, Site, pointerIn(F, Given[0]));
    if (!Name.starts_with("thrust::device_") || !thrustUsesCuda(Site.Callee))
      return std::nullopt;
    if (Name == "thrust::device_free") {
      F.Memory.release(Allocator::Device, pointerIn(F, Given[0]), Name);
      return Operand::none();
    }
    if ((Name != "thrust::device_malloc" && Name != "thrust::device_new") ||
        Given.size() != 1 || !Given[0]->getType()->isIntegerType())
      return std::nullopt;
    Operand Bytes =
        F.B.multiply(F.Exprs.value(Given[0]),
                     F.Memory.stride(Models.elementType(Site.ResultType)));
    return returnPointer(F, Site,
                         F.Memory.allocate(Allocator::Device, Bytes, 0, Name));
  }
};

} // namespace

std::unique_ptr<LibraryModel>
createThrustPointersModel(const ModelRegistry &Models) {
  return std::make_unique<ThrustPointersModel>(Models);
}

} // namespace xfer::lower
