// Finds the accesses that nothing orders: xfer-use-in-flight where one is the
// host's, and xfer-stream-race where both are a stream's.

#ifndef XFER_TEST_ORACLE_MODEL_RACES_H
#define XFER_TEST_ORACLE_MODEL_RACES_H

#include "test/oracle/model/Memory.h"
#include "test/oracle/model/Threads.h"

namespace oracle {

enum class Use { Read, Write, Atomic, Release };

struct Access {
  Range Bytes;
  Use How;
  Site Where;
  bool ByHost;
};

/// Checks an access against all earlier ones, and keeps it for later ones. The
/// verdict is the same whichever of two unordered accesses runs first.
void checkRaces(const Agent &By, const Access &Made);

} // namespace oracle

#endif
