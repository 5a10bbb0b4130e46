// The edits that fix one finding.

#ifndef XFER_DRIVER_REPORT_FIX_H
#define XFER_DRIVER_REPORT_FIX_H

#include "checks/analysis/ir/Place.h"
#include <vector>

namespace xfer::driver {

struct Edit {
  /// The file, and the text that goes away, in lines and columns.
  Place Where;
  /// The same text, in bytes from the start of the file.
  unsigned Offset = 0, Length = 0;
  /// What takes its place, with the file's own line ends.
  std::string Text;
  /// The digest of the contents that the offset refers to.
  std::string Basis;

  friend auto operator<=>(const Edit &, const Edit &) = default;
};

/// To be applied whole or not at all. Several findings may have equal fixes.
struct Fix {
  /// In the imperative, such as "pin 'Frame' with cudaMallocHost".
  std::string Title;
  /// An unsafe fix is complete too, but a person should review it.
  bool IsSafe = false;
  /// In one file, ordered by offset. No two touch, and their text is UTF-8.
  std::vector<Edit> Edits;
};

} // namespace xfer::driver

#endif
