// The normal forms. Arithmetic wraps around, and a value that grows too large
// becomes an unknown.

#include "checks/analysis/symbolic/Algebra.h"
#include "llvm/Support/MathExtras.h"
#include <numeric>

using namespace llvm;

namespace xfer::analysis {

using Kind = Atom::Kind;

constexpr size_t MostTerms = 16;
constexpr uint32_t MostWeight = 96;

static int64_t wrapped(int64_t Addend, int64_t A, int64_t B) {
  return static_cast<int64_t>(uint64_t(Addend) + uint64_t(A) * uint64_t(B));
}

static uint64_t mix(uint64_t Hash, uint64_t Word) {
  Hash = (Hash ^ Word) * 0x9e3779b97f4a7c15;
  return Hash ^ Hash >> 32;
}

Range rangeFromOperands(const Atom &Of, function_ref<Range(Value)> RangeOf) {
  ArrayRef<Value> Operands = Of.Operands;
  switch (Of.Is) {
  case Kind::Select:
    return RangeOf(Operands[1]).join(RangeOf(Operands[2]));
  case Kind::Equals:
  case Kind::AtMost: {
    int64_t Limit = Operands[1]->Constant;
    Range Left = RangeOf(Operands[0]), Holds = Of.Is == Kind::Equals
                                                   ? Range::of(Limit)
                                                   : Range::atMost(Limit);
    return {Left.isWithin(Holds), !Left.meet(Holds).isEmpty()};
  }
  case Kind::Product: {
    Range Result = Range::of(1);
    for (Value Factor : Operands)
      Result = Result * RangeOf(Factor);
    return Result;
  }
  case Kind::Div:
  case Kind::Rem:
  case Kind::And:
  case Kind::Or:
  case Kind::Xor:
    break;
  default:
    return {};
  }

  Range Left = RangeOf(Operands[0]), Right = RangeOf(Operands[1]);
  if (Of.Is == Kind::Div)
    return Right.single().value_or(0) > 0 ? Left / Right.Low : Range();
  if (Of.Is == Kind::Rem) {
    int64_t Largest =
        Right.Low > 0 && Right.High < Range::Max ? Right.High - 1 : Range::Max;
    return {Left.Low >= 0 ? 0 : -Largest, Largest};
  }
  if (Of.Is == Kind::And)
    return Right.Low >= 0 ? Range{0, Right.High} : Range();
  return Left.join(Right).isWithin(Range::boolean()) ? Range::boolean()
                                                     : Range();
}

Algebra::Algebra() : Zero(nullptr), One(nullptr) {
  Zero = number(0);
  One = number(1);
}

Value Algebra::number(int64_t Number) { return sum(Number, {}); }

Value Algebra::sum(int64_t Constant, ArrayRef<Term> Terms) {
  ++Effort;
  if (Constant == 0 && Terms.size() == 1 && Terms[0].Factor == 1)
    return Terms[0].Of->Alone;
  uint64_t Hash = mix(0, Constant);
  for (const Term &T : Terms)
    Hash = mix(mix(Hash, T.Of->Serial + 1), T.Factor);
  Sum New{Constant, Terms, Range::of(Constant)};
  if (auto Found = Sums.find({&New, unsigned(Hash)}); Found != Sums.end())
    return Found->Node;
  for (const Term &T : Terms) {
    New.Bounds = New.Bounds + T.Of->Bounds * Range::of(T.Factor);
    New.Traits |= T.Of->Traits;
    New.Birth = std::max(New.Birth, T.Of->Birth);
    New.Weight += T.Of->Weight;
  }
  if (Terms.size() > MostTerms) {
    // An address keeps its object, whatever becomes of its offset.
    const Term *Base =
        find_if(Terms, [](const Term &T) { return T.Of->Traits & IsPointer; });
    return Base == Terms.end() ? unknown(IsImprecise, New.Bounds)
                               : add(Base->Of->Alone, unknown());
  }
  New.Terms = Terms.copy(Arena);
  return Sums.insert({new (Arena) Sum(New), unsigned(Hash)}).first->Node;
}

Value Algebra::atom(Kind Is, ArrayRef<Value> Operands, uint32_t Id,
                    uint8_t Traits, Range Bounds) {
  Atom New{Is, Traits, Id, Operands, Bounds};
  uint64_t Hash = mix(uint64_t(Is) << 32, Id);
  for (Value Operand : Operands)
    Hash = mix(Hash, reinterpret_cast<uintptr_t>(Operand));
  if (auto Found = Atoms.find({&New, unsigned(Hash)}); Found != Atoms.end())
    return Found->Node->Alone;
  New.Weight = 1;
  New.Birth = Is <= Kind::Thread ? Id : 0;
  for (auto [Index, Operand] : enumerate(Operands)) {
    bool Inherits = Is == Kind::Select && Index > 0;
    New.Traits |= Operand->Traits & ~(Inherits ? 0 : IsPointer);
    New.Birth = std::max(New.Birth, Operand->Birth);
    New.Weight += Operand->Weight;
  }
  New.Bounds =
      Bounds.meet(rangeFromOperands(New, [](Value V) { return V->Bounds; }));
  if (New.Bounds.single())
    return number(New.Bounds.Low);
  if (New.Weight > MostWeight && Is != Kind::Unknown)
    return unknown(IsImprecise | (New.Traits & IsPointer), New.Bounds);
  New.Operands = Operands.copy(Arena);
  New.Serial = Atoms.size();
  auto *Kept = new (Arena) Atom(New);
  Atoms.insert({Kept, unsigned(Hash)});
  return Kept->Alone =
             new (Arena) Sum{0,          ArrayRef(*new (Arena) Term{Kept, 1}),
                             New.Bounds, New.Traits,
                             New.Birth,  New.Weight};
}

Value Algebra::unknown(uint8_t Traits, Range Bounds) {
  return atom(Kind::Unknown, Binders, ++Births, Traits, Bounds);
}

Value Algebra::binder(Kind Is, Range Bounds) {
  return atom(Is, {}, ++Births, HasBinder, Bounds);
}

Value Algebra::initial(Value Binding, Value Offset, bool Pointer) {
  return atom(Kind::Initial, {Binding, Offset}, Pointer,
              Pointer ? IsPointer : 0);
}

Value Algebra::slice(Value Numbers, Value Pointers, Value Distance) {
  return atom(Kind::Slice, {Numbers, Pointers, Distance});
}

Value Algebra::address(uint32_t Object, ArrayRef<Value> Instance) {
  return atom(Kind::Address, Instance, Object, IsPointer);
}

Value Algebra::code(uint32_t Id) { return atom(Kind::Code, {}, Id, IsPointer); }

Value Algebra::combine(Value A, Value B, int64_t Factor) {
  if (B == Zero)
    return A;
  if (A == Zero && Factor == 1)
    return B;
  SmallVector<Term, 8> Terms;
  const Term *Left = A->Terms.begin();
  for (const Term &Right : B->Terms) {
    while (Left != A->Terms.end() && Left->Of->Serial < Right.Of->Serial)
      Terms.push_back(*Left++);
    int64_t Had =
        Left != A->Terms.end() && Left->Of == Right.Of ? Left++->Factor : 0;
    if (int64_t Total = wrapped(Had, Right.Factor, Factor))
      Terms.push_back({Right.Of, Total});
  }
  Terms.append(Left, A->Terms.end());
  return sum(wrapped(A->Constant, B->Constant, Factor), Terms);
}

static SmallVector<Value, 4> factorsOf(const Atom &Of) {
  if (Of.Is == Kind::Product)
    return SmallVector<Value, 4>(Of.Operands);
  return {Of.Alone};
}

Value Algebra::product(SmallVector<Value, 4> Factors) {
  if (Factors.size() <= 1)
    return Factors.empty() ? One : Factors[0];
  sort(Factors,
       [](Value A, Value B) { return A->atom()->Serial < B->atom()->Serial; });
  return atom(Kind::Product, Factors);
}

Value Algebra::multiply(Value A, Value B) {
  if (A->number())
    std::swap(A, B);
  // Rounding an address down keeps its object.
  const Atom *Part = A->Terms.size() == 1 ? A->Terms[0].Of : nullptr;
  if (Part && A->Terms[0].Factor == 1 && Part->Is == Kind::Div &&
      Part->Operands[1] == B && Part->Operands[0]->has(IsPointer))
    return add(
        subtract(Part->Operands[0], apply(Kind::Rem, Part->Operands[0], B)),
        scale(B, A->Constant));
  if (B->number())
    return scale(A, B->Constant);
  if (A->Terms.size() * B->Terms.size() > MostTerms)
    return unknown(IsImprecise, A->Bounds * B->Bounds);
  Value Result = combine(scale(A, B->Constant), sum(0, B->Terms), A->Constant);
  for (const Term &Left : A->Terms)
    for (const Term &Right : B->Terms) {
      SmallVector<Value, 4> Factors = factorsOf(*Left.Of);
      Factors.append(factorsOf(*Right.Of));
      Result = combine(Result, product(std::move(Factors)),
                       wrapped(0, Left.Factor, Right.Factor));
    }
  return Result;
}

static std::optional<int64_t> foldConstants(Kind Is, int64_t A, int64_t B) {
  switch (Is) {
  case Kind::Div:
    return B > 0 ? std::optional(A / B) : std::nullopt;
  case Kind::Rem:
    return B > 0 ? std::optional(A % B) : std::nullopt;
  case Kind::And:
    return A & B;
  case Kind::Or:
    return A | B;
  case Kind::Xor:
    return A ^ B;
  default:
    return std::nullopt;
  }
}

/// Whether this looks only at the bits that programs keep tags in, since they
/// are clear in the address of an object: the 3 lowest and the 16 highest.
static bool readsTag(Kind Is, uint64_t Right) {
  constexpr uint64_t AddressBits = 0x0000'ffff'ffff'fff8;
  if (Is == Kind::Rem)
    return isPowerOf2_64(Right) && readsTag(Kind::And, Right - 1);
  if (Is == Kind::Shr)
    return Right < 64 && AddressBits >> Right == 0;
  return Is == Kind::And && (Right & AddressBits) == 0;
}

Value Algebra::apply(Kind Is, Value A, Value B) {
  bool Commutes = Is == Kind::And || Is == Kind::Or || Is == Kind::Xor;
  if (Commutes && A->number())
    std::swap(A, B);
  if (A == Zero && !Commutes)
    return Zero;
  if (!B->number()) {
    // Rounding an address down by a mask that is only known at run time.
    if (Is == Kind::And && A->has(IsPointer) && !B->has(IsPointer) &&
        B->Terms[0].Factor < 0)
      return subtract(A, atom(Kind::Rem, {A, scale(B, -1)}));
    return atom(Is, {A, B});
  }

  int64_t Right = B->Constant;
  if (A->atom(Kind::Address) && readsTag(Is, Right))
    return Zero;
  if ((Is == Kind::Shl || Is == Kind::Shr) && Right >= 0 && Right < 63) {
    Value Power = number(int64_t(1) << Right);
    if (Is == Kind::Shl)
      return multiply(A, Power);
    return A->number() ? number(A->Constant >> Right)
                       : apply(Kind::Div, A, Power);
  }
  if (A->number())
    if (auto Folded = foldConstants(Is, A->Constant, Right))
      return number(*Folded);
  // Flags that were chosen stay a choice of constants.
  if (Value Lifted =
          Commutes ? liftSelect(A, [&](Value V) { return apply(Is, V, B); })
                   : nullptr)
    return Lifted;
  if (Is == Kind::And && Right < 0 && isPowerOf2_64(-uint64_t(Right)))
    return subtract(A, apply(Kind::Rem, A, scale(B, -1)));
  if (Is == Kind::Xor && B == One && A->Bounds.isWithin(Range::boolean()))
    return negate(A);
  if (B == Zero && Commutes)
    return Is == Kind::And ? Zero : A;
  if ((Is == Kind::Div || Is == Kind::Rem) && Right > 0)
    if (Value Whole = quotient(A, B); scale(Whole, Right) == A)
      return Is == Kind::Div ? Whole : Zero;
  return atom(Is, {A, B});
}

Shaped Algebra::shapeOf(Value A) {
  int64_t Scale = 0;
  for (const Term &T : A->Terms)
    Scale = T.Factor == INT64_MIN ? 1 : std::gcd(Scale, T.Factor);
  if (Scale == 0)
    return {Zero, 1, A->Constant};
  if (A->Terms[0].Factor < 0)
    Scale = -Scale;
  if (Scale == 1 && A->Constant == 0)
    return {A, 1, 0};
  SmallVector<Term, 8> Terms(A->Terms);
  for (Term &T : Terms)
    T.Factor = Scale == -1 ? wrapped(0, T.Factor, -1) : T.Factor / Scale;
  return {sum(0, Terms), Scale, A->Constant};
}

/// Tests each side of a choice, if that settles the test for one of them.
Value Algebra::liftSelect(Value A, function_ref<Value(Value)> Test) {
  if (A->Terms.size() != 1 || A->Terms[0].Of->Is != Kind::Select)
    return nullptr;
  auto Side = [&](size_t Index) {
    return Test(combine(number(A->Constant), A->Terms[0].Of->Operands[Index],
                        A->Terms[0].Factor));
  };
  Value IfTrue = Side(1), IfFalse = Side(2);
  if (!IfTrue->number() && !IfFalse->number())
    return nullptr;
  return select(A->Terms[0].Of->Operands[0], IfTrue, IfFalse);
}

/// No object lies at null or at a small number, and no two overlap.
static bool separatesObjects(Value A) {
  SmallVector<const Atom *, 2> Pointers;
  for (const Term &T : A->Terms)
    if (T.Of->Traits & IsPointer)
      Pointers.push_back(T.Of);
  return !Pointers.empty() && all_of(Pointers, [&](const Atom *P) {
    return (P->Is == Kind::Address || P->Is == Kind::Code) &&
           (P == Pointers[0] || P->Id != Pointers[0]->Id);
  });
}

/// The `p` of `p + i`, which is null only if that is.
static const Atom *indexedPointer(Value A) {
  auto IsAddress = [](const Term &T) { return T.Of->Alone->has(IsPointer); };
  if (A->Constant || A->Terms.size() < 2 ||
      count_if(A->Terms, IsAddress) != 1 ||
      any_of(A->Terms, [](const Term &T) { return T.Factor < 0; }))
    return nullptr;
  const Term &Base = *find_if(A->Terms, IsAddress);
  return Base.Factor == 1 ? Base.Of : nullptr;
}

Value Algebra::isZero(Value A) {
  if (A->number() || !A->Bounds.contains(0) || separatesObjects(A))
    return A == Zero ? One : Zero;
  if (const Atom *Array = indexedPointer(A))
    return isZero(Array->Alone);
  auto [Shape, Scale, Constant] = shapeOf(A);
  if (Constant == INT64_MIN)
    return unknown(IsImprecise, Range::boolean());
  if (Constant % Scale != 0)
    return Zero;
  int64_t Wanted = -Constant / Scale;
  if (Shape->atom() && Shape->Bounds == Range::boolean())
    return Wanted == 1 ? Shape : negate(Shape);
  if (Value Lifted = liftSelect(A, [&](Value V) { return isZero(V); }))
    return Lifted;
  return atom(Kind::Equals, {Shape, number(Wanted)});
}

Value Algebra::atMost(Value A, Value B) {
  Value Excess = subtract(A, B);
  if (Excess->Bounds.High <= 0 || Excess->Bounds.Low > 0)
    return Excess->Bounds.High <= 0 ? One : Zero;
  if (Value Lifted =
          liftSelect(Excess, [&](Value V) { return atMost(V, Zero); }))
    return Lifted;
  auto [Shape, Scale, Constant] = shapeOf(Excess);
  if (Constant <= Range::Min)
    return unknown(IsImprecise, Range::boolean());
  if (Shape->atom() && Shape->Bounds == Range::boolean())
    return Scale > 0 ? negate(Shape) : Shape;
  if (Scale > 0)
    return atom(Kind::AtMost,
                {Shape, number(divideFloorSigned(-Constant, Scale))});
  return negate(atom(Kind::AtMost,
                     {Shape, number(divideCeilSigned(Constant, -Scale) - 1)}));
}

Value Algebra::select(Value Condition, Value IfTrue, Value IfFalse) {
  if (!IfTrue || !IfFalse)
    return IfTrue ? IfTrue : IfFalse;
  if (Condition->number())
    return Condition == Zero ? IfFalse : IfTrue;
  if (!Condition->atom() && negate(Condition)->atom())
    return select(negate(Condition), IfFalse, IfTrue);

  auto Decided = [&](Value Side, bool Holds) {
    const Atom *Inner = Side->atom(Kind::Select);
    if (Inner && Inner->Operands[0] == Condition)
      return Inner->Operands[Holds ? 1 : 2];
    return Side == Condition ? number(Holds) : Side;
  };
  IfTrue = Decided(IfTrue, true);
  IfFalse = Decided(IfFalse, false);
  if (IfTrue == IfFalse)
    return IfTrue;
  if (IfTrue == One && IfFalse == Zero)
    return Condition;
  if (IfTrue == Zero && IfFalse == One)
    return negate(Condition);
  // Two places in one object are that object, and a choice of offsets.
  for (const Term &T : IfTrue->Terms)
    if ((T.Of->Traits & IsPointer) && T.Factor == 1 &&
        is_contained(IfFalse->Terms, T))
      return add(T.Of->Alone, select(Condition, subtract(IfTrue, T.Of->Alone),
                                     subtract(IfFalse, T.Of->Alone)));
  return atom(Kind::Select, {Condition, IfTrue, IfFalse});
}

Value Algebra::rebuild(const Atom &Old, ArrayRef<Value> Operands) {
  switch (Old.Is) {
  case Kind::Unknown:
    return atom(Old.Is, Operands, Old.Id, Old.Traits & ~HasBinder, Old.Bounds);
  case Kind::Initial:
  case Kind::Slice:
  case Kind::Address:
    return atom(Old.Is, Operands, Old.Id, Old.Traits & IsPointer);
  case Kind::Select:
    return select(Operands[0], Operands[1], Operands[2]);
  case Kind::Equals:
    return equal(Operands[0], Operands[1]);
  case Kind::AtMost:
    return atMost(Operands[0], Operands[1]);
  case Kind::Product: {
    Value Result = One;
    for (Value Factor : Operands)
      Result = multiply(Result, Factor);
    return Result;
  }
  default:
    return apply(Old.Is, Operands[0], Operands[1]);
  }
}

Value Algebra::substitute(Value A, const Substitution &With) {
  if (!A || !(A->Traits & (HasBinder | IsAnswer)))
    return A;
  // Nothing mentions an atom that is newer than itself.
  if (all_of(With, [&](const auto &P) { return A->Birth < P.first->Birth; }))
    return A;
  Value Result = A;
  for (const Term &T : A->Terms) {
    Value Replacement = T.Of->Alone;
    const auto *Pair =
        find_if(With, [&](const auto &P) { return P.first == Replacement; });
    if (Pair != With.end()) {
      Replacement = Pair->second;
    } else {
      SmallVector<Value, 4> Operands;
      for (Value Operand : T.Of->Operands)
        Operands.push_back(substitute(Operand, With));
      if (ArrayRef(Operands) != T.Of->Operands)
        Replacement = rebuild(*T.Of, Operands);
    }
    if (Replacement != T.Of->Alone)
      Result = combine(Result, subtract(Replacement, T.Of->Alone), T.Factor);
  }
  return Result;
}

/// The part of \p Dividend that is a multiple of \p Stride, divided by it. The
/// stride is a constant or a single term.
Value Algebra::quotient(Value Dividend, Value Stride) {
  bool IsConstant = Stride->Terms.empty();
  int64_t Factor = IsConstant ? Stride->Constant : Stride->Terms[0].Factor;
  if (Factor == -1)
    return quotient(scale(Dividend, -1), scale(Stride, -1));
  SmallVector<Value, 4> Needed;
  if (!IsConstant)
    Needed = factorsOf(*Stride->Terms[0].Of);
  Value Result = number(IsConstant ? Dividend->Constant / Factor : 0);
  for (const Term &T : Dividend->Terms) {
    SmallVector<Value, 4> Left = factorsOf(*T.Of);
    auto Cancel = [&](Value Wanted) {
      auto *Found = find(Left, Wanted);
      return Found != Left.end() && Left.erase(Found);
    };
    if (T.Factor % Factor == 0 && all_of(Needed, Cancel))
      Result = combine(Result, product(std::move(Left)), T.Factor / Factor);
  }
  return Result;
}

/// \p Pattern as an origin and a stride for each variable, longest first. The
/// origin is null if it is not of that form.
Algebra::Grid Algebra::gridOf(Value Pattern, ArrayRef<Value> Variables) {
  Substitution At;
  for (Value Variable : Variables)
    At.emplace_back(Variable, Zero);
  Value Origin = substitute(Pattern, At), Linear = Origin;

  Substitution Strides;
  for (auto &[Variable, Setting] : At) {
    Setting = One;
    Value Stride = subtract(substitute(Pattern, At), Origin);
    Setting = Zero;
    if (Stride->Terms.size() + (Stride->Constant != 0) != 1)
      return {};
    Strides.emplace_back(Variable, Stride);
    Linear = add(Linear, multiply(Variable, Stride));
  }
  if (Linear != Pattern)
    return {};

  // As with the digits of a number, the longest stride takes what it can first.
  auto Length = [](Value Stride) {
    return Stride->number() ? AbsoluteValue(Stride->Constant) : 1ULL << 31;
  };
  sort(Strides, [&](const auto &A, const auto &B) {
    return std::pair(Length(A.second), B.first->Birth) >
           std::pair(Length(B.second), A.first->Birth);
  });
  return {Origin, std::move(Strides)};
}

std::optional<Substitution>
Algebra::solve(Value Pattern, ArrayRef<Value> Variables, Value Target) {
  auto [Known, IsNew] = Grids.try_emplace({Pattern, Variables.size()});
  if (IsNew)
    Known->second = gridOf(Pattern, Variables);
  auto [Origin, Strides] = Known->second;
  if (!Origin)
    return std::nullopt;
  Value Rest = subtract(Target, Origin);
  for (auto &[Variable, Stride] : Strides) {
    Value Count = quotient(Rest, Stride);
    Rest = subtract(Rest, multiply(Count, Stride));
    Stride = Count;
  }
  return Rest == Zero ? std::optional(std::move(Strides)) : std::nullopt;
}

bool mentions(Value V, function_ref<bool(const Atom &)> Wanted) {
  return any_of(V->Terms, [&](const Term &T) {
    return Wanted(*T.Of) || any_of(T.Of->Operands, [&](Value Operand) {
             return mentions(Operand, Wanted);
           });
  });
}

bool mayVary(Value V, Value Binder) { return V->Birth >= Binder->Birth; }

bool variesWith(Value V, Value Binder) {
  return V->has(HasBinder) && any_of(V->Terms, [&](const Term &T) {
           ArrayRef<Value> Operands = T.Of->Operands;
           if (T.Of->Is == Kind::Unknown)
             Operands = Operands.take_back();
           return T.Of->Alone == Binder || any_of(Operands, [&](Value Operand) {
                    return variesWith(Operand, Binder);
                  });
         });
}

bool cyclesWith(Value V, Value Binder) {
  return V->has(HasBinder) && mentions(V, [&](const Atom &Part) {
           return (Part.Is == Kind::Rem || Part.Is == Kind::And) &&
                  variesWith(Part.Operands[0], Binder);
         });
}

} // namespace xfer::analysis
