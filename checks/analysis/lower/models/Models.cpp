// Fills the registry from Models.def.

#include "checks/analysis/lower/models/Models.h"

namespace xfer::lower {

std::unique_ptr<ModelRegistry> createModels(llvm::ArrayRef<Wrapper> Wrappers) {
  auto Models = std::make_unique<ModelRegistry>();
#define MODEL(Name, Treatment, ...)                                            \
  Models->add(create##Name##Model(*Models), Sources::Treatment, {__VA_ARGS__});
#include "checks/analysis/lower/models/Models.def"
  if (llvm::is_contained(
          llvm::map_range(Wrappers, std::mem_fn(&Wrapper::Effect)),
          Wrapper::Kind::Own))
    Models->addConfigured(createConfiguredOwnersModel(*Models, Wrappers));
  return Models;
}

const ModelRegistry &builtinModels() {
  static const std::unique_ptr<ModelRegistry> Models = createModels({});
  return *Models;
}

} // namespace xfer::lower
