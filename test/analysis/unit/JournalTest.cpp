// Records of a pass over a loop are committed or dropped.

#include "checks/analysis/engine/Journal.h"
#include <gmock/gmock.h>

using namespace xfer::analysis;
using testing::ElementsAre;

TEST(Journal, DropsAPassWithThePassesThatItCommitted) {
  Journal Output;
  Log<int> Numbers(Output);
  Log<char> Letters(Output);
  int &First = Numbers.add(1);
  Output.beginPass();
  Numbers.add(2);
  Output.beginPass();
  Letters.add('a');
  Output.commit();
  Output.drop();
  Output.beginPass();
  Numbers.add(3);
  EXPECT_THAT(llvm::to_vector(Numbers.ofPass()), ElementsAre(3));
  Output.commit();

  std::deque<int> Kept = Numbers.take();
  EXPECT_THAT(Kept, ElementsAre(1, 3));
  EXPECT_EQ(&Kept.front(), &First);
  EXPECT_THAT(Letters.take(), ElementsAre());
}

TEST(JournalDeathTest, RefusesToEndInsideAPass) {
  Journal Output;
  Log<int> Numbers(Output);
  Output.beginPass();
  EXPECT_DEATH(Numbers.take(), "a pass is still open");
}
