// A module of IR as the cache holds it. A run whose findings are cached too
// never decodes one.

#ifndef XFER_DRIVER_PARSE_ENCODEDMODULE_H
#define XFER_DRIVER_PARSE_ENCODEDMODULE_H

#include "checks/analysis/ir/Module.h"
#include "llvm/Support/Error.h"

namespace xfer::driver {

struct EncodedModule {
  /// Fails if \p Code is not valid.
  static llvm::Expected<EncodedModule> of(const ir::Module &Code);

  /// Only for one that `of` made.
  ir::Module decode() const;

  std::string Bytes, MainFile;
  /// Those that its spans lie in.
  std::vector<std::string> Files;
};

/// Modules that are decoded for as long as it lives.
class DecodedModules {
public:
  explicit DecodedModules(llvm::ArrayRef<const EncodedModule *> Encoded);

  std::vector<const ir::Module *> all() const;

private:
  std::vector<ir::Module> Modules;
};

} // namespace xfer::driver

#endif // XFER_DRIVER_PARSE_ENCODEDMODULE_H
