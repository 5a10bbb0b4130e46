// The standard algorithms: loops over a callable, copies, fills and reductions.

#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/NameGuesses.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/Overloads.h"
#include "checks/analysis/lower/models/Models.h"
#include "checks/analysis/lower/models/Ranges.h"

using namespace clang;

namespace xfer::lower {

/// The name of the algorithm that this function is, without its namespaces, or
/// empty. Those of `std::ranges` are objects of libstdc++'s classes.
static StringRef algorithmOf(StringRef Name) {
  if (Name.consume_front("std::ranges::__"))
    return Name.consume_back("_fn::operator()") ? Name : "";
  return Name.consume_front("std::") && !Name.contains("::") ? Name : "";
}

/// Whether \p S computes only from its function's own variables.
static bool isSelfContained(const ModuleLowering &Unit, const Stmt *S) {
  if (!S)
    return true;
  if (isa<CXXThisExpr, CXXNewExpr, CXXConstructExpr, CXXMemberCallExpr>(S))
    return false;
  if (const auto *Ref = dyn_cast<DeclRefExpr>(S)) {
    if (const auto *Function = dyn_cast<FunctionDecl>(Ref->getDecl()))
      return Unit.Models.isLibrary(*Function) &&
             !ir::isCudaApi(qualifiedName(*Function)) &&
             !any(Unit.Models.behaviorOf(qualifiedName(*Function)) &
                  ir::Behavior::Waits);
    const auto *Variable = dyn_cast<VarDecl>(Ref->getDecl());
    return !Variable || (Variable->hasLocalStorage() &&
                         !Ref->refersToEnclosingVariableOrCapture());
  }
  return llvm::all_of(S->children(), [&](const Stmt *Child) {
    return isSelfContained(Unit, Child);
  });
}

namespace {

/// One call of an algorithm. A method that declines has emitted nothing.
class Algorithm {
public:
  Algorithm(FunctionLowering &F, const CallSite &Site, StringRef Name)
      : F(F), B(F.B), Site(Site), Name(Name), Given(Site.Arguments) {
    // The threads of a parallel algorithm are run as one.
    if (nameOf(Given[0]->getType()).ends_with("_policy"))
      Given.consume_front();
  }

  Modelled lower() {
    if (Site.Object)
      return is({"for_each"}) && isRow(F, Given[0]) ? eachOfRange()
                                                    : std::nullopt;
    if (Given.size() < 2)
      return std::nullopt;
    if (is({"generate", "generate_n", "transform"}))
      return produce();
    if (is({"for_each", "for_each_n", "all_of", "any_of", "none_of", "count_if",
            "find_if", "find_if_not"}))
      return visit(/*Rearranges=*/false);
    if (is({"copy_if", "partition", "remove_copy_if", "remove_if",
            "stable_partition"}))
      return visit(/*Rearranges=*/true);
    if (is({"accumulate", "reduce"}) && Given.size() == 4)
      return visit(/*Rearranges=*/false, /*Folds=*/true);
    if (!isContiguous(F, Given[0]))
      return std::nullopt;
    if (is({"copy", "copy_n"}) && isContiguous(F, Given[2]))
      return copyRange(F, Site, Given);
    if (is({"fill", "fill_n", "iota"}))
      return fill();
    if (is({"accumulate", "reduce", "max_element", "min_element"}))
      return scan(ir::Reads);
    if (is({"sort", "stable_sort", "reverse"}) && element()->isArithmeticType())
      return scan(ir::Reads | ir::Writes);
    return std::nullopt;
  }

private:
  bool is(std::initializer_list<StringRef> Names) const {
    return llvm::is_contained(Names, Name);
  }
  QualType element() const { return F.Models.elementType(Given[0]->getType()); }

  /// Whether running \p Callable on the elements can change nothing that is
  /// tracked but those, so that it needs no loop.
  bool isIdle(const Expr *Callable) const {
    if (!isContiguous(F, Given[0]) || !F.Models.isPlainData(element()))
      return false;
    const CXXRecordDecl *Class = Callable->getType()->getAsCXXRecordDecl();
    if (!Class) {
      const auto *Ref = dyn_cast<DeclRefExpr>(Callable->IgnoreParenCasts());
      return Ref && isa<FunctionDecl>(Ref->getDecl()) &&
             isSelfContained(F.Unit, Ref);
    }
    if (!hasLayout(Class) || !Class->isEmpty())
      return false;
    return F.Models.isLibrary(*Class) ||
           llvm::all_of(methodsNamed(*Class, F.Context.DeclarationNames
                                                 .getCXXOperatorName(OO_Call)),
                        [&](const FunctionDecl *Body) {
                          return Body->hasBody() &&
                                 isSelfContained(F.Unit, Body->getBody());
                        });
  }

  /// The range that the first two arguments give. If it is not contiguous, its
  /// elements are unknown, and library code may change them.
  Row source() {
    if (isContiguous(F, Given[0]))
      return rowOf(F, Given[0], Given[1]);
    for (const Expr *E : Given.take_front(2))
      Rest.push_back(F.Calls.argument(E));
    return {.Count = Operand::unknown()};
  }

  /// The same for another range that is as long as \p First.
  Row beside(const Row &First, const Expr *Iterator) {
    if (First.Begin && isContiguous(F, Iterator))
      return First.like(F, pointerIn(F, Iterator),
                        F.Models.elementType(Iterator->getType()));
    Rest.push_back(F.Calls.argument(Iterator));
    return {};
  }

  /// Leaves the result, and the arguments that have no model, to library code.
  Operand finish(bool Rearranges) {
    if (Rest.empty() && !Site.Result)
      return F.Exprs.unknown(Site.ResultType);
    return F.Calls.emitCall(F.Unit.libraryCode(Rearranges
                                                   ? ir::Behavior::Reorders
                                                   : ir::Behavior::None),
                            std::move(Rest), Site.ResultType, Site.Result);
  }

  Modelled eachOfRange() {
    if (!isa<CXXDefaultArgExpr>(Given.back()))
      return std::nullopt;
    Row Items = rowOf(F, Given[0]);
    Located Callable = F.Exprs.locate(Given[1]);
    B.repeat(
        Items.Count,
        [&](Operand Index) { F.Calls.invoke(Callable, Items.at(F, Index)); },
        B.Where);
    return finish(/*Rearranges=*/false);
  }

  /// The last argument is called for each element, and if it \p Folds, with the
  /// running total before that.
  Operand visit(bool Rearranges, bool Folds = false) {
    bool IsIdle = !Name.starts_with("for_each") && isIdle(Given.back());
    Row Items = source();
    SmallVector<Located, 2> Total;
    for (const Expr *E : Given.drop_front(2).drop_back())
      if (Folds)
        F.Calls.handToLibrary(Total.emplace_back(F.Exprs.locate(E)));
      else
        Rest.push_back(F.Calls.argument(E));
    Located Callable = F.Exprs.locate(Given.back());
    auto Call = [&](Operand Index) {
      SmallVector<Located, 2> Values = Total;
      if (Items.Begin)
        Values.push_back(Items.at(F, Index));
      F.Calls.invoke(Callable, Values);
    };
    if (IsIdle)
      B.emit(Op::Access, {Items.Begin, Items.bytes(F)}, ir::Reads);
    else
      B.repeat(Items.Count, Call, B.Where);
    if (Rearranges && Items.Begin)
      Rest.push_back(Items.Begin);
    return finish(Rearranges || !Items.Begin);
  }

  /// The last argument gives the new value of each element.
  Operand produce() {
    bool IsIdle = isIdle(Given.back());
    SmallVector<Row, 3> Inputs{source()};
    for (const Expr *E : Given.drop_front(2).drop_back())
      Inputs.push_back(beside(Inputs.front(), E));
    Operand Count = Inputs.front().Count;
    Row Output = Inputs.pop_back_val();
    Located Callable = F.Exprs.locate(Given.back());
    auto Call = [&](Operand Index) {
      SmallVector<Located, 2> Values;
      for (const Row &Input : Inputs) {
        if (!Input.Begin)
          break;
        Values.push_back(Input.at(F, Index));
      }
      Operand Made = F.Calls.invoke(Callable, Values);
      // A slot is an object that converts to a pointer.
      if (Output.Begin && Output.Element->isPointerType())
        F.Memory.store(Output.at(F, Index), Made.Is == Operand::Kind::Slot
                                                ? B.unknownPointer()
                                                : Made);
    };
    if (!IsIdle)
      B.repeat(Count, Call, B.Where);
    for (const Row &Input : Inputs)
      if (IsIdle && Input.Begin)
        B.emit(Op::Access, {Input.Begin, Input.bytes(F)}, ir::Reads);
    if (Output.Begin && F.Models.isPlainData(Output.Element))
      B.emit(Op::Access, {Output.Begin, Output.bytes(F)}, ir::Writes);
    else if (Output.Begin && !Output.Element->isPointerType())
      Rest.push_back(Output.Begin);
    if (Rest.empty())
      return returnPointer(F, Site, Output.at(F, Count).Address);
    return finish(/*Rearranges=*/true);
  }

  Modelled fill() {
    bool IsPlain = F.Models.isPlainData(element());
    if (!IsPlain && is({"iota"}))
      return std::nullopt;
    Row Items = source();
    Located Value = F.Exprs.locate(Given[2]);
    if (IsPlain)
      B.emit(Op::Access, {Items.Begin, Items.bytes(F)}, ir::Writes);
    else
      B.repeat(Items.Count, [&](Operand Index) {
        F.Objects.assignFrom(Items.at(F, Index), Value, /*Moves=*/false);
      });
    return returnPointer(F, Site, B.add(Items.Begin, Items.bytes(F)));
  }

  /// Goes over the whole range, perhaps with a function that compares.
  Operand scan(uint16_t Flags) {
    bool Compares =
        Given.size() == 3 && !is({"accumulate", "reduce"}) && !isIdle(Given[2]);
    Row Items = source();
    if (Compares) {
      Located Callable = F.Exprs.locate(Given[2]);
      B.when(Operand::unknown(), [&] {
        F.Calls.invoke(Callable, {Items.at(F, Operand::unknown()),
                                  Items.at(F, Operand::unknown())});
      });
    } else if (Given.size() == 3) {
      F.Exprs.evaluate(Given[2]);
    }
    B.emit(Op::Access, {Items.Begin, Items.bytes(F)}, Flags);
    if (Name.ends_with("_element"))
      return returnPointer(F, Site, Items.at(F, Operand::unknown()).Address);
    return finish(/*Rearranges=*/false);
  }

  FunctionLowering &F;
  Builder &B;
  const CallSite &Site;
  StringRef Name;
  Arguments Given;
  /// The arguments that are left to library code.
  std::vector<Operand> Rest;
};

class AlgorithmsModel final : public LibraryModel {
public:
  using LibraryModel::LibraryModel;

  Modelled call(FunctionLowering &F, const CallSite &Site) const override {
    StringRef Name = algorithmOf(Site.Name);
    if (Name.empty() || Site.Arguments.size() < 2)
      return std::nullopt;
    return Algorithm(F, Site, Name).lower();
  }

  std::optional<ir::Behavior> behaviorOf(StringRef Name) const override {
    if (hasWord(algorithmOf(Name),
                {"copy",     "erase",     "fill",          "for_each",
                 "generate", "heap",      "merge",         "move",
                 "nth",      "partition", "permutation",   "remove",
                 "replace",  "reverse",   "rotate",        "sample",
                 "set_",     "shift",     "shuffle",       "sort",
                 "swap",     "transform", "uninitialized", "unique"}))
      return ir::Behavior::Reorders;
    return std::nullopt;
  }
};

} // namespace

std::unique_ptr<LibraryModel>
createAlgorithmsModel(const ModelRegistry &Models) {
  return std::make_unique<AlgorithmsModel>(Models);
}

} // namespace xfer::lower
