// What the functions that print and parse do with their arguments, and the
// numbers that stand for the contents of strings.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_MODELS_TEXT_H
#define XFER_CHECKS_ANALYSIS_LOWER_MODELS_TEXT_H

#include "checks/analysis/lower/ModelRegistry.h"

namespace xfer::lower {

/// Evaluates \p Given, and returns the first. \p Uses has a letter for each of
/// the first few: `r` if what it points to is read, `w` if that is written, and
/// `-` for neither.
Operand accessText(FunctionLowering &F, Arguments Given, llvm::StringRef Uses);

/// Whether \p Type is a `std::string` with the stock allocator. Its third word
/// is a digest, and two strings with one digest hold the same text.
bool hasDigest(const ModelRegistry &Models, clang::QualType Type);
inline Operand digestWord(Builder &B, Operand String) {
  return B.word(String, 2);
}
Operand digestOf(llvm::StringRef Text);

} // namespace xfer::lower

#endif
