// Allocating through a std::pmr::polymorphic_allocator, for the containers that
// have one.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_MODELS_MEMORYRESOURCES_H
#define XFER_CHECKS_ANALYSIS_LOWER_MODELS_MEMORYRESOURCES_H

#include "checks/analysis/lower/LoweringPart.h"

namespace xfer::lower {

bool isPolymorphicAllocator(clang::QualType Class);
/// Runs `allocate(count)` or `deallocate(pointer, count)` on \p Allocator.
Operand callPolymorphicAllocator(FunctionLowering &F, Located Allocator,
                                 llvm::StringRef Method,
                                 llvm::ArrayRef<Located> Values);

} // namespace xfer::lower

#endif
