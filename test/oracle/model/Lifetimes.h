// What a block's beginning and end can show: xfer-alloc-in-loop,
// xfer-pin-for-one-copy and xfer-mismatched-free.

#ifndef XFER_TEST_ORACLE_MODEL_LIFETIMES_H
#define XFER_TEST_ORACLE_MODEL_LIFETIMES_H

#include "test/oracle/model/Memory.h"

#include <string>

namespace oracle {

/// CUDA has allocated or registered the block.
void noteAcquired(const Block &Fresh);

/// The live block that starts at `Address`, or null after logging why not.
Block *blockToRelease(void *Address, Site Where);

/// It is legal, but the shrinker must not make one by deleting an allocation.
void noteNullRelease(Site Where);

void reportMismatch(const std::string &Releaser, const Block *Wrong,
                    Site Where);

/// Ends the block, whose release has waited for all that it waits for.
void releaseBlock(Block &Old, Site Where);

} // namespace oracle

#endif
