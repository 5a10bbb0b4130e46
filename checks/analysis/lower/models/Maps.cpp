// The standard maps and sets. Most that hold pointers or objects are a
// KeyedTable. The elements of any other are unknown objects, and only iteration
// over them has a model.

#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/models/IteratorModel.h"
#include "checks/analysis/lower/models/KeyedTable.h"
#include "checks/analysis/lower/models/Models.h"
#include "checks/analysis/lower/models/Ranges.h"

using namespace clang;

namespace xfer::lower {

/// The first member of a pair as it is written, or null.
static const Expr *firstOf(const Expr *Pair) {
  Pair = Pair->IgnoreUnlessSpelledInSource();
  if (const auto *Made = dyn_cast<CXXConstructExpr>(Pair))
    return Made->getNumArgs() == 2 ? Made->getArg(0) : nullptr;
  const auto *Call = dyn_cast<CallExpr>(Pair);
  return Call && nameOf(Call->getDirectCallee()) == "make_pair"
             ? Call->getArg(0)
             : nullptr;
}

namespace {

/// One call of a method of a KeyedTable.
class TableCall {
public:
  TableCall(FunctionLowering &F, const CallSite &Site)
      : F(F), B(F.B), Site(Site), Given(Site.Arguments),
        Method(Site.Callee.getNameAsString()),
        Self{F.Calls.objectOf(Site), Site.ObjectType}, Table(F, Self) {}

  Operand lower() {
    if (Site.isConstruction() || is({"operator="}))
      return replace();
    if (is({"size"}))
      return Table.size();
    if (is({"empty"}))
      return B.compute(Op::Le, {Table.size(), constant(0)});
    if (Given.empty() && is({"begin", "cbegin"}))
      return returnPointer(F, Site, Table.begin());
    if (Given.empty() && is({"end", "cend"}))
      return returnPointer(F, Site, Table.end());
    if (is({"count", "contains"}))
      return Table.contains(key());
    if (is({"find"}))
      return returnPointer(F, Site, Table.find(key()));
    if (is({"at", "operator[]"})) {
      KeyedTable::Key Sought = key();
      if (is({"operator[]"}))
        Table.insert(Sought, {}, /*Moves=*/false);
      return Table.mapped(Table.at(Sought.Index)).Address;
    }
    if (is({"erase"}) && Given.size() == 1)
      return erase();
    if (addsOne())
      return insert();
    if (is({"clear"})) {
      Table.destroyElements();
      Table.create();
    } else if (is({"swap"})) {
      F.Models.modelOf(Self.Type)->swap(F, Self, F.Exprs.address(Given[0]));
    } else if (is({"reserve", "rehash"})) {
      F.Exprs.evaluate(Given[0]);
    } else {
      return other();
    }
    return Operand::none();
  }

private:
  bool is(std::initializer_list<StringRef> Names) const {
    return llvm::is_contained(Names, Method);
  }
  static bool isPair(const Expr *E) {
    return className(E->getType()) == "std::pair";
  }

  /// Takes the key from the front of the arguments.
  KeyedTable::Key key() {
    const Expr *E = Given.consume_front();
    return Table.key(F.Exprs.locate(E), E);
  }

  Operand erase() {
    if (!F.Models.modelOf<IteratorModel>(Given[0]->getType()))
      return Table.erase(key());
    Operand Entry = pointerIn(F, Given[0]);
    Table.eraseAt(Entry);
    return returnPointer(F, Site,
                         F.Memory.element(Entry, constant(1), Table.element()));
  }

  /// The forms with a hint return no pair.
  bool addsOne() const {
    if (className(Site.ResultType) != "std::pair")
      return false;
    if (is({"try_emplace", "insert_or_assign"}))
      return true;
    if (!is({"emplace", "insert"}))
      return false;
    if (Given.size() == 1)
      return !Table.isMap() || isPair(Given[0]);
    return Table.isMap() && Given.size() == 2;
  }

  Operand insert() {
    bool Moves = !Given.back()->isLValue();
    KeyedTable::Key New;
    SmallVector<Located> Values;
    if (Table.isMap() && Given.size() == 1 && !is({"try_emplace"})) {
      Located Pair = F.Exprs.locate(Given[0]);
      New = Table.key(Table.part(Pair, 0), firstOf(Given[0]));
      Values.push_back(Table.part(Pair, 1));
    } else {
      New = key();
      for (const Expr *E : Given)
        Values.push_back(F.Exprs.locate(E));
    }
    Operand Entry = Table.at(New.Index);
    Moves &= Values.size() == 1;
    auto IfPresent = [&] {
      if (is({"insert_or_assign"}))
        F.Objects.assignFrom(Table.mapped(Entry), Values[0], Moves);
      else if (Moves && F.Objects.needsDestruction(Values[0].Type))
        giveAway(Values[0]);
    };
    Operand Present = Table.insert(New, Values, Moves, IfPresent);
    F.Memory.store(Table.part({Site.Result, Site.ResultType}, 1),
                   B.compute(Op::Eq, {Present, constant(0)}));
    return returnPointer(F, Site, Entry);
  }

  /// The caller may know that a key is new where the analysis does not. So a
  /// buffer that it moves in must not seem to be released at once.
  void giveAway(Located Value) {
    Located Node{F.Memory.allocate(Allocator::Container,
                                   F.Memory.size(Value.Type), 0, ""),
                 Value.Type};
    F.Objects.constructFrom(Node, Value, /*Moves=*/true);
    F.Calls.handToLibrary(Node);
  }

  /// A constructor or an assignment.
  Operand replace() {
    const Expr *From = Given.empty() ? nullptr : Given[0];
    bool Moves = Given.size() == 1 && From->isXValue() &&
                 F.Context.hasSameUnqualifiedType(From->getType(), Self.Type);
    const auto *List = dyn_cast_if_present<CXXStdInitializerListExpr>(
        From ? From->IgnoreImplicit() : nullptr);
    const auto *Items =
        List ? dyn_cast<InitListExpr>(List->getSubExpr()->IgnoreImplicit())
             : nullptr;
    if (From && !Moves &&
        (!Items || Items->getNumInits() > MemoryLowering::MostElements)) {
      other();
      return Self.Address;
    }

    Operand Source = From ? F.Exprs.address(Items ? List->getSubExpr() : From)
                          : Operand::none();
    if (!Site.isConstruction())
      Table.destroyElements();
    if (Moves)
      F.Objects.constructFrom(Self, Located{Source, Self.Type}, /*Moves=*/true);
    else
      Table.create();
    if (Items)
      insertAll({Source, Operand::none(), Table.element()}, Items->inits());
    return Self.Address;
  }

  void insertAll(const Row &Items, Arguments Spellings) {
    for (auto [Index, E] : llvm::enumerate(Spellings)) {
      Located Item = Items.at(F, constant(Index));
      if (Table.isMap())
        Table.insert(Table.key(Table.part(Item, 0), firstOf(E)),
                     Table.part(Item, 1), /*Moves=*/false);
      else
        Table.insert(Table.key(Item, E), {}, /*Moves=*/false);
    }
  }

  /// Any other method makes the elements unknown, as a search for the nearest
  /// key in a pool of buffers does.
  Operand other() {
    std::vector<Operand> Passed;
    if (StringRef(Method).ends_with("_bound") || is({"equal_range"}))
      Table.contains(key());
    for (const Expr *E : Given)
      Passed.push_back(F.Calls.argument(E));
    Table.forget(std::move(Passed));
    if (F.Models.modelOf<IteratorModel>(Site.ResultType))
      return returnPointer(F, Site, Table.at(Operand::unknown()));
    if (Site.Result && !Site.isConstruction())
      F.Calls.handToLibrary({Site.Result, Site.ResultType});
    return F.Exprs.unknown(Site.ResultType);
  }

  FunctionLowering &F;
  Builder &B;
  const CallSite &Site;
  Arguments Given;
  std::string Method;
  Located Self;
  KeyedTable Table;
};

class MapsModel final : public LibraryModel {
public:
  using LibraryModel::LibraryModel;

  bool claims(QualType Class) const override {
    return KeyedTable::suits(Models, Class);
  }

  Modelled callOnObject(FunctionLowering &F,
                        const CallSite &Site) const override {
    const auto *Method = dyn_cast<CXXMethodDecl>(&Site.Callee);
    if (!Method || Method->isStatic())
      return std::nullopt;
    return TableCall(F, Site).lower();
  }

  void create(FunctionLowering &F, Located Object) const override {
    KeyedTable(F, Object).create();
  }

  void move(FunctionLowering &F, Located To, Operand From) const override {
    Builder &B = F.B;
    moveWords(F, To, From, /*Cleared=*/0);
    for (auto Word : {KeyedTable::Presence, KeyedTable::NewestIndex})
      B.store(B.word(To.Address, Word),
              B.load(B.word(From, Word),
                     Word == KeyedTable::Presence ? ir::Pointer : 0));
    create(F, {From, To.Type});
  }

  bool needsDestruction(FunctionLowering &F, QualType Class) const override {
    return KeyedTable(F, {Operand::none(), Class}).needsDestruction();
  }

  void destroy(FunctionLowering &F, Located Object) const override {
    KeyedTable(F, Object).destroyElements();
  }

  /// Iteration treats the container as an array whose start and length are its
  /// second and third word. Its other methods are library code, and make those
  /// words unknown.
  Modelled call(FunctionLowering &F, const CallSite &Site) const override {
    StringRef Method = nameOf(&Site.Callee);
    bool IsEnd = Method == "end" || Method == "cend";
    if ((!IsEnd && Method != "begin" && Method != "cbegin") ||
        !isMapOrSet(Site.ObjectType) ||
        !Models.modelOf<IteratorModel>(Site.ResultType))
      return std::nullopt;
    Builder &B = F.B;
    Operand Self = F.Calls.objectOf(Site);
    Operand First = B.load(B.word(Self, 1), ir::Pointer);
    return returnPointer(
        F, Site,
        IsEnd ? F.Memory.element(First, B.load(B.word(Self, 2)),
                                 Models.elementType(Site.ResultType))
              : First);
  }

  std::optional<ir::Behavior> behaviorOf(StringRef Name) const override {
    auto [Class, Method] = Name.rsplit("::");
    if (Class.starts_with("std::") &&
        (Class.ends_with("set") || Class.ends_with("map")) &&
        llvm::is_contained({"at", "contains", "count", "find"}, Method))
      return ir::Behavior::LooksUp;
    return std::nullopt;
  }

private:
  static bool isMapOrSet(QualType Class) {
    return llvm::is_contained({"std::map", "std::multimap", "std::multiset",
                               "std::set", "std::unordered_map",
                               "std::unordered_multimap",
                               "std::unordered_multiset", "std::unordered_set"},
                              StringRef(className(Class)));
  }
};

} // namespace

std::unique_ptr<LibraryModel> createMapsModel(const ModelRegistry &Models) {
  return std::make_unique<MapsModel>(Models);
}

} // namespace xfer::lower
