// CUDA and its C libraries, beyond their rows in the API table.

#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/models/Models.h"

using namespace clang;

namespace xfer::lower {

namespace {

class CudaModel final : public LibraryModel {
public:
  using LibraryModel::LibraryModel;

  /// The headers of CUDA and of MPI are often reached through `-I`.
  bool declares(const FunctionDecl &Function) const override {
    return Function.isExternC() && (nameOf(&Function).starts_with("cu") ||
                                    nameOf(&Function).starts_with("MPI_"));
  }

  bool isGpuLibrary(StringRef Name) const override {
    constexpr llvm::StringLiteral Prefixes[] = {
        "cublas",   "cudnn", "cufft", "curand", "cusolver", "cusparse",
        "cutensor", "nccl",  "npp",   "nvjpeg", "nvshmem"};
    return llvm::any_of(
        Prefixes, [&](StringRef Prefix) { return Name.starts_with(Prefix); });
  }

  /// The runtime's waits and registrations all have rows.
  std::optional<ir::Behavior> behaviorOf(StringRef Name) const override {
    if (Name.starts_with("cuda"))
      return ir::Behavior::None;
    return std::nullopt;
  }
};

} // namespace

std::unique_ptr<LibraryModel> createCudaModel(const ModelRegistry &Models) {
  return std::make_unique<CudaModel>(Models);
}

} // namespace xfer::lower
