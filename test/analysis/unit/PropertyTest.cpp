// The laws of `join`, `widen` and `print`, held against each property's state.

#include "checks/analysis/cuda/Model.h"
#include <gtest/gtest.h>

using namespace xfer;
using namespace xfer::analysis;

namespace {

/// What the samples are made of.
struct Stock {
  Algebra A;
  Heap H{A};
  ObjectId Buffer = H.create({.Is = Object::Kind::Heap, .Name = "buffer"});
  ObjectId Token = H.create({.Is = Object::Kind::Heap, .Name = "token"});
  Site Places[2] = {};
  Copy Copies[2] = {{{&Places[0]}}, {{&Places[1]}}};
  Operation Operations[2] = {{{&Places[0]}}, {{&Places[1]}}};
  Confinement Begun[2] = {{.At = {&Places[0]}, .Path = Conditions(A)},
                          {.At = {&Places[1]}, .Path = Conditions(A)}};
};

/// Gives states of type T that differ, and the conditions in one that a path
/// decides.
template <typename T> struct Samples;

template <> struct Samples<DeviceState> {
  static std::vector<DeviceState> all(Stock &S) {
    return {{S.A.Zero}, {S.A.One}, {S.A.unknown(0)}};
  }
  static std::vector<Value> observe(const DeviceState &Of, Stock &) {
    return {Of.Current};
  }
};

template <> struct Samples<LifetimeState> {
  static std::vector<LifetimeState> all(Stock &S) {
    std::vector<LifetimeState> All(3);
    All[1].Allocated.set(S.Buffer, S.A.One);
    All[2].Allocated.set(S.Token, S.A.One);
    All[2].Released.set(S.Buffer, S.A.One);
    return All;
  }
  static std::vector<Value> observe(const LifetimeState &Of, Stock &S) {
    return {Of.Allocated.get(S.Buffer), Of.Allocated.get(S.Token),
            Of.Released.get(S.Buffer)};
  }
};

template <> struct Samples<RegistrationState> {
  static std::vector<RegistrationState> all(Stock &S) {
    std::vector<RegistrationState> All(4);
    All[1].Untouched.set(S.Buffer, S.A.One);
    All[2].Registered.set(S.Buffer, S.H[S.Token].Base);
    All[3].MayHaveEnded = true;
    return All;
  }
  static std::vector<Value> observe(const RegistrationState &Of, Stock &S) {
    return {Of.Untouched.get(S.Buffer), Of.Registered.get(S.Buffer)};
  }
};

} // namespace

template <typename T, typename Record>
static std::vector<Value> holdsOf(const std::vector<T> *Traces,
                                  const Record (&Records)[2]) {
  std::vector<Value> Holds(std::size(Records));
  if (Traces)
    for (const T &Each : *Traces)
      Holds[Each.Record - Records] = Each.Holds;
  return Holds;
}

namespace {

template <> struct Samples<StreamState> {
  static std::vector<StreamState> all(Stock &S) {
    std::vector<StreamState> All(3);
    for (int Index : {0, 1})
      All[Index].Work.push_back(
          {.Record = &S.Operations[Index],
           .Holds = S.A.One,
           .Followers = {S.A.number(Index)},
           .Touches = {{S.H.startOf(S.Buffer), nullptr, ir::Writes, true}}});
    return All;
  }
  static std::vector<Value> observe(const StreamState &Of, Stock &S) {
    return holdsOf(&Of.Work, S.Operations);
  }
};

template <> struct Samples<CaptureState> {
  static std::vector<CaptureState> all(Stock &S) {
    std::vector<CaptureState> All(4);
    for (int Index : {0, 1})
      All[Index].Open.push_back(
          {&S.Begun[Index], S.A.One, {S.A.number(Index)}});
    All[2].MayHaveOther = true;
    return All;
  }
  static std::vector<Value> observe(const CaptureState &Of, Stock &S) {
    return holdsOf(&Of.Open, S.Begun);
  }
};

template <> struct Samples<StagingState> {
  static std::vector<StagingState> all(Stock &S) {
    std::vector<StagingState> All(3);
    for (int Index : {0, 1})
      All[Index].Downloads.edit(S.Buffer).push_back(
          {&S.Copies[Index], S.A.One, S.A.number(Index)});
    return All;
  }
  static std::vector<Value> observe(const StagingState &Of, Stock &S) {
    return holdsOf(Of.Downloads.find(S.Buffer), S.Copies);
  }
};

template <typename T> struct Laws : testing::Test, Stock {
  State Blank{A};
  PartId<T> Id = Blank.addPart(Samples<T>::all(*this).front());
  std::vector<T> All = Samples<T>::all(*this);
  Value Choice = A.isZero(A.unknown(0));

  State with(const T &Part, Value Condition) {
    State Made = Blank;
    Made.edit(Id) = Part;
    EXPECT_TRUE(Made.Path.assume(Condition));
    return Made;
  }

  /// What \p S says once \p Condition is known.
  std::vector<Value> under(State S, Value Condition) {
    EXPECT_TRUE(S.Path.assume(Condition));
    std::vector<Value> Seen = Samples<T>::observe(S.view(Id), *this);
    for (Value &Each : Seen) {
      Each = Each ? S.Path.refine(Each) : A.Zero;
      if (auto Number = S.Path.range(Each).single())
        Each = A.number(*Number);
    }
    return Seen;
  }

  std::string text(const T &Part) {
    std::string Text;
    llvm::raw_string_ostream Out(Text);
    Printer Lines(H, Out);
    Part.print(Lines);
    return Text;
  }
};

using States = testing::Types<DeviceState, LifetimeState, RegistrationState,
                              StreamState, CaptureState, StagingState>;
TYPED_TEST_SUITE(Laws, States, testing::internal::DefaultNameGenerator);

} // namespace

TYPED_TEST(Laws, JoinIsIdempotent) {
  for (const TypeParam &Part : this->All) {
    State Joined = this->with(Part, this->Choice);
    Joined.join(this->with(Part, this->A.negate(this->Choice)), this->H);
    EXPECT_EQ(this->text(Joined.view(this->Id)), this->text(Part));
  }
}

/// So it is an upper bound, and the order of the paths does not matter.
TYPED_TEST(Laws, JoinGivesBackEachSideUnderItsCondition) {
  Value Yes = this->Choice, No = this->A.negate(Yes);
  for (const TypeParam &First : this->All)
    for (const TypeParam &Second : this->All) {
      State Left = this->with(First, Yes), Right = this->with(Second, No);
      State Joined = Left;
      Joined.join(Right, this->H);
      EXPECT_EQ(this->under(Joined, Yes), this->under(Left, Yes));
      EXPECT_EQ(this->under(Joined, No), this->under(Right, No));
    }
}

TYPED_TEST(Laws, WideningKeepsWhatHeldAndEndsInOneStep) {
  Value Always = this->A.One;
  for (const TypeParam &First : this->All)
    for (const TypeParam &Second : this->All) {
      Value Counter = this->A.binder(Atom::Kind::Counter, Range::atLeast(1));
      Widening Guess(this->H, Counter, this->A.now(), this->H.size());
      State Head = this->with(First, Always), Back = this->with(Second, Always);
      bool Changed = Guess.widen(Head, Back);
      EXPECT_EQ(Changed, this->text(Head.view(this->Id)) != this->text(First));
      EXPECT_FALSE(Changed && &First == &Second);
      EXPECT_FALSE(Guess.widen(Head, Back));
    }
}

/// In later iterations, nothing is certain that the last one did not bear out.
TYPED_TEST(Laws, WideningCoversTheNextIteration) {
  for (const TypeParam &First : this->All)
    for (const TypeParam &Second : this->All) {
      Value Counter = this->A.binder(Atom::Kind::Counter, Range::atLeast(1));
      Value Later = this->A.less(this->A.One, Counter);
      Widening Guess(this->H, Counter, this->A.now(), this->H.size());
      State Head = this->with(First, Later), Back = this->with(Second, Later);
      Guess.widen(Head, Back);
      for (auto [Guessed, Seen] :
           llvm::zip(this->under(Head, Later), this->under(Back, Later)))
        EXPECT_TRUE(Guessed == Seen || Guessed == this->A.Zero ||
                    Guessed->has(IsImprecise));
    }
}

TYPED_TEST(Laws, StatesThatDifferPrintDifferently) {
  for (const TypeParam &First : this->All)
    for (const TypeParam &Second : this->All)
      EXPECT_EQ(this->text(First) == this->text(Second), &First == &Second);
}
