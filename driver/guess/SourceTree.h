// The files of a project that has no compile database.

#ifndef XFER_DRIVER_GUESS_SOURCETREE_H
#define XFER_DRIVER_GUESS_SOURCETREE_H

#include "driver/io/Files.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringMap.h"
#include <vector>

namespace xfer::driver {

/// Visits the files below \p Directory, but for hidden ones and those that a
/// build system made, until \p Visit returns false. Returns whether it never
/// did.
bool walkProject(FileSystem &FS, llvm::StringRef Directory,
                 llvm::function_ref<bool(llvm::StringRef)> Visit);

/// Walks the tree once, when it is first asked.
class SourceTree {
public:
  SourceTree(FileSystem &FS, llvm::StringRef Root) : FS(FS), Root(Root) {}

  /// The directory that holds \p Header, as an include spells it. Of several,
  /// the one nearest to \p Includer.
  std::optional<std::string> directoryOf(llvm::StringRef Header,
                                         llvm::StringRef Includer);

  /// Whether the build files at the root ask for C++20.
  bool wantsCxx20() const;

private:
  FileSystem &FS;
  std::string Root;
  /// Paths, by their last part.
  std::optional<llvm::StringMap<std::vector<std::string>>> Files;
};

} // namespace xfer::driver

#endif // XFER_DRIVER_GUESS_SOURCETREE_H
