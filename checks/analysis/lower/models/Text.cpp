// An access is cheaper for the analysis than a call, and is sure to happen.

#include "checks/analysis/lower/models/Text.h"
#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace xfer::lower {

Operand accessText(FunctionLowering &F, Arguments Given, StringRef Uses) {
  SmallVector<Operand> Values;
  for (auto [Index, E] : llvm::enumerate(Given)) {
    // A library's own variable, such as `stderr`, need not be loaded.
    const auto *Ref = dyn_cast<DeclRefExpr>(E->IgnoreParenImpCasts());
    bool IsUsed = Index < Uses.size() && Uses[Index] != '-';
    Values.push_back(!IsUsed && Ref && F.Models.isLibrary(*Ref->getDecl())
                         ? Operand::unknown()
                         : F.Exprs.evaluate(E));
  }
  for (auto [E, Address, Use] : llvm::zip(Given, Values, Uses)) {
    QualType Type = E->getType(), Whole = E->IgnoreParenImpCasts()->getType();
    if (Use == '-' || Address.Is == Operand::Kind::Unknown ||
        !(Type->isPointerType() || Type->isArrayType()))
      continue;
    QualType Element(Type->getPointeeOrArrayElementType(), 0);
    if (Use == 'w' && Element->isScalarType() && !Element->isAnyCharacterType())
      F.Memory.store({Address, Element}, F.Exprs.unknown(Element));
    else
      F.B.emit(Op::Access,
               {Address, Whole->isConstantArrayType() ? F.Memory.size(Whole)
                                                      : Operand::unknown()},
               Use == 'w' ? ir::Writes : ir::Reads);
  }
  return Values.front();
}

bool hasDigest(const ModelRegistry &Models, QualType Type) {
  return className(Type) == "std::basic_string" &&
         Models.memoryOf(templateArgument(Type, 2)) == Allocator::Container;
}

// A map uses a digest as an index, so it must stay far below the offsets at
// which the analysis keeps the objects of different iterations.
Operand digestOf(StringRef Text) {
  constexpr uint64_t Digests = 1 << 24;
  return constant(Text.empty() ? 0 : llvm::xxh3_64bits(Text) % Digests);
}

} // namespace xfer::lower
