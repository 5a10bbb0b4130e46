// Turns a parsed translation unit into transfer IR.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_LOWER_H
#define XFER_CHECKS_ANALYSIS_LOWER_LOWER_H

#include "checks/analysis/ir/Module.h"
#include "checks/analysis/lower/Wrapper.h"
#include <vector>

namespace clang {
class ASTContext;
} // namespace clang

namespace xfer::lower {

class ModelRegistry;

struct Options {
  std::vector<Wrapper> Wrappers;
  /// Whether the precompiled header holds only system headers. Its declarations
  /// then need not be loaded to find the user's functions.
  bool SkipPrecompiled = false;
};

/// Lowers every host function that the user wrote. The AST may hold errors, and
/// may have been parsed with or without OpenMP.
ir::Module lowerTranslationUnit(clang::ASTContext &Context,
                                const ModelRegistry &Models,
                                const Options &Opts);

} // namespace xfer::lower

#endif
