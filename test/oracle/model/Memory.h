// Every buffer of the program: where it lives, and who may release it.

#ifndef XFER_TEST_ORACLE_MODEL_MEMORY_H
#define XFER_TEST_ORACLE_MODEL_MEMORY_H

#include "test/oracle/model/Range.h"
#include "test/oracle/model/Sites.h"

#include <driver_types.h>
#include <set>
#include <vector>

namespace oracle {

enum class Space { Pageable, Pinned, Managed, Device };

/// The function that made a block, which decides what may release it.
enum class Family { Malloc, New, Mmap, Cuda, CudaHost, Pool, Symbol, Register };

const char *nameOf(Space Where);
const char *nameOf(Family Maker);

} // namespace oracle

/// What a `cudaMemPool_t` points to.
struct CUmemPoolHandle_st {
  oracle::Space Lives;
  int Device;
  /// The other devices that may access it.
  std::set<int> Peers;
};

namespace oracle {

/// An allocation, a variable on the device, or a registered range.
struct Block {
  Range Bytes;
  Family Maker;
  Space Lives;
  Site Made;
  int Device = 0;
  cudaMemPool_t Pool = nullptr;
  bool Written = false;
  /// A released block keeps its address, which is never handed out again.
  bool Released = false;
  Site ReleasedAt = nullptr;
  std::vector<Site> Copies;
  bool UsedByKernel = false;

  void *start() const;
};

/// Returns null if there is no room. Fresh bytes differ between the schedules,
/// so that a result which depends on them shows.
Block *allocateBlock(size_t Bytes, Family Maker, Space Lives, Site Made,
                     bool Zeroed = false);

/// Adds a registration or a symbol over memory that exists.
Block &addOverlay(Range Bytes, Family Maker, Space Lives, Site Made);

/// Whether `allocateBlock` may have returned it, or it lies between two blocks.
bool isInArena(const volatile void *Address);

/// Null for the stack, for globals, and for what libraries allocated.
Block *allocationAt(const volatile void *Address);
/// The first live registration or symbol in the range.
Block *overlayIn(Range Bytes);
/// The block that decides where the address lives.
Block *blockAt(const volatile void *Address);
Space spaceOf(const void *Address);

/// The allocations and overlays that were never released.
std::vector<Block *> liveBlocks();

} // namespace oracle

#endif
