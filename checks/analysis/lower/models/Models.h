// The library models that xfer-tidy has.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_MODELS_MODELS_H
#define XFER_CHECKS_ANALYSIS_LOWER_MODELS_MODELS_H

#include "checks/analysis/lower/ModelRegistry.h"
#include "checks/analysis/lower/Wrapper.h"

namespace xfer::lower {

/// A registry with each model of Models.def.
const ModelRegistry &builtinModels();

/// The same, with the classes that \p Wrappers describe.
std::unique_ptr<ModelRegistry> createModels(llvm::ArrayRef<Wrapper> Wrappers);

std::unique_ptr<LibraryModel>
createConfiguredOwnersModel(const ModelRegistry &Models,
                            llvm::ArrayRef<Wrapper> Wrappers);

#define MODEL(Name, ...)                                                       \
  std::unique_ptr<LibraryModel> create##Name##Model(                           \
      const ModelRegistry &Models);
#include "checks/analysis/lower/models/Models.def"

} // namespace xfer::lower

#endif
