// Questions about Clang's types: their layout, and how the IR represents them.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_TYPES_H
#define XFER_CHECKS_ANALYSIS_LOWER_TYPES_H

#include "checks/analysis/ir/Module.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"

namespace xfer::lower {

/// An object in memory.
struct Located {
  ir::Operand Address;
  clang::QualType Type;
};

/// Whether \p Record is complete and valid. It may be null.
bool hasLayout(const clang::RecordDecl *Record);
/// In bytes, and 0 for a type that has no layout.
uint64_t sizeOf(const clang::ASTContext &Context, clang::QualType Type);
int64_t baseOffset(const clang::ASTContext &Context,
                   const clang::CXXRecordDecl &Class,
                   const clang::CXXRecordDecl &Base);
int64_t toInt64(const llvm::APSInt &Number);

/// Whether it is a pointer, a reference or a `CUdeviceptr`.
bool isAddress(clang::QualType Type);
/// Whether it is lowered as memory, not as one value.
inline bool isAggregate(clang::QualType Type) {
  return Type->isRecordType() || Type->isArrayType();
}
/// Whether the IR tracks values of this type. It does not track floats.
inline bool isTracked(clang::QualType Type) {
  return Type->isIntegralOrEnumerationType() || isAddress(Type) ||
         Type->isMemberPointerType();
}

/// Whether memory of this type may hold pointers or fields, and not only an
/// array of numbers.
inline bool mayHoldPointers(clang::QualType Type) {
  return !Type->getBaseElementTypeUnsafe()->isArithmeticType() ||
         isAddress(Type);
}

/// Whether it is a class that holds nothing but numbers.
bool holdsOnlyNumbers(clang::QualType Type);

/// Whether it is `cudaStream_t` or `CUstream`.
bool isStream(clang::QualType Type);
bool isMemoryPool(clang::QualType Type);
std::optional<unsigned> streamParameter(const clang::FunctionDecl &Function);

/// The type that is template argument \p Index of \p Type, or a null type.
clang::QualType templateArgument(clang::QualType Type, unsigned Index);
/// All the template arguments that are types, with packs expanded.
llvm::SmallVector<clang::QualType> typeArguments(clang::QualType Type);

} // namespace xfer::lower

#endif
