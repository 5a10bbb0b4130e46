// Which device can reach which memory.

#ifndef XFER_TEST_ORACLE_MODEL_DEVICES_H
#define XFER_TEST_ORACLE_MODEL_DEVICES_H

#include "test/oracle/model/Memory.h"

namespace oracle {

/// Whether `Device` can access a block of device memory directly.
bool canReach(int Device, const Block &Target);

} // namespace oracle

#endif
