// Finds what a source includes, from its directives alone.

#ifndef XFER_DRIVER_PARSE_INCLUDESCANNER_H
#define XFER_DRIVER_PARSE_INCLUDESCANNER_H

#include "driver/command/Command.h"
#include "llvm/ADT/StringMap.h"
#include <map>

namespace xfer::driver {

struct IncludeSurvey {
  /// The real paths of the project's headers that it may include.
  std::set<std::string> Headers;
  /// Those of them that it includes under no condition.
  std::set<std::string> Certain;
  /// The system headers that it includes under no condition, itself or through
  /// the former, as they are spelled, each with how many `Macros` precede it.
  std::map<std::string, size_t> Libraries;
  /// The macros that may be set or unset before the last of those, in order.
  std::vector<std::string> Macros;
};

/// Reads each file once, however many sources include it.
class IncludeScanner {
public:
  explicit IncludeScanner(FileSystem &FS) : FS(FS) {}

  IncludeSurvey survey(const Command &Job);

private:
  struct Directive {
    enum class Kind { Quoted, Angled, Computed, Macro };
    Kind Is;
    std::string Name;
    bool Conditional = false;
  };
  struct Walk;

  const std::vector<Directive> &directives(llvm::StringRef File);
  void follow(const Directive &Step, llvm::StringRef Directory, Walk &State);
  void visit(llvm::StringRef File, bool Conditional, Walk &State);

  FileSystem &FS;
  llvm::StringMap<std::vector<Directive>> Scanned;
};

} // namespace xfer::driver

#endif
