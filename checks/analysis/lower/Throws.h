// What a call may throw, as far as the source of this translation unit tells.
// CUDA's calls and allocations are assumed to succeed, so they throw nothing.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_THROWS_H
#define XFER_CHECKS_ANALYSIS_LOWER_THROWS_H

#include "checks/analysis/lower/ModelRegistry.h"
#include "llvm/ADT/SetVector.h"
#include <map>

namespace xfer::lower {

struct Exception {
  /// Canonical, or null if it is not known.
  clang::QualType Type;
  /// Its type is not known, but is none of the user's.
  bool OfLibrary = false;

  static Exception thrownBy(const clang::CXXThrowExpr &Throw);
  friend bool operator==(const Exception &, const Exception &) = default;
};

struct Throws {
  /// What the function and the callees that were searched throw themselves.
  llvm::SmallSetVector<unsigned, 2> Kinds;
  /// It may run the user's code that cannot be searched.
  bool Unseen = false;
};

class ThrowFinder {
public:
  explicit ThrowFinder(const ModelRegistry &Models) : Models(Models) {}

  /// Searches \p Levels levels of calls, of which \p Function is the first.
  const Throws &of(const clang::FunctionDecl &Function, unsigned Levels);

  /// A kind is the number of an exception in this translation unit.
  unsigned kindOf(Exception Thrown);
  Exception exceptionOf(unsigned Kind) const { return Known[Kind]; }

private:
  void search(const clang::Stmt *S, unsigned Levels, Throws &Found);

  const ModelRegistry &Models;
  std::vector<Exception> Known;
  std::map<std::pair<const clang::FunctionDecl *, unsigned>, Throws> Searched;
};

} // namespace xfer::lower

#endif
