// Finds the fixes for the warnings of a report.

#ifndef XFER_DRIVER_FIX_FIXES_H
#define XFER_DRIVER_FIX_FIXES_H

#include "driver/session/Session.h"

namespace xfer::driver {

/// Sets `TheFix` or `WhyNoFix` in each warning whose check requests a fix. That
/// parses their sources again, in workers and through the file system of
/// \p Run, so call it only where fixes are wanted.
void findFixes(Report &Result, const Session &Run);

} // namespace xfer::driver

#endif
