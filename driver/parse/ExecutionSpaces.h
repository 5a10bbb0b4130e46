// `__host__` and `__device__`, as nvcc has them. To Clang they are part of a
// function's signature; to nvcc they are not, and all declarations add theirs.
// So nvcc-dialect.cuh makes annotations of them, which become Clang's
// attributes once the parse is over.

#ifndef XFER_DRIVER_PARSE_EXECUTIONSPACES_H
#define XFER_DRIVER_PARSE_EXECUTIONSPACES_H

namespace clang {
class Decl;
} // namespace clang

namespace xfer::driver {

/// Whether \p D is a function that cannot run on the host.
bool isDeviceOnly(const clang::Decl &D);

/// Gives \p D the attributes that its annotations stand for.
void restoreExecutionSpace(clang::Decl &D);

} // namespace xfer::driver

#endif
