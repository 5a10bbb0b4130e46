// Typed access to memory: addresses of members and elements, loads, stores and
// allocations. Nothing here runs a constructor or evaluates an expression.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_MEMORYLOWERING_H
#define XFER_CHECKS_ANALYSIS_LOWER_MEMORYLOWERING_H

#include "checks/analysis/lower/LoweringPart.h"

namespace xfer::lower {

class MemoryLowering : LoweringPart {
public:
  using LoweringPart::LoweringPart;

  /// The elements of a longer array are not tracked one by one.
  static constexpr uint64_t MostElements = 16;

  Operand size(QualType Type) const { return constant(sizeOf(Context, Type)); }
  /// The distance between two elements of an array.
  Operand stride(QualType Element) const;

  Operand field(Operand Base, const clang::FieldDecl &Field);
  Operand element(Operand Base, Operand Index, QualType Element);
  /// The direct bases of \p Object.
  llvm::SmallVector<Located, 2> bases(Located Object);

  Operand load(Located From);
  /// The same, but a function or an array gives its address.
  Operand decay(Located From);
  void store(Located To, Operand Value, uint16_t Flags = 0);
  void zero(Located Object);
  /// Copies a trivially copyable object.
  void copyBits(Located To, Operand From);

  /// A new slot for an object of this type.
  Operand temporary(QualType Type);
  /// Stores \p Value in a new slot.
  Located spill(Operand Value, QualType Type);
  /// \p Name is what a message calls the function that does it.
  Operand allocate(Allocator Memory, Operand Size, uint16_t Flags,
                   llvm::StringRef Name);
  void release(Allocator Memory, Operand Pointer, llvm::StringRef Name,
               uint16_t Flags = 0);
  /// Says that \p Pointer is \p Memory, where nothing better is known of it.
  Operand describe(Operand Pointer, Allocator Memory, llvm::StringRef Name);
  /// A copy that CUDA makes. \p Way is a Direction.
  void transfer(Operand To, Operand From, Operand Size, Operand Way,
                Operand Stream, bool IsAsync, llvm::StringRef Name);

private:
  bool holdsAddress(QualType Type) const;
  Operand dataSize(QualType Type) const;
  const clang::FieldDecl *bitFieldAt(Operand Address) const;
  Operand width(Located Scalar) const;
  Operand truncate(Operand Value, const clang::FieldDecl &Field);

  /// The temps that are the addresses of bit-fields.
  llvm::DenseMap<int64_t, const clang::FieldDecl *> BitFields;
};

} // namespace xfer::lower

#endif
