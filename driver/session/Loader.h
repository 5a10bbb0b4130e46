// Gets the IR of sources: from the cache, or else from workers that parse them.

#ifndef XFER_DRIVER_SESSION_LOADER_H
#define XFER_DRIVER_SESSION_LOADER_H

#include "driver/cache/Validator.h"
#include "driver/parse/Actions.h"
#include "driver/process/Workers.h"
#include "driver/session/Project.h"

namespace xfer::driver {

constexpr JobKind ParseJob{"the parser", "parsing"};

struct LoadOptions {
  WorkerLimits Limits;
  /// Without one, every file is parsed in full.
  std::optional<Store> Cache;
  /// Called before the first parse and after each.
  std::function<void(size_t Done, size_t Total)> OnProgress;
};

/// The way to parse a source that gave the best result.
struct ParseMethod {
  Language Lang = Language::Cuda;
  Dialect Reading;
  HeaderKeys Precompiled;
};

struct Loaded {
  Lowered Parsed;
  /// Why the file was not parsed, if it was not.
  std::string Failure;
  bool FromCache = false;
  ParseMethod Method;
  /// Every file that was read, if asked for.
  std::vector<std::string> Files;
};

/// A result for each of \p Sources, in their order. There is a \p Judge if
/// there is a cache.
std::vector<Loaded> load(llvm::ArrayRef<const Source *> Sources,
                         const LoadOptions &Opts, const FileSystemRef &FS,
                         Validator *Judge, bool ListFiles = false);

} // namespace xfer::driver

#endif
