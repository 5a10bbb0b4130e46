// Links modules and runs the checks, or takes the findings from the cache.

#ifndef XFER_DRIVER_SESSION_ANALYSIS_H
#define XFER_DRIVER_SESSION_ANALYSIS_H

#include "checks/Coverage.h"
#include "checks/analysis/ir/Module.h"
#include "driver/config/Config.h"
#include "driver/session/Loader.h"

namespace xfer::driver {

/// The config of each file that the modules mention.
using ConfigMap = llvm::StringMap<const Config *>;

struct Analysis {
  /// Those of the checks that their files enable, ordered by place.
  std::vector<Occurrence> Occurrences;
  Coverage Understood;
  /// The work that it took, for `--stats`.
  std::vector<std::pair<std::string, uint64_t>> Counts;
  bool FromCache = false;
};

/// The work is done in a worker, under the limits of \p Opts. \p Effort is the
/// factor on the analysis's own budgets.
llvm::Expected<Analysis> analyse(llvm::ArrayRef<const EncodedModule *> Modules,
                                 const ConfigMap &Configs,
                                 const LoadOptions &Opts, unsigned Effort);

} // namespace xfer::driver

#endif
