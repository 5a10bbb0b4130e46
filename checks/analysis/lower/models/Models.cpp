// Fills the registry from Models.def.

#include "checks/analysis/lower/models/Models.h"

namespace xfer::lower {

namespace {

struct BuiltinModels : ModelRegistry {
  BuiltinModels() {
#define MODEL(Name, Treatment, ...)                                            \
  add(create##Name##Model(*this), Sources::Treatment, {__VA_ARGS__});
#include "checks/analysis/lower/models/Models.def"
  }
};

} // namespace

const ModelRegistry &builtinModels() {
  static const BuiltinModels Models;
  return Models;
}

} // namespace xfer::lower
