// Links modules and runs the checks, or takes the findings from the cache.

#ifndef XFER_DRIVER_SESSION_ANALYSIS_H
#define XFER_DRIVER_SESSION_ANALYSIS_H

#include "checks/analysis/ir/Module.h"
#include "driver/cache/Store.h"
#include "driver/config/Config.h"

namespace xfer::driver {

/// The config of each file that the modules mention.
using ConfigMap = llvm::StringMap<const Config *>;

struct Analysis {
  /// Those of the checks that their files enable, ordered by place.
  std::vector<Finding> Findings;
  /// The work that it took, for `--stats`.
  std::vector<std::pair<std::string, uint64_t>> Counts;
  bool FromCache = false;
};

Analysis analyse(llvm::ArrayRef<const ir::Module *> Modules,
                 const ConfigMap &Configs, const std::optional<Store> &Cache);

} // namespace xfer::driver

#endif
