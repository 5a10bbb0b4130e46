// Shares precompiled system headers between files, and between runs.

#ifndef XFER_DRIVER_CACHE_PRECOMPILEDHEADERS_H
#define XFER_DRIVER_CACHE_PRECOMPILEDHEADERS_H

#include "driver/cache/Inputs.h"
#include "driver/cache/Store.h"
#include "driver/command/Command.h"
#include "driver/parse/Includes.h"

namespace xfer::driver {

/// Names of system headers, sorted.
using HeaderSet = std::vector<std::string>;

/// What to precompile for one file.
struct HeaderPlan {
  /// All that it includes, which an earlier run may have precompiled.
  HeaderSet All;
  /// The part that is worth precompiling now.
  HeaderSet Worthwhile;
  LibraryIncludes Expected;
};

/// A plan for each of \p Jobs, from what it is \p Expected to include. With
/// \p ExpectRepeat, files are likely to be parsed again soon, so it pays to
/// precompile what no other file shares.
std::vector<HeaderPlan> planHeaders(llvm::ArrayRef<const Command *> Jobs,
                                    std::vector<LibraryIncludes> Expected,
                                    bool ExpectRepeat);

/// Where the cache holds a precompiled header.
struct HeaderKeys {
  /// Of its `HeaderInputs`, and of its image.
  std::string Inputs, Image;

  bool empty() const { return Image.empty(); }
};

struct PrecompiledHeader {
  HeaderKeys Keys;
  Store::Entry Image;
  HeaderSet Headers;
  /// The hashes of all that the headers mention, sorted.
  std::vector<uint64_t> Identifiers;

  bool mentions(llvm::StringRef Macro) const;
  /// Those of `Headers` that \p Source includes before it sets any macro that
  /// they mention. It can stand in for the text if that is all of them.
  HeaderSet fitting(const LibraryIncludes &Source) const;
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
