// Hands out blocks from one arena. Device memory is ordinary memory in it.

#include "test/oracle/model/Memory.h"
#include "test/oracle/model/Settings.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <sys/mman.h>

namespace oracle {

constexpr size_t ArenaBytes = size_t(8) << 30, PageBytes = 4096;
/// Left free behind each block, so that an overrun is seen as one.
constexpr size_t GapBytes = 64;
static char *Arena;
static size_t ArenaUsed;
/// In the order of their addresses.
static std::deque<Block> Allocations;
static std::deque<Block> Overlays;

const char *nameOf(Space Where) {
  static const char *const Names[] = {"pageable", "pinned", "managed",
                                      "device"};
  return Names[static_cast<int>(Where)];
}

const char *nameOf(Family Maker) {
  static const char *const Names[] = {
      "malloc",         "new",    "mmap",     "cudaMalloc",
      "cudaMallocHost", "a pool", "a symbol", "cudaHostRegister"};
  return Names[static_cast<int>(Maker)];
}

void *Block::start() const {
  return reinterpret_cast<void *>(Bytes.Begin); // NOLINT(*-no-int-to-ptr)
}

Block *allocateBlock(size_t Bytes, Family Maker, Space Lives, Site Made,
                     bool Zeroed) {
  if (!Arena) {
    Arena = static_cast<char *>(
        mmap(nullptr, ArenaBytes, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
    // Page faults would be most of the time of a run.
    madvise(Arena, ArenaBytes, MADV_HUGEPAGE);
  }
  size_t Alignment = Bytes < PageBytes ? GapBytes : PageBytes;
  size_t Offset = (ArenaUsed + GapBytes + Alignment - 1) & -Alignment;
  if (Offset > ArenaBytes || Bytes > ArenaBytes - Offset)
    return nullptr;
  ArenaUsed = Offset + Bytes;
  if (!Zeroed)
    memset(Arena + Offset, ThisRun.Latest ? 0x15 : 0x0b,
           std::min(Bytes, size_t(1) << 20));
  return &Allocations.emplace_back(
      Block{{Arena + Offset, Bytes}, Maker, Lives, Made});
}

Block &addOverlay(Range Bytes, Family Maker, Space Lives, Site Made) {
  return Overlays.emplace_back(Block{Bytes, Maker, Lives, Made});
}

bool isInArena(const volatile void *Address) {
  return Arena && Range(Arena, ArenaBytes).contains({Address, 1});
}

Block *allocationAt(const volatile void *Address) {
  if (!isInArena(Address))
    return nullptr;
  Range Byte(Address, 1);
  auto After = std::ranges::partition_point(
      Allocations, [&](const Block &B) { return B.Bytes.Begin <= Byte.Begin; });
  if (After == Allocations.begin())
    return nullptr;
  Block &Found = *std::prev(After);
  bool Holds = Found.Bytes.contains(Byte) || Found.Bytes.Begin == Byte.Begin;
  return Holds ? &Found : nullptr;
}

Block *overlayIn(Range Bytes) {
  for (Block &Each : Overlays)
    if (!Each.Released && Each.Bytes.overlaps(Bytes))
      return &Each;
  return nullptr;
}

Block *blockAt(const volatile void *Address) {
  Block *Overlay = overlayIn({Address, 1});
  return Overlay ? Overlay : allocationAt(Address);
}

Space spaceOf(const void *Address) {
  const Block *Found = blockAt(Address);
  return Found ? Found->Lives : Space::Pageable;
}

std::vector<Block *> liveBlocks() {
  std::vector<Block *> Live;
  for (std::deque<Block> *Blocks : {&Allocations, &Overlays})
    for (Block &Each : *Blocks)
      if (!Each.Released)
        Live.push_back(&Each);
  return Live;
}

} // namespace oracle
