// What the stores to a field agree on.

#include "checks/analysis/cuda/Provenance.h"
#include <gtest/gtest.h>

using namespace xfer;
using namespace xfer::analysis;

static Provenance from(Allocator Memory, uint64_t Bytes = 1) {
  return {.Exists = true,
          .Lives = residenceOf(Memory),
          .Memory = Memory,
          .MostBytes = Bytes};
}

TEST(Provenance, KeepsWhatAllAgreeOn) {
  Provenance Known;
  Known.join({.MayBeRegistered = true});
  Known.join(from(Allocator::Malloc, 8));
  EXPECT_EQ(Known.Memory, Allocator::Malloc);
  Known.join(from(Allocator::New, 64));
  EXPECT_EQ(Known.Memory, Allocator::Unknown);
  EXPECT_EQ(Known.Lives, Residence::Pageable);
  EXPECT_EQ(Known.MostBytes, 64U);
  Known.join(from(Allocator::Pinned));
  Known.join(from(Allocator::Malloc));
  EXPECT_EQ(Known.Lives, Residence::Unknown);
  EXPECT_TRUE(Known.MayBeRegistered);
}

TEST(FieldSummaries, FollowsCopiesBetweenFields) {
  enum : FieldKey { Original = 1, Alias, Mixed, NeverSet };
  FieldSummaries Fields;
  Fields.add(Original, from(Allocator::Malloc));
  Fields.add(Alias, {.MayBeRegistered = true});
  Fields.addFlow(Original, Alias);
  Fields.addFlow(Original, Mixed);
  Fields.addFlow(NeverSet, Mixed);
  Fields.settle();
  EXPECT_EQ(Fields.of(Alias).Memory, Allocator::Malloc);
  EXPECT_TRUE(Fields.of(Original).MayBeRegistered);
  EXPECT_EQ(Fields.of(Mixed).Lives, Residence::Unknown);
}
