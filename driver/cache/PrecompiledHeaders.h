// Shares precompiled system headers between files, and between runs.

#ifndef XFER_DRIVER_CACHE_PRECOMPILEDHEADERS_H
#define XFER_DRIVER_CACHE_PRECOMPILEDHEADERS_H

#include "driver/cache/Inputs.h"
#include "driver/cache/Store.h"
#include "driver/parse/IncludeScanner.h"

namespace xfer::driver {

/// Names of system headers, sorted.
using HeaderSet = std::vector<std::string>;

/// What to precompile for one file.
struct HeaderPlan {
  /// All that it includes, which an earlier run may have precompiled.
  HeaderSet All;
  /// The part that is worth precompiling now.
  HeaderSet Worthwhile;
  /// Macros that the file sets first. They rule out headers that mention them.
  std::vector<std::string> Macros;
  /// How many of them precede each header.
  std::map<std::string, size_t> MacrosBefore;
};

/// A plan for each of \p Jobs. With \p ExpectRepeat, files are likely to be
/// parsed again soon, so it pays to precompile what no other file shares.
std::vector<HeaderPlan> planHeaders(llvm::ArrayRef<const Command *> Jobs,
                                    FileSystem &FS, bool ExpectRepeat);

struct PrecompiledHeader {
  Store::Entry Image;
  /// The key of its `HeaderInputs`.
  std::string InputsKey;
};

/// Takes the best header for \p Job from \p Cache, or builds it.
std::optional<PrecompiledHeader> obtainHeader(const Command &Job,
                                              const HeaderPlan &Plan,
                                              const Store &Cache,
                                              const FileSystemRef &FS);

/// What a precompiled header was made from.
struct HeaderInputs {
  Inputs Read;
  std::vector<std::string> SearchPath;
};

/// The directories that are searched before the system's.
inline auto projectDirectories(const Command &Job) {
  return llvm::concat<const std::string>(Job.Options.QuoteDirs,
                                         Job.Options.IncludeDirs);
}

/// Whether \p Directory has a header that could replace one of \p Sources.
bool shadows(FileSystem &FS, llvm::StringRef Directory,
             const HeaderInputs &Sources);

} // namespace xfer::driver

#endif
