// Stands in for a header that the build makes from a template.

#ifndef XFER_DRIVER_PARSE_HEADERTEMPLATE_H
#define XFER_DRIVER_PARSE_HEADERTEMPLATE_H

#include "llvm/ADT/StringRef.h"
#include <string>

namespace xfer::driver {

/// Fills in a template of CMake, Autoconf or Meson as if no option were set:
/// each switch stays undefined, and each value is 0.
std::string fillTemplate(llvm::StringRef Text);

} // namespace xfer::driver

#endif // XFER_DRIVER_PARSE_HEADERTEMPLATE_H
