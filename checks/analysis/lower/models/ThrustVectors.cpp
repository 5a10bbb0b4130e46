// Thrust's vectors, and its allocators.

#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/models/Models.h"
#include "checks/analysis/lower/models/SequenceModel.h"
#include "checks/analysis/lower/models/ThrustSystem.h"

using namespace clang;

namespace xfer::lower {

namespace {

class ThrustVectorsModel final : public SequenceModel {
public:
  using SequenceModel::SequenceModel;

  bool claims(QualType Class) const override {
    return llvm::is_contained({"host_vector", "device_vector", "vector_base"},
                              nameOf(Class));
  }

  Shape shapeOf(QualType Class) const override {
    return {.AllocatorType = templateArgument(Class, 1),
            .OnDevice = nameOf(Class) == "device_vector" &&
                        thrustUsesCuda(*Class->getAsCXXRecordDecl())};
  }

  Allocator memoryOf(QualType AllocatorClass) const override {
    std::string Name = className(AllocatorClass);
    if (Name == "thrust::device_allocator" ||
        Name == "thrust::device_malloc_allocator")
      return thrustUsesCuda(*AllocatorClass->getAsCXXRecordDecl())
                 ? Allocator::Device
                 : Allocator::Container;
    // Thrust's resources take the CUDA function as a template argument.
    std::string Spelled = AllocatorClass.getCanonicalType().getAsString();
    StringRef Text = Spelled;
    if (Text.contains("pool"))
      return Allocator::Unknown;
    if (Text.contains("cudaMallocHost") || Text.contains("pinned_allocator"))
      return Allocator::Pinned;
    return Text.contains("cudaMallocManaged") ? Allocator::Managed
                                              : Allocator::Unknown;
  }
};

} // namespace

std::unique_ptr<LibraryModel>
createThrustVectorsModel(const ModelRegistry &Models) {
  return std::make_unique<ThrustVectorsModel>(Models);
}

} // namespace xfer::lower
