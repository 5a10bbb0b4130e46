// The defaults of a library model.

#include "checks/analysis/lower/LibraryModel.h"
#include "checks/analysis/lower/FunctionLowering.h"

using namespace clang;

namespace xfer::lower {

char LibraryModel::ID;

QualType LibraryModel::elementType(QualType Class) const {
  return templateArgument(Class, 0);
}

void LibraryModel::create(FunctionLowering &F, Located Object) const {
  F.Memory.zero(Object);
}

void LibraryModel::move(FunctionLowering &F, Located To, Operand From) const {
  moveWords(F, To, From, /*Cleared=*/MostWords);
}

void LibraryModel::swap(FunctionLowering &F, Located First,
                        Operand Second) const {
  Located Kept{F.Memory.temporary(First.Type), First.Type};
  move(F, Kept, First.Address);
  move(F, First, Second);
  move(F, {Second, First.Type}, Kept.Address);
}

void LibraryModel::moveWords(FunctionLowering &F, Located To, Operand From,
                             uint64_t Cleared) {
  Builder &B = F.B;
  uint64_t Words =
      std::min(sizeOf(F.Context, To.Type) / Builder::WordSize, MostWords);
  for (uint64_t Word = 0; Word < Words; ++Word) {
    uint16_t Flags = Word == 0 ? ir::Pointer : 0;
    Operand Source = B.word(From, Word);
    B.store(B.word(To.Address, Word), B.load(Source, Flags), Flags);
    if (Word < Cleared)
      B.store(Source, constant(0), Flags);
  }
}

} // namespace xfer::lower
