// Where Clang's own headers lie.

#ifndef XFER_DRIVER_PARSE_RESOURCES_H
#define XFER_DRIVER_PARSE_RESOURCES_H

#include <string>

namespace xfer::driver {

std::string resourceDirectory();

} // namespace xfer::driver

#endif // XFER_DRIVER_PARSE_RESOURCES_H
