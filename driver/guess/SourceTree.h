// The files of a project that has no compile database.

#ifndef XFER_DRIVER_GUESS_SOURCETREE_H
#define XFER_DRIVER_GUESS_SOURCETREE_H

#include "driver/io/Files.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringSet.h"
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

  /// The file from which the build would make \p Header, such as `config.h.in`.
  std::optional<std::string> templateOf(llvm::StringRef Header,
                                        llvm::StringRef Includer);

  /// Whether the build files at the root ask for C++20.
  bool wantsCxx20() const;

private:
  /// Of the files whose paths end with \p Name, the nearest to \p Includer.
  std::optional<llvm::StringRef> nearest(llvm::StringRef Name,
                                         llvm::StringRef Includer);

  FileSystem &FS;
  std::string Root;
  /// Paths, by their last part.
  std::optional<llvm::StringMap<std::vector<std::string>>> Files;
  /// The last parts of the directories that hold them.
  llvm::StringSet<> Directories;
};

} // namespace xfer::driver

#endif // XFER_DRIVER_GUESS_SOURCETREE_H
