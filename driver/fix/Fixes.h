// Finds the fixes for the warnings of a report.

#ifndef XFER_DRIVER_FIX_FIXES_H
#define XFER_DRIVER_FIX_FIXES_H

#include "driver/session/Session.h"

namespace xfer::driver {

/// Sets `TheFix` or `WhyNoFix` in each warning.
/// Unless the cache has the answers, that parses their sources again, so call
/// it only where fixes are wanted. \p Run is the session that made \p Result.
void findFixes(Report &Result, Session &Run);

} // namespace xfer::driver

#endif
