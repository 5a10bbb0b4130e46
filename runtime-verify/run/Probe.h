// Gathers the description of the machine.

#ifndef XFER_VERIFY_RUN_PROBE_H
#define XFER_VERIFY_RUN_PROBE_H

#include "runtime-verify/plan/Machine.h"
#include <string_view>

namespace xfer {

/// Combines the output of patterns/machine.cu with what /proc and /sys say.
Machine describeMachine(std::string_view ProbeOutput);

} // namespace xfer

#endif
