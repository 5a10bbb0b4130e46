// Links modules into programs, interprets them, and records what holds at each
// transfer.

#ifndef XFER_CHECKS_ANALYSIS_STARTS_ANALYSIS_H
#define XFER_CHECKS_ANALYSIS_STARTS_ANALYSIS_H

#include "checks/analysis/cuda/Facts.h"
#include "checks/analysis/engine/Probe.h"
#include "checks/analysis/starts/ResultCache.h"

namespace xfer::analysis {

struct Options {
  /// The factor on all limits.
  unsigned Effort = 1;
  unsigned Threads = 1;
  /// Where the results of starts are kept between runs, or null.
  const ResultStore *Store = nullptr;
  /// It needs one thread.
  const Probe *Watch = nullptr;
};

/// The result does not depend on the order of \p Modules, on the threads or on
/// what is kept. It refers to the modules, which must outlive it.
Facts analyse(llvm::ArrayRef<const ir::Module *> Modules,
              const Options &Opts = {});

} // namespace xfer::analysis

#endif
