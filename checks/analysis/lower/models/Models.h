// The library models that xfer-tidy has.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_MODELS_MODELS_H
#define XFER_CHECKS_ANALYSIS_LOWER_MODELS_MODELS_H

#include "checks/analysis/lower/ModelRegistry.h"

namespace xfer::lower {

/// A registry with each model of Models.def.
const ModelRegistry &builtinModels();

#define MODEL(Name, ...)                                                       \
  std::unique_ptr<LibraryModel> create##Name##Model(                           \
      const ModelRegistry &Models);
#include "checks/analysis/lower/models/Models.def"

} // namespace xfer::lower

#endif
