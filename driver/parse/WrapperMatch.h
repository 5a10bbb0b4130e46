// Holds the wrappers of the config against the functions that a source
// declares.

#ifndef XFER_DRIVER_PARSE_WRAPPERMATCH_H
#define XFER_DRIVER_PARSE_WRAPPERMATCH_H

#include "checks/analysis/ir/Module.h"
#include "checks/analysis/lower/Lower.h"

namespace xfer::driver {

struct WrapperMatch {
  std::string Name;
  /// The most arguments that a function of that name takes, if there is one.
  std::optional<unsigned> Arguments;
  /// If there is none, the function that may have been meant.
  std::string NearName;
};

/// One for each wrapper in \p Opts. \p IR was lowered from \p Context.
std::vector<WrapperMatch> matchWrappers(clang::ASTContext &Context,
                                        const lower::Options &Opts,
                                        const ir::Module &IR);

/// Whether \p Name is a likelier meaning of \p Written than \p Best, which may
/// be empty. It must be a slip of the pen away, or differ only in its scopes.
bool isNearer(llvm::StringRef Written, llvm::StringRef Name,
              llvm::StringRef Best);

/// The `take` of `pool::take`.
inline llvm::StringRef unqualified(llvm::StringRef Name) {
  return Name.substr(Name.rfind(':') + 1);
}

} // namespace xfer::driver

#endif
