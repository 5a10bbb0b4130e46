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
    "apply", "array", "as_const", "begin", "bind", "bind_front", "cbegin",
    "cend", "clamp", "cref", "data", "empty", "end", "exchange",
    "forward_as_tuple", "get", "initializer_list", "invoke", "make_optional",
    "make_pair", "make_tuple", "max", "mem_fn", "min", "not_fn", "optional",
    "pair", "queue", "ref", "reference_wrapper", "size", "span", "stack",
    "swap", "tie", "tuple",
};
/// The internal classes of libstdc++ that the user's code meets through those.
constexpr llvm::StringLiteral FollowedPrefixes[] = {
    "_Bind", "_Mem_fn", "_Not_fn", "_Optional", "_Tuple",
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
    bool IsInternal =
        Name.starts_with("_") &&
        (FromLibrary || llvm::any_of(FollowedPrefixes, [&](StringRef Prefix) {
           return Name.starts_with(Prefix);
         }));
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

  // These answer for all of the standard library.

  bool mayThrow(const FunctionDecl &Function) const override {
    std::string Name = qualifiedName(Function);
    return llvm::is_contained({"any_cast", "at", "rethrow_exception", "stod",
                               "stof", "stoi", "stol", "stold", "stoll",
                               "stoul", "stoull", "substr", "value"},
                              nameOf(&Function)) ||
           Name == "std::future::get" || Name == "std::shared_future::get" ||
           StringRef(Name).starts_with("std::filesystem::");
  }

  bool holdsOnlyArguments(QualType Class) const override {
    return llvm::is_contained({"allocator", "basic_string", "deque", "list",
                               "map", "multimap", "multiset", "optional", "set",
                               "tuple", "unordered_map", "unordered_multimap",
                               "unordered_multiset", "unordered_set", "variant",
                               "vector"},
                              nameOf(Class));
  }

  /// None of it calls CUDA, but a coroutine that it resumes may.
  std::optional<ir::Behavior> behaviorOf(StringRef Name) const override {
    if (!Name.starts_with("std::"))
      return std::nullopt;
    if (Name.starts_with("std::coroutine_handle::"))
      return ir::Behavior::Waits;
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
