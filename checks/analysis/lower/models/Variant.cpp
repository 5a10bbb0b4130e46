// std::variant, laid out as in libstdc++: the alternative that it holds, and
// then a byte with its index. So a trivial copy of its bytes needs no model.

#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/models/Models.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace xfer::lower {

namespace {

/// Emits the operations on one object.
class Variant {
public:
  Variant(FunctionLowering &F, Located Object)
      : F(F), B(F.B), Self(Object), Alternatives(typeArguments(Object.Type)) {}

  size_t size() const { return Alternatives.size(); }
  Located as(size_t Index) const { return {Self.Address, Alternatives[Index]}; }
  Operand index() { return F.Memory.load(indexByte()); }
  Operand holds(size_t Index) {
    return B.compute(Op::Eq, {index(), constant(Index)});
  }

  /// The alternative that a type or a number names.
  std::optional<size_t> find(const TemplateArgument &Which) const {
    if (Which.getKind() == TemplateArgument::Integral)
      return Which.getAsIntegral().getZExtValue();
    return Which.getKind() == TemplateArgument::Type ? find(Which.getAsType())
                                                     : std::nullopt;
  }
  std::optional<size_t> find(QualType Type) const {
    for (auto [Index, Each] : llvm::enumerate(Alternatives))
      if (F.Context.hasSameUnqualifiedType(Each, Type))
        return Index;
    return std::nullopt;
  }

  /// Runs \p Body for the alternative that it holds.
  void dispatch(llvm::function_ref<void(size_t)> Body) {
    Operand Held = index();
    Builder::Label End = B.label();
    for (size_t Index = 0; Index + 1 < size(); ++Index)
      B.when(B.compute(Op::Eq, {Held, constant(Index)}), [&] {
        Body(Index);
        B.jump(End);
      });
    Body(size() - 1);
    B.place(End);
  }

  void construct(size_t Index, ArrayRef<Located> Values, bool Moves) {
    F.Objects.constructFrom(as(Index), Values, Moves);
    F.Memory.store(indexByte(), constant(Index));
  }

  void assign(size_t Index, Located Value, bool Moves) {
    auto Replace = [&] {
      F.Objects.destroy(Self);
      construct(Index, Value, Moves);
    };
    if (Alternatives[Index].isTriviallyCopyableType(F.Context))
      return Replace();
    B.when(
        holds(Index), [&] { F.Objects.assignFrom(as(Index), Value, Moves); },
        Replace);
  }

private:
  Located indexByte() {
    uint64_t Largest = 0, Alignment = 1;
    for (QualType Each : Alternatives)
      if (uint64_t Size = sizeOf(F.Context, Each)) {
        Largest = std::max(Largest, Size);
        Alignment = std::max<uint64_t>(
            Alignment, F.Context.getTypeAlignInChars(Each).getQuantity());
      }
    return {B.add(Self.Address, constant(llvm::alignTo(Largest, Alignment))),
            F.Context.UnsignedCharTy};
  }

  FunctionLowering &F;
  Builder &B;
  Located Self;
  SmallVector<QualType> Alternatives;
};

class VariantModel final : public LibraryModel {
public:
  using LibraryModel::LibraryModel;

  bool claims(QualType Class) const override {
    return nameOf(Class) == "variant" && !typeArguments(Class).empty();
  }

  Modelled callOnObject(FunctionLowering &F,
                        const CallSite &Site) const override {
    StringRef Method = nameOf(&Site.Callee);
    if (Method == "index")
      return Variant(F, {F.Calls.objectOf(Site), Site.ObjectType}).index();
    if (Method == "valueless_by_exception") {
      F.Calls.objectOf(Site);
      return constant(0);
    }
    if (Site.Callee.isTrivial() ||
        (!Site.isConstruction() && Method != "emplace" &&
         Site.Callee.getOverloadedOperator() != OO_Equal))
      return std::nullopt;
    return set(F, Site);
  }

  Modelled call(FunctionLowering &F, const CallSite &Site) const override {
    Arguments Given = Site.Arguments;
    if (Site.Name == "std::visit")
      return visit(F, Site);
    bool ByPointer = Site.Name == "std::get_if";
    if (Given.size() != 1 || (!ByPointer && Site.Name != "std::get" &&
                              Site.Name != "std::holds_alternative"))
      return std::nullopt;
    QualType Type = Given[0]->getType();
    if (ByPointer)
      Type = Type->getPointeeType();
    if (Models.modelOf(Type) != this)
      return std::nullopt;
    Operand Address = F.Exprs.evaluate(Given[0]);
    if (Site.Name == "std::get")
      return Address;
    Variant Object(F, {Address, Type});
    Operand Holds = Object.holds(
        *Object.find(Site.Callee.getTemplateSpecializationArgs()->get(0)));
    return ByPointer ? F.B.compute(Op::Select, {Holds, Address, constant(0)})
                     : Holds;
  }

  void create(FunctionLowering &F, Located Object) const override {
    Variant(F, Object).construct(0, {}, /*Moves=*/false);
  }

  bool copy(FunctionLowering &F, Located To, Operand From) const override {
    take(F, To, From, /*Moves=*/false);
    return true;
  }

  bool convert(FunctionLowering &F, Located To, Located From,
               bool Moves) const override {
    Variant Object(F, To);
    std::optional<size_t> Index = Object.find(From.Type);
    if (Index)
      Object.construct(*Index, From, Moves);
    return Index.has_value();
  }

  void move(FunctionLowering &F, Located To, Operand From) const override {
    take(F, To, From, /*Moves=*/true);
  }

  bool needsDestruction(FunctionLowering &F, QualType Class) const override {
    return llvm::any_of(typeArguments(Class), [&](QualType Each) {
      return F.Objects.needsDestruction(Each);
    });
  }

  void destroy(FunctionLowering &F, Located Object) const override {
    Variant Dying(F, Object);
    Dying.dispatch([&](size_t Index) { F.Objects.destroy(Dying.as(Index)); });
  }

private:
  static void take(FunctionLowering &F, Located To, Operand From, bool Moves) {
    Variant Source(F, {From, To.Type});
    Source.dispatch([&](size_t Index) {
      Variant(F, To).construct(Index, Source.as(Index), Moves);
    });
  }

  /// Lowers a constructor, an assignment or `emplace`.
  Operand set(FunctionLowering &F, const CallSite &Site) const {
    Arguments Given = Site.Arguments;
    Located Self{F.Calls.objectOf(Site), Site.ObjectType};
    Variant Object(F, Self);
    bool Assigns = Site.Callee.isOverloadedOperator();
    std::optional<size_t> Index;
    if (Site.isConstruction() && Given.empty())
      Index = 0;
    else if (!Assigns && (!Site.isConstruction() ||
                          nameOf(Given[0]->getType()).starts_with("in_place_")))
      Index = Object.find(Site.Callee.getTemplateSpecializationArgs()->get(0));
    if (Index && Site.isConstruction() && !Given.empty())
      Given.consume_front();

    SmallVector<Located> Values;
    for (const Expr *E : Given)
      Values.push_back(F.Exprs.locate(E));
    bool Moves = Given.size() == 1 && !Given[0]->isLValue();
    if (!Index && F.Context.hasSameUnqualifiedType(Values[0].Type, Self.Type)) {
      Variant Source(F, Values[0]);
      if (Assigns)
        Source.dispatch(
            [&](size_t Held) { Object.assign(Held, Source.as(Held), Moves); });
      else
        take(F, Self, Values[0].Address, Moves);
      return Self.Address;
    }

    if (!Index)
      Index = Object.find(Values[0].Type);
    if (Index && Assigns) {
      Object.assign(*Index, Values[0], Moves);
      return Self.Address;
    }
    if (!Site.isConstruction())
      F.Objects.destroy(Self);
    if (Index) {
      Object.construct(*Index, Values, Moves);
    } else {
      // The value is converted, and to which alternative is not known.
      F.Calls.handToLibrary(Self);
      F.Calls.handToLibrary(Values[0]);
    }
    return Self.Address;
  }

  Modelled visit(FunctionLowering &F, const CallSite &Site) const {
    constexpr size_t MostCases = 32;
    size_t Cases = 1;
    for (const Expr *E : Site.Arguments.drop_front()) {
      Cases *= typeArguments(E->getType()).size();
      if (Models.modelOf(E->getType()) != this || Cases > MostCases)
        return std::nullopt;
    }
    Located Visitor = F.Exprs.locate(Site.Arguments.front());
    SmallVector<Located, 2> Objects, Held;
    for (const Expr *E : Site.Arguments.drop_front())
      Objects.push_back(F.Exprs.locate(E));
    Operand Result = isTracked(Site.ResultType) ? F.B.slot(Builder::WordSize)
                                                : Operand::none();

    auto Choose = [&](auto &Next) -> void {
      if (Held.size() == Objects.size()) {
        if (Operand Value = F.Calls.invoke(Visitor, Held, Site.Result); Result)
          F.B.store(Result, Value);
        return;
      }
      Variant Object(F, Objects[Held.size()]);
      Object.dispatch([&](size_t Index) {
        Held.push_back(Object.as(Index));
        Next(Next);
        Held.pop_back();
      });
    };
    Choose(Choose);
    return Result ? F.B.load(Result) : Operand::unknown();
  }
};

} // namespace

std::unique_ptr<LibraryModel> createVariantModel(const ModelRegistry &Models) {
  return std::make_unique<VariantModel>(Models);
}

} // namespace xfer::lower
