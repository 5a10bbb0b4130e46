// The arrays of MATLAB's and Octave's MEX interface. Their accessors are rows
// of the API table.

#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/models/Models.h"

using namespace clang;

namespace xfer::lower {

namespace {
class MatlabModel final : public LibraryModel {
public:
  using LibraryModel::LibraryModel;

  bool declares(const FunctionDecl &Function) const override {
    return Function.isExternC() && nameOf(&Function).starts_with("mx");
  }
};
} // namespace

std::unique_ptr<LibraryModel> createMatlabModel(const ModelRegistry &Models) {
  return std::make_unique<MatlabModel>(Models);
}

} // namespace xfer::lower
