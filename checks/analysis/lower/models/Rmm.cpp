// RMM's allocators. Its resources are rows of the API table.

#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/models/Models.h"

using namespace clang;

namespace xfer::lower {

namespace {

class RmmModel final : public LibraryModel {
public:
  using LibraryModel::LibraryModel;

  bool isPartial() const override { return true; }

  /// The resource is chosen at run time, and is usually a pool.
  Allocator memoryOf(QualType) const override { return Allocator::Pool; }
};

} // namespace

std::unique_ptr<LibraryModel> createRmmModel(const ModelRegistry &Models) {
  return std::make_unique<RmmModel>(Models);
}

} // namespace xfer::lower
