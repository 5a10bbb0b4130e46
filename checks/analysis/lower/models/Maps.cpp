// The standard maps and sets. Their elements are unknown objects, and only
// iteration over them has a model.

#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/models/IteratorModel.h"
#include "checks/analysis/lower/models/Models.h"
#include "checks/analysis/lower/models/Ranges.h"

using namespace clang;

namespace xfer::lower {

namespace {

class MapsModel final : public LibraryModel {
public:
  using LibraryModel::LibraryModel;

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
