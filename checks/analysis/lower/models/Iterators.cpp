// The iterators of the standard containers.

#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/models/IteratorModel.h"
#include "checks/analysis/lower/models/Models.h"

using namespace clang;

namespace xfer::lower {

namespace {

class IteratorsModel final : public IteratorModel {
public:
  using IteratorModel::IteratorModel;

  bool claims(QualType Class) const override {
    return walksNodes(Class) ||
           llvm::is_contained({"__normal_iterator", "__wrap_iter"},
                              nameOf(Class));
  }

  /// A vector's iterator has a pointer type as its first template argument.
  QualType elementType(QualType Class) const override {
    QualType First = templateArgument(Class, 0);
    return walksNodes(Class) ? First : Models.elementType(First);
  }

private:
  /// These are libstdc++'s, for deques, lists, maps and sets.
  bool walksNodes(QualType Iterator) const override {
    return llvm::is_contained({"_Deque_iterator", "_List_const_iterator",
                               "_List_iterator", "_Node_const_iterator",
                               "_Node_iterator", "_Rb_tree_const_iterator",
                               "_Rb_tree_iterator"},
                              nameOf(Iterator));
  }
};

} // namespace

std::unique_ptr<LibraryModel>
createIteratorsModel(const ModelRegistry &Models) {
  return std::make_unique<IteratorsModel>(Models);
}

} // namespace xfer::lower
