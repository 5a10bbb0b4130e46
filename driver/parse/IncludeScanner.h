// Finds what a source includes, from its directives alone.

#ifndef XFER_DRIVER_PARSE_INCLUDESCANNER_H
#define XFER_DRIVER_PARSE_INCLUDESCANNER_H

#include "driver/command/Command.h"
#include "driver/parse/Directives.h"
#include "driver/parse/Includes.h"
#include "llvm/ADT/StringMap.h"

namespace xfer::driver {

struct IncludeSurvey {
  /// The real paths of the project's headers that it may include.
  std::set<std::string> Headers;
  /// Those that it includes under no condition, and all macros that it may set.
  LibraryIncludes Libraries;
};

/// The project's file that \p Include names in the file \p Includer, or the
/// template that it is made from.
std::optional<std::string> findInclude(FileSystem &FS, const Directive &Include,
                                       llvm::StringRef Includer,
                                       const Flags &Options);

/// Reads each file once, however many sources include it.
class IncludeScanner {
public:
  explicit IncludeScanner(FileSystem &FS) : FS(FS) {}

  IncludeSurvey survey(const Command &Job);

private:
  struct Walk;

  const std::vector<Directive> &directives(llvm::StringRef File);
  void follow(const Directive &Step, llvm::StringRef Includer, Walk &State);
  void visit(llvm::StringRef File, bool Conditional, Walk &State);

  FileSystem &FS;
  llvm::StringMap<std::vector<Directive>> Scanned;
};

} // namespace xfer::driver

#endif
