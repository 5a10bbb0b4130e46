// The standard algorithms: loops over a callable, copies, fills and reductions.

#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/NameGuesses.h"
#include "checks/analysis/lower/models/IteratorModel.h"
#include "checks/analysis/lower/models/Models.h"
#include "checks/analysis/lower/models/Ranges.h"

using namespace clang;

namespace xfer::lower {

/// Lowers an algorithm that calls its last argument for each element to a loop.
static Operand visitRange(FunctionLowering &F, const CallSite &Site,
                          bool PassesElement) {
  Arguments Given = Site.Arguments;
  Located Callable = F.Exprs.locate(Given.back());
  Operand Begin, Count = Operand::unknown();
  QualType Element = F.Models.elementType(Given[0]->getType());
  if (isContiguous(F, Given[0])) {
    auto [First, Bytes] = rangeOf(F, Given);
    Begin = First;
    Count = F.B.compute(Op::Div, {Bytes, F.Memory.stride(Element)});
    if (!PassesElement)
      F.B.emit(Op::Access, {Begin, Bytes}, ir::Writes);
  }
  std::vector<Operand> Others;
  for (const Expr *E : Given.drop_back().drop_front(Begin ? 2 : 0))
    Others.push_back(F.Calls.argument(E));
  F.B.repeat(
      Count,
      [&](Operand Index) {
        SmallVector<Located, 1> Item;
        if (Begin && PassesElement)
          Item.push_back({F.Memory.element(Begin, Index, Element), Element});
        F.Calls.invoke(Callable, Item);
      },
      F.B.Where);
  return F.Calls.emitCall(F.Unit.libraryCode(), std::move(Others),
                          Site.ResultType, Site.Result);
}

namespace {

class AlgorithmsModel final : public LibraryModel {
public:
  using LibraryModel::LibraryModel;

  Modelled call(FunctionLowering &F, const CallSite &Site) const override {
    Arguments Given = Site.Arguments;
    StringRef Name = Site.Name;
    if (!Site.ObjectType.isNull() || !Name.consume_front("std::") ||
        Given.size() < 2)
      return std::nullopt;
    auto Is = [&](std::initializer_list<StringRef> Names) {
      return llvm::is_contained(Names, Name);
    };

    // The overloads that begin with an execution policy have no model.
    bool IsRange = Given[0]->getType()->isPointerType() ||
                   F.Context.hasSameUnqualifiedType(Given[0]->getType(),
                                                    Given[1]->getType()) ||
                   Given[1]->getType()->isIntegerType();
    if (IsRange && Given.size() == 3 && Is({"generate", "generate_n"}))
      return visitRange(F, Site, /*PassesElement=*/false);
    if (IsRange && Given.size() >= 3 &&
        Is({"for_each", "for_each_n", "transform", "all_of", "any_of",
            "none_of", "count_if", "find_if"}))
      return visitRange(F, Site, /*PassesElement=*/true);
    if (!isContiguous(F, Given[0]))
      return std::nullopt;

    if (Is({"copy", "copy_n"}) && isContiguous(F, Given[2]))
      return copyRange(F, Site);
    bool OfNumbers =
        Models.elementType(Given[0]->getType())->isArithmeticType();
    bool Writes = Is({"fill", "fill_n", "iota"}) ||
                  (OfNumbers && Is({"sort", "reverse"}));
    if (!Writes && !Is({"accumulate", "reduce", "max_element", "min_element"}))
      return std::nullopt;
    auto [Begin, Bytes] = rangeOf(F, Given);
    for (const Expr *E : Given.drop_front(2))
      F.Exprs.evaluate(E);
    bool Reads = !Is({"fill", "fill_n", "iota"});
    F.B.emit(Op::Access, {Begin, Bytes},
             (Reads ? ir::Reads : 0) | (Writes ? ir::Writes : 0));
    if (Site.Result && !Models.modelOf<IteratorModel>(Site.ResultType))
      F.Calls.handToLibrary({Site.Result, Site.ResultType});
    else if (Site.Result || Site.ResultType->isPointerType())
      return returnPointer(F, Site, F.B.add(Begin, Operand::unknown()));
    return F.Exprs.unknown(Site.ResultType);
  }

  std::optional<ir::Behavior> behaviorOf(StringRef Name) const override {
    if (Name.consume_front("std::") && !Name.contains("::") &&
        hasWord(Name, {"erase", "heap", "nth", "partition", "remove", "reverse",
                       "rotate", "shuffle", "sort", "swap", "unique"}))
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
