// Watches blocks being acquired and released.

#include "test/oracle/model/Lifetimes.h"
#include "test/oracle/model/Faults.h"
#include "test/oracle/model/Races.h"

#include <map>

namespace oracle {

/// The blocks that each site has made, in order.
static std::map<Site, std::vector<const Block *>> Acquired;

void noteAcquired(const Block &Fresh) {
  if (Fresh.Maker == Family::Pool)
    return;
  std::vector<const Block *> &Earlier = Acquired[Fresh.Made];
  // It need not be the last: a loop may make the new block first, and release
  // the old one then.
  auto Old = std::find_if(Earlier.rbegin(), Earlier.rend(),
                          [](const Block *Each) { return Each->Released; });
  if (Old != Earlier.rend())
    report({"xfer-alloc-in-loop",
            std::string(nameOf(Fresh.Maker)) + " again after a release",
            {Fresh.Made, (*Old)->ReleasedAt},
            Fresh.Bytes.size(),
            Earlier.size() + 1});
  Earlier.push_back(&Fresh);
}

Block *blockToRelease(void *Address, Site Where) {
  Block *Found = allocationAt(Address);
  if (Found && Found->start() == Address && !Found->Released)
    return Found;
  reportInvalid("a release of what is no live allocation", Where);
  return nullptr;
}

void noteNullRelease(Site Where) {
  report({"remark", "a release of null", {Where}});
}

void reportMismatch(const std::string &Releaser, const Block *Wrong,
                    Site Where) {
  report({"xfer-mismatched-free",
          Releaser + " of memory from " +
              (Wrong ? nameOf(Wrong->Maker) : "no allocator"),
          {Where, Wrong ? Wrong->Made : nullptr}});
}

void releaseBlock(Block &Old, Site Where) {
  Old.Released = true;
  Old.ReleasedAt = Where;
  if (Old.Maker != Family::Register) {
    while (Block *Registration = overlayIn(Old.Bytes)) {
      report({"xfer-mismatched-free",
              "a release of memory that is still registered",
              {Where, Registration->Made, Old.Made}});
      reportUnpredictable("a registration outlives its memory");
      checkRaces(thisThread(), {Old.Bytes, Use::Release, Where, true});
      releaseBlock(*Registration, Where);
    }
  }
  if (Old.Lives == Space::Pinned && Old.Copies.size() == 1 && !Old.UsedByKernel)
    report({"xfer-pin-for-one-copy",
            std::string(nameOf(Old.Maker)) + " for one copy",
            {Old.Made, Old.Copies.front(), Where},
            Old.Bytes.size()});
}

} // namespace oracle
