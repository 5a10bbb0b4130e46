// Tells whether the result of an earlier parse still holds.

#ifndef XFER_DRIVER_CACHE_VALIDATOR_H
#define XFER_DRIVER_CACHE_VALIDATOR_H

#include "driver/cache/PrecompiledHeaders.h"

namespace xfer::driver {

/// All that a parse depended on, beside its command.
struct ParseInputs {
  Inputs Own;
  /// Empty if it used no precompiled header.
  HeaderKeys Precompiled;
};

/// Asks the file system each question once, so it serves for one run.
class Validator {
public:
  Validator(const Store &Cache, FileSystem &FS)
      : Cache(Cache), FS(FS), Checker(FS) {}

  bool isUpToDate(const ParseInputs &Recorded, const Command &Job);

  /// The files that the parse read, sorted. None if the cache has lost the list
  /// of its precompiled header.
  std::optional<std::vector<std::string>> files(const ParseInputs &Recorded);

private:
  struct Header {
    std::optional<HeaderInputs> Sources;
    std::optional<bool> IsUnchanged;
    /// By include directory.
    llvm::StringMap<bool> IsShadowed;
  };

  Header &header(llvm::StringRef InputsKey);

  Store Cache;
  FileSystem &FS;
  InputChecker Checker;
  llvm::StringMap<Header> Headers;
};

} // namespace xfer::driver

#endif
