// Sorts the modules of a run into programs.

#ifndef XFER_CHECKS_ANALYSIS_LINK_LINKER_H
#define XFER_CHECKS_ANALYSIS_LINK_LINKER_H

#include "checks/analysis/ir/Module.h"
#include "llvm/ADT/ArrayRef.h"

namespace xfer::analysis {

using ModuleList = std::vector<const ir::Module *>;

/// The modules are one program unless several define the same name, as `main`
/// often is. A module may then belong to several programs, and none holds two
/// definitions of one name.
std::vector<ModuleList>
findPrograms(llvm::ArrayRef<const ir::Module *> Modules);

} // namespace xfer::analysis

#endif
