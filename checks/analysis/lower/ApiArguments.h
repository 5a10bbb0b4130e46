// The arguments of a call, bound to the roles that its row of the API table
// gives them.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_APIARGUMENTS_H
#define XFER_CHECKS_ANALYSIS_LOWER_APIARGUMENTS_H

#include "checks/analysis/ir/ApiTable.h"
#include "checks/analysis/lower/LoweringPart.h"

namespace xfer::lower {

class ApiArguments {
public:
  /// Evaluates the arguments.
  ApiArguments(FunctionLowering &F, const ir::Api &Row, const CallSite &Site);

  /// The values of all the arguments, in order.
  llvm::ArrayRef<Operand> given() const { return Given; }
  llvm::SmallVector<Operand, 2> all(ir::Role Wanted) const;
  Operand get(ir::Role Wanted, Operand Otherwise = {}) const;

  /// The product of the sizes, and the first of them. Both are unknown where
  /// they count the elements of an array.
  Operand size();
  Operand width() { return inBytes(get(ir::Role::Size, Operand::unknown())); }
  /// Whether the size is a constant that is written with no `sizeof`.
  bool hasBareSize() const;
  /// What an argument points to before any cast, or `void`.
  clang::QualType pointeeOf(ir::Role Wanted) const;
  /// The size of what `Role::Out` receives.
  int64_t outSize() const { return OutSize; }

private:
  void bind(const ir::Binding &Entry);
  void bindByType(ir::Role Is, bool (*Fits)(clang::QualType));
  Operand follow(Located Object, llvm::StringRef Path);
  Operand inBytes(Operand Count);

  FunctionLowering &F;
  Builder &B;
  const ir::Api &Row;
  const CallSite &Site;
  llvm::SmallVector<Operand> Given;
  llvm::SmallVector<std::pair<ir::Role, Operand>> Bound;
  int64_t OutSize = Builder::WordSize;
};

} // namespace xfer::lower

#endif
