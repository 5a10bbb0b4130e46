// What a kernel or a device function does through its pointer parameters.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_DEVICEUSES_H
#define XFER_CHECKS_ANALYSIS_LOWER_DEVICEUSES_H

#include "checks/analysis/ir/Module.h"
#include "clang/AST/Decl.h"

namespace xfer::lower {

struct DeviceUses {
  bool HasBody = false;
  /// It may wait for a flag in memory.
  bool Spins = false;
  /// Only those that each launch makes, as far as its arguments can tell.
  std::vector<ir::ParameterUse> Uses;
};

/// The one function that \p Call can mean, or null.
const clang::FunctionDecl *soleCallee(const clang::CallExpr &Call);

/// Gives the symbol of a callee, or none for one that is not followed.
using CalleeSymbols =
    llvm::function_ref<std::optional<uint32_t>(const clang::FunctionDecl &)>;

/// \p Function may be a template as it is written. With no body, it is taken to
/// read through its `const` pointers.
DeviceUses findDeviceUses(const clang::FunctionDecl &Function,
                          CalleeSymbols SymbolOf);

} // namespace xfer::lower

#endif // XFER_CHECKS_ANALYSIS_LOWER_DEVICEUSES_H
