// Finds the wrappers in a config that have no effect, or not the one meant.

#ifndef XFER_DRIVER_SESSION_WRAPPERREVIEW_H
#define XFER_DRIVER_SESSION_WRAPPERREVIEW_H

#include "driver/session/Project.h"
#include "driver/session/Unit.h"

namespace xfer::driver {

/// A remark for each wrapper of \p Rules that names an argument that its
/// function lacks, or matches no function in \p Units, which are those that
/// follow \p Rules. A run that leaves out files below \p Root says nothing of a
/// name that one of those may use; \p Root is empty if the run is the whole
/// build.
std::vector<Note> reviewWrappers(const Config &Rules,
                                 llvm::ArrayRef<const Unit *> Units,
                                 FileSystem &FS, llvm::StringRef Root);

} // namespace xfer::driver

#endif
