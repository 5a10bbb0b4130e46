// `xfer-tidy --lsp`: lints what an editor shows, as it changes.

#ifndef XFER_DRIVER_LSP_SERVER_H
#define XFER_DRIVER_LSP_SERVER_H

#include "driver/scope/Scope.h"

namespace xfer::driver {

/// Serves on standard input and output until the editor exits. Returns whether
/// it sent `shutdown` first.
bool serveEditor(const SessionOptions &Setup, const Scope &Limits);

} // namespace xfer::driver

#endif
