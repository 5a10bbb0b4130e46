// The small parts of the standard library: `move`, `swap`, `pair`, `array` and
// the like. Most are lowered from their own source.

#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/NameGuesses.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/models/Models.h"

using namespace clang;

namespace xfer::lower {

/// The functions and classes that are simple enough to be lowered as written.
// clang-format off
constexpr llvm::StringLiteral FollowedNames[] = {
    "apply", "array", "as_const", "begin", "cbegin", "cend", "clamp", "cref",
    "data", "empty", "end", "exchange", "forward_as_tuple", "get",
    "initializer_list", "invoke", "make_optional", "make_pair", "make_tuple",
    "max", "min", "optional", "pair", "queue", "ref", "reference_wrapper",
    "size", "span", "stack", "swap", "tie", "tuple",
};
// clang-format on

namespace {

class UtilitiesModel final : public LibraryModel {
public:
  using LibraryModel::LibraryModel;

  bool follows(const FunctionDecl &Callee, bool FromLibrary) const override {
    const NamedDecl *Outermost = &Callee;
    while (const auto *Class =
               dyn_cast<RecordDecl>(Outermost->getDeclContext()))
      Outermost = Class;
    StringRef Name = nameOf(Outermost);
    // The followed code needs its internal base classes and functions too.
    bool IsInternal = Name.starts_with("_") &&
                      (FromLibrary || Name.starts_with("_Optional") ||
                       Name.starts_with("_Tuple"));
    return IsInternal || llvm::is_contained(FollowedNames, Name);
  }

  Modelled call(FunctionLowering &F, const CallSite &Site) const override {
    Arguments Given = Site.Arguments;
    if (Given.size() == 1 &&
        llvm::is_contained({"std::move", "std::forward",
                            "std::move_if_noexcept", "std::addressof",
                            "std::__addressof", "std::as_const"},
                           StringRef(Site.Name)))
      return F.Exprs.address(Given[0]);
    if (Site.Name != "std::swap" || Given.size() != 2)
      return std::nullopt;
    const LibraryModel *Swapped = Models.modelOf(Given[0]->getType());
    if (!Swapped)
      return std::nullopt;
    Located First = F.Exprs.locate(Given[0]);
    Swapped->swap(F, First, F.Exprs.address(Given[1]));
    return Operand::none();
  }

  Located unwrapReference(FunctionLowering &F, Located Value) const override {
    if (nameOf(Value.Type) != "reference_wrapper")
      return Value;
    return {F.B.load(Value.Address, ir::Pointer),
            templateArgument(Value.Type, 0)};
  }

  /// This answers for all of the standard library, none of which calls CUDA.
  std::optional<ir::Behavior> behaviorOf(StringRef Name) const override {
    if (!Name.starts_with("std::"))
      return std::nullopt;
    return hasWord(Name, {"emplace", "insert", "push"}) ? ir::Behavior::Inserts
                                                        : ir::Behavior::None;
  }
};

} // namespace

std::unique_ptr<LibraryModel>
createUtilitiesModel(const ModelRegistry &Models) {
  return std::make_unique<UtilitiesModel>(Models);
}

} // namespace xfer::lower
