// Reads the includes and the macros of a file, without running the
// preprocessor.

#ifndef XFER_DRIVER_PARSE_DIRECTIVES_H
#define XFER_DRIVER_PARSE_DIRECTIVES_H

#include "driver/io/Files.h"
#include <vector>

namespace xfer::driver {

struct Directive {
  enum class Kind { Quoted, Angled, Computed, Macro };
  Kind Is;
  std::string Name;
  /// It stands under some test other than the include guard.
  bool Conditional = false;
  /// For an include: the macros that the tests around it ask to be set.
  std::vector<std::string> Guards;
};

std::vector<Directive> readDirectives(FileSystem &FS, llvm::StringRef File);

} // namespace xfer::driver

#endif // XFER_DRIVER_PARSE_DIRECTIVES_H
