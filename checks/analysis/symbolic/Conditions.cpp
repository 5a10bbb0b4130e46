// A fact is a range for one shape. That `x != 3` is a range for the atom
// `x == 3`, so no other kind of fact is needed.

#include "checks/analysis/symbolic/Conditions.h"

using namespace llvm;

namespace xfer::analysis {

using Kind = Atom::Kind;

/// Straight code gathers a fact for each early exit; the oldest give way.
constexpr size_t MostFacts = 64;

const Conditions::Fact *Conditions::find(Value Shape) const {
  for (const Fact &F : Facts)
    if (F.Shape == Shape)
      return &F;
  return nullptr;
}

bool Conditions::restrict(Value Shape, Range Bounds) {
  if (range(Shape).meet(Bounds).isEmpty())
    return false;
  auto Known = find_if(Facts, [&](const Fact &F) { return F.Shape == Shape; });
  if (Known != Facts.end()) {
    Known->Bounds = Known->Bounds.meet(Bounds);
    return true;
  }
  if (Facts.size() == MostFacts)
    Facts.erase(Facts.begin());
  Facts.push_back({Shape, Bounds});
  return true;
}

/// What a comparison says of its left side.
static Range implied(const Atom &Comparison, bool Holds) {
  int64_t Limit = Comparison.Operands[1]->Constant;
  if (Comparison.Is == Kind::Equals)
    return Holds ? Range::of(Limit) : Range();
  return Holds ? Range::atMost(Limit) : Range::atLeast(Limit) + Range::of(1);
}

bool Conditions::assume(Value Condition) {
  assert(Condition->Bounds.isWithin(Range::boolean()) && "not a condition");
  Range Known = range(Condition);
  if (Known.single())
    return Known.Low != 0;
  bool Holds = Condition->atom() != nullptr;
  const Atom *Test = (Holds ? Condition : A->negate(Condition))->atom();
  if (!Test)
    return true;

  // Of a choice with one side that cannot be right, the other was chosen.
  Value Forced = nullptr, Side = nullptr;
  if (Test->Is == Kind::Select)
    for (bool First : {true, false})
      if (!range(Test->Operands[First ? 2 : 1]).contains(Holds)) {
        Forced = First ? Test->Operands[0] : A->negate(Test->Operands[0]);
        Side = Test->Operands[First ? 1 : 2];
      }
  if (!restrict(Test->Alone, Range::of(Holds)))
    return false;
  if (Forced)
    return assume(Forced) && assume(Holds ? Side : A->negate(Side));
  if (Test->Is != Kind::Equals && Test->Is != Kind::AtMost)
    return true;

  Range Bounds = implied(*Test, Holds);
  if (Bounds == Range()) {
    // An excluded number narrows a range only at its ends.
    int64_t Excluded = Test->Operands[1]->Constant;
    Range Now = range(Test->Operands[0]);
    if (Now.Low != Excluded && Now.High != Excluded)
      return true;
    Bounds = Now.Low == Excluded ? Range::atLeast(Excluded) + Range::of(1)
                                 : Range::atMost(Excluded) + Range::of(-1);
  }
  return restrict(Test->Operands[0], Bounds);
}

/// One side of a choice, bounded by its condition as in `min(n, 64)`.
Range Conditions::rangeOfSide(const Atom &Choice, bool Holds) const {
  Value Side = Choice.Operands[Holds ? 1 : 2];
  Range Bounds = range(Side);
  const Atom *Test = Choice.Operands[0]->atom(Kind::AtMost);
  if (!Test)
    return Bounds;
  auto [Shape, Scale, Constant] = A->shapeOf(Side);
  if (Shape != Test->Operands[0])
    return Bounds;
  return Bounds.meet(implied(*Test, Holds) * Range::of(Scale) +
                     Range::of(Constant));
}

Range Conditions::range(const Atom &Of) const {
  ++A->Effort;
  Range Bounds = Of.Bounds;
  if (const Fact *Known = find(Of.Alone))
    Bounds = Bounds.meet(Known->Bounds);
  if (Of.Is < Kind::Select || Bounds.single())
    return Bounds;
  if (Of.Is != Kind::Select)
    return Bounds.meet(
        rangeFromOperands(Of, [&](Value V) { return range(V); }));
  Range Condition = range(Of.Operands[0]);
  if (Condition.single())
    return Bounds.meet(range(Of.Operands[Condition.Low ? 1 : 2]));
  return Bounds.meet(rangeOfSide(Of, true).join(rangeOfSide(Of, false)));
}

Range Conditions::range(Value V) const {
  Range Bounds = Range::of(V->Constant);
  for (const Term &T : V->Terms)
    Bounds = Bounds + range(*T.Of) * Range::of(T.Factor);
  if (V->Terms.size() < 2 || Facts.empty())
    return Bounds;
  auto [Shape, Scale, Constant] = A->shapeOf(V);
  if (const Fact *Known = find(Shape))
    return Bounds.meet(Known->Bounds * Range::of(Scale) + Range::of(Constant));
  return Bounds;
}

Range Conditions::tightRange(Value V) const {
  Range Bounds = range(V);
  for (const Fact &F : Facts)
    for (const Term &T : F.Shape->Terms) {
      // A loop's step is taken to be 1 at least, or it would not end.
      bool IsStepped =
          T.Of->Is == Kind::Product && is_contained(T.Of->Operands, V);
      if ((T.Of->Alone != V && !IsStepped) || F.Shape == V ||
          T.Factor == INT64_MIN)
        continue;
      Value Others = A->subtract(F.Shape, A->scale(T.Of->Alone, T.Factor));
      Range Multiple = F.Bounds + range(Others) * Range::of(-1);
      Range Own =
          Multiple * Range::of(T.Factor < 0 ? -1 : 1) / std::abs(T.Factor);
      if (!IsStepped || Own.High > 0)
        Bounds = Bounds.meet(IsStepped ? Range::atMost(Own.High) : Own);
    }
  return Bounds;
}

bool Conditions::fixes(Value Atom) const {
  return any_of(Facts, [&](const Fact &F) {
    return F.Bounds.single() && any_of(F.Shape->Terms, [&](const Term &T) {
             return T.Of->Alone == Atom;
           });
  });
}

Value Conditions::refine(Value V) const {
  if (!V || Facts.empty())
    return V;
  Value Result = V;
  for (const Term &T : V->Terms) {
    Value Better = nullptr;
    if (T.Of->Is == Kind::Select) {
      if (auto Holds = range(T.Of->Operands[0]).single())
        Better = refine(T.Of->Operands[*Holds ? 1 : 2]);
    } else if (const Fact *Known = find(T.Of->Alone);
               Known && !T.Of->isBinder() && Known->Bounds.single()) {
      Better = A->number(Known->Bounds.Low);
    }
    if (Better)
      Result =
          A->add(Result, A->scale(A->subtract(Better, T.Of->Alone), T.Factor));
  }
  return Result;
}

Value Conditions::separator(const Conditions &Other) const {
  for (auto [Index, F] : enumerate(Facts)) {
    if (F.Shape->Bounds != Range::boolean() || !F.Bounds.single() ||
        (Index < Other.Facts.size() && Other.Facts[Index] == F))
      continue;
    if (!Other.range(F.Shape).contains(F.Bounds.Low))
      return F.Bounds.Low ? F.Shape : A->negate(F.Shape);
  }
  return nullptr;
}

bool Conditions::contradicts(const Conditions &Other) const {
  auto [Mine, Theirs] = std::ranges::mismatch(Facts, Other.Facts);
  auto RulesOut = [](const Conditions &Path) {
    return [&Path](const Fact &F) {
      return Path.range(F.Shape).meet(F.Bounds).isEmpty();
    };
  };
  return std::any_of(Mine, Facts.end(), RulesOut(Other)) ||
         std::any_of(Theirs, Other.Facts.end(), RulesOut(*this));
}

bool Conditions::implies(const Conditions &Other) const {
  return std::all_of(std::ranges::mismatch(Facts, Other.Facts).in2,
                     Other.Facts.end(),
                     [&](const Fact &F) { return implies(F); });
}

void Conditions::join(const Conditions &Other) {
  for (Fact &F : Facts) {
    const Fact *Theirs = Other.find(F.Shape);
    F.Bounds = Theirs ? F.Bounds.join(Theirs->Bounds) : Range();
  }
  llvm::erase_if(
      Facts, [](const Fact &F) { return F.Shape->Bounds.isWithin(F.Bounds); });
}

void Conditions::forgetSince(const Conditions &Earlier, uint32_t Time) {
  std::vector<Fact> Kept = Earlier.Facts;
  for (const Fact &F : Facts)
    if (F.Shape->Birth > Time && Kept.size() < MostFacts &&
        !Earlier.find(F.Shape))
      Kept.push_back(F);
  Facts = std::move(Kept);
}

} // namespace xfer::analysis
