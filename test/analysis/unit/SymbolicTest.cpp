// Ranges, symbolic values, path conditions and the heap.

#include "checks/analysis/symbolic/Joiner.h"
#include "checks/analysis/symbolic/Printer.h"
#include <gtest/gtest.h>
#include <random>

using namespace xfer;
using namespace xfer::analysis;

TEST(Range, JoinsAndMeets) {
  Range A{0, 4}, B{2, 9};
  EXPECT_EQ(A.join(B), (Range{0, 9}));
  EXPECT_EQ(A.meet(B), (Range{2, 4}));
  EXPECT_TRUE(A.meet(Range::of(5)).isEmpty());
  EXPECT_EQ(A.join(Range()), Range());
}

TEST(Range, SaturatesToUnbounded) {
  EXPECT_EQ(Range::atLeast(1) + Range::of(-5), Range::atLeast(-4));
  EXPECT_EQ(Range::atLeast(1) * Range::of(-2), Range::atMost(-2));
  EXPECT_EQ(Range::atLeast(8) / 4, Range::atLeast(2));
  EXPECT_FALSE((Range::of(1LL << 62) * Range::of(4)).single());
}

namespace {
struct Values : testing::Test, Algebra {
  Value X = unknown(0), Y = unknown(0);
};
} // namespace

TEST_F(Values, HaveOneNormalForm) {
  EXPECT_EQ(subtract(add(X, Y), Y), X);
  EXPECT_EQ(multiply(add(X, One), Y), add(Y, multiply(Y, X)));
  EXPECT_EQ(apply(Atom::Kind::Div, scale(X, 8), number(4)), add(X, X));
  EXPECT_EQ(less(X, Y), negate(atMost(Y, X)));
  EXPECT_EQ(equal(X, Y), equal(Y, X));
}

TEST_F(Values, TellOneMinusMeFromMe) {
  EXPECT_EQ(equal(subtract(One, X), X), Zero);
  EXPECT_FALSE(equal(subtract(number(2), X), X)->number());
}

TEST_F(Values, TestAChoiceByItsCondition) {
  Value Chosen = less(X, Y);
  EXPECT_EQ(truth(select(Chosen, address(1), Zero)), Chosen);
  EXPECT_EQ(select(Chosen, X, nullptr), X);
  EXPECT_EQ(equal(address(1), address(2)), Zero);
}

TEST_F(Values, SolveForAnIndex) {
  Value K = binder(Atom::Kind::Counter, Range::atLeast(1));
  Value Member = add(scale(K, 24), number(8));
  EXPECT_EQ(solve(Member, K, add(scale(X, 24), number(32)))->front().second,
            add(X, One));
  EXPECT_FALSE(solve(Member, K, scale(X, 24)));
  EXPECT_EQ(solve(multiply(K, Y), K, multiply(X, Y))->front().second, X);
}

/// Builds expressions at random, and compares them with plain integers.
TEST_F(Values, AgreeWithArithmetic) {
  std::seed_seq Seed{1};
  std::mt19937 Random(Seed);
  auto Below = [&](size_t Limit) { return int64_t(Random() % Limit); };
  for (int Round = 0; Round < 500; ++Round) {
    Substitution Settings;
    std::vector<std::pair<Value, int64_t>> Pool;
    for (int Leaf = 0; Leaf < 2; ++Leaf) {
      int64_t Setting = Below(13) - 6, Constant = Below(9) - 4;
      Pool.emplace_back(binder(Atom::Kind::Counter, {-6, 6}), Setting);
      Settings.emplace_back(Pool.back().first, number(Setting));
      Pool.emplace_back(number(Constant), Constant);
    }
    for (int Step = 0; Step < 4; ++Step) {
      auto [A, First] = Pool[Below(Pool.size())];
      auto [B, Second] = Pool[Below(Pool.size())];
      std::pair<Value, int64_t> Results[] = {
          {subtract(A, B), First - Second},
          {multiply(A, B), First * Second},
          {apply(Atom::Kind::Div, A, number(2)), First / 2},
          {apply(Atom::Kind::Rem, A, number(3)), First % 3},
          {equal(A, B), First == Second},
          {less(A, B), First < Second},
          {select(atMost(A, B), A, B), std::min(First, Second)}};
      auto [Symbolic, Exact] = Pool.emplace_back(Results[Below(7)]);
      ASSERT_EQ(substitute(Symbolic, Settings)->number(), Exact);
      ASSERT_TRUE(Symbolic->Bounds.contains(Exact));
    }
  }
}

TEST_F(Values, AreBoundedByConditions) {
  Conditions Path(*this);
  ASSERT_TRUE(Path.assume(less(X, Y)));
  ASSERT_TRUE(Path.assume(atMost(Y, number(4))));
  EXPECT_TRUE(Path.isFalse(equal(X, Y)));
  EXPECT_EQ(Path.tightRange(X).High, 3);
  EXPECT_FALSE(Path.assume(equal(Y, number(5))));
  EXPECT_EQ(Conditions(*this).range(select(less(X, number(9)), X, number(9))),
            Range::atMost(9));
}

TEST_F(Values, ConditionsKeepWhatBothPathsKnow) {
  Conditions Left(*this);
  ASSERT_TRUE(Left.assume(less(Zero, Y)));
  Conditions Right = Left;
  ASSERT_TRUE(Left.assume(isZero(X)));
  ASSERT_TRUE(Right.assume(truth(X)));
  EXPECT_EQ(Left.separator(Right), isZero(X));
  Left.join(Right);
  EXPECT_EQ(Left.range(X), Range());
  EXPECT_EQ(Left.range(Y), Range::atLeast(1));
}

TEST_F(Values, ConditionsFindAContradictionFromEitherSide) {
  Conditions Last(*this), GoesOn(*this), Early(*this);
  ASSERT_TRUE(Last.assume(equal(X, subtract(Y, One))));
  ASSERT_TRUE(GoesOn.assume(less(add(X, One), Y)));
  ASSERT_TRUE(Early.assume(less(X, number(3))));
  EXPECT_TRUE(Last.contradicts(GoesOn));
  EXPECT_TRUE(GoesOn.contradicts(Last));
  EXPECT_FALSE(Early.contradicts(GoesOn));
}

TEST_F(Values, AJoinIsUndoneByItsCondition) {
  Heap H(*this);
  ObjectId Variable = H.create({.Is = Object::Kind::Local});
  Memory Left(*this), Right(*this);
  ASSERT_TRUE(Left.Path.assume(isZero(X)));
  ASSERT_TRUE(Right.Path.assume(truth(X)));
  H.write(Left, Variable, {Zero, 8, number(7)});
  H.write(Right, Variable, {Zero, 8, Y});
  Joiner(H, Left, Right).finish(Left);
  Value Joined = H.read(Left, Variable, Zero, 8, false);
  EXPECT_NE(Left.Path.refine(Joined), Y);
  ASSERT_TRUE(Left.Path.assume(truth(X)));
  EXPECT_EQ(Left.Path.refine(Joined), Y);
}

TEST_F(Values, PrintAsExpressions) {
  Heap H(*this);
  Value Buffer = H[H.create({.Is = Object::Kind::Heap, .Name = "malloc"})].Base;
  Printer Out(H, llvm::nulls());
  EXPECT_EQ(Out.text(subtract(scale(X, 4), add(Y, One))), "4*?1 - ?2 - 1");
  EXPECT_EQ(Out.text(select(isZero(X), Buffer, Zero)),
            "(?1 == 0) ? &malloc#0 : 0");
  EXPECT_EQ(Out.text(initial(unknown(), number(8), false)), "*(~3 + 8)");
  EXPECT_EQ(Out.text(Range::atLeast(1)), "1..");
}

TEST(SharedMap, ComparesOnlyWhatWasWritten) {
  SharedMap<int> First;
  for (uint32_t Key : {1, 70, 5000})
    First.edit(Key, [] { return 0; });
  SharedMap<int> Second = First;
  Second.edit(70, [] { return 0; }) = 9;
  Second.erase(5000);
  std::vector<uint32_t> Differing;
  First.compare(Second, [&](uint32_t Key, const int *, const int *) {
    Differing.push_back(Key);
  });
  EXPECT_EQ(Differing, (std::vector<uint32_t>{70, 5000}));
  EXPECT_EQ(*First.find(70), 0);
}
