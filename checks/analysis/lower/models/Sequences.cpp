// The standard vector, string, list and deque, and std::allocator.

#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/models/Models.h"
#include "checks/analysis/lower/models/SequenceModel.h"

using namespace clang;

namespace xfer::lower {

namespace {

class SequencesModel final : public SequenceModel {
public:
  using SequenceModel::SequenceModel;

  bool claims(QualType Class) const override {
    if (isListOrDeque(Class))
      return Models.memoryOf(templateArgument(Class, 1)) ==
             Allocator::Container;
    // vector<bool> holds bits.
    if (nameOf(Class) == "vector")
      return !templateArgument(Class, 0)->isBooleanType();
    return nameOf(Class) == "basic_string";
  }

  Shape shapeOf(QualType Class) const override {
    return {.AllocatorType = templateArgument(
                Class, nameOf(Class) == "basic_string" ? 2 : 1),
            .CallsAllocator = true,
            .ReleasesStock = nameOf(Class) == "vector",
            .IsQueue = isListOrDeque(Class)};
  }

  Allocator memoryOf(QualType AllocatorClass) const override {
    return className(AllocatorClass) == "std::allocator" ? Allocator::Container
                                                         : Allocator::Unknown;
  }

private:
  static bool isListOrDeque(QualType Class) {
    return llvm::is_contained({"list", "deque"}, nameOf(Class));
  }
};

} // namespace

std::unique_ptr<LibraryModel>
createSequencesModel(const ModelRegistry &Models) {
  return std::make_unique<SequencesModel>(Models);
}

} // namespace xfer::lower
