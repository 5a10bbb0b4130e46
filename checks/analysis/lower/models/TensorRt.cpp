// TensorRT. Its `enqueue` calls are rows of the API table.

#include "checks/analysis/lower/models/Models.h"

using namespace clang;

namespace xfer::lower {

namespace {
class TensorRtModel final : public LibraryModel {
public:
  using LibraryModel::LibraryModel;

  bool isPartial() const override { return true; }
  bool isGpuLibrary(StringRef Name) const override {
    return Name.starts_with("nvinfer1::IExecutionContext::execute");
  }
};
} // namespace

std::unique_ptr<LibraryModel> createTensorRtModel(const ModelRegistry &Models) {
  return std::make_unique<TensorRtModel>(Models);
}

} // namespace xfer::lower
