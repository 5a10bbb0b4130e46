// The base of the models of containers that hold their elements in a row.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_MODELS_SEQUENCEMODEL_H
#define XFER_CHECKS_ANALYSIS_LOWER_MODELS_SEQUENCEMODEL_H

#include "checks/analysis/lower/LibraryModel.h"

namespace xfer::lower {

/// An object's words are its data pointer, its length and its capacity. An
/// allocator that has members follows them. Text.h tells of a string's third
/// word.
class SequenceModel : public llvm::RTTIExtends<SequenceModel, LibraryModel> {
public:
  static char ID;
  using RTTIExtends::RTTIExtends;

  /// How one container class differs from the others.
  struct Shape {
    clang::QualType AllocatorType;
    /// The elements are on the device, whatever the allocator is.
    bool OnDevice = false;
    /// Its own code is parsed, so the methods of a user's allocator exist and
    /// can be called.
    bool CallsAllocator = false;
    /// Its destructor emits a release even with `std::allocator`. That matters
    /// only for a buffer that may be registered or in flight, so strings and
    /// lists do without.
    bool ReleasesStock = true;
    /// Threads use it as a work queue, so another may change its length.
    bool IsQueue = false;
  };
  virtual Shape shapeOf(clang::QualType Class) const = 0;

  Modelled callOnObject(FunctionLowering &F,
                        const CallSite &Site) const override;
  void create(FunctionLowering &F, Located Object) const override;
  bool copy(FunctionLowering &F, Located To, Operand From) const override;
  void move(FunctionLowering &F, Located To, Operand From) const override;
  void destroy(FunctionLowering &F, Located Object) const override;
  bool needsDestruction(FunctionLowering &F,
                        clang::QualType Class) const override;
};

} // namespace xfer::lower

#endif
