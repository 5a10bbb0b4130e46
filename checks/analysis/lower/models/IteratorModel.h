// The base of the models of iterators and of classes that act as pointers.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_MODELS_ITERATORMODEL_H
#define XFER_CHECKS_ANALYSIS_LOWER_MODELS_ITERATORMODEL_H

#include "checks/analysis/lower/LibraryModel.h"

namespace xfer::lower {

/// An object is one word: the address of the element.
class IteratorModel : public llvm::RTTIExtends<IteratorModel, LibraryModel> {
public:
  static char ID;
  using RTTIExtends::RTTIExtends;

  Modelled callOnObject(FunctionLowering &F,
                        const CallSite &Site) const override;
  void move(FunctionLowering &F, Located To, Operand From) const override;

protected:
  /// Whether the container is not really an array, as a list is not.
  virtual bool walksNodes(clang::QualType /*Iterator*/) const { return false; }
};

} // namespace xfer::lower

#endif
