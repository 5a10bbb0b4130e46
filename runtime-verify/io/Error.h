// What is thrown when a run cannot go on.

#ifndef XFER_VERIFY_IO_ERROR_H
#define XFER_VERIFY_IO_ERROR_H

#include <stdexcept>

namespace xfer {

/// Its text is for the user: it names the cause and, if it can, what to do.
class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

} // namespace xfer

#endif
