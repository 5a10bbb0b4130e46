// What expressions of device code come to in the first thread of a grid, whose
// indices are all zero. That thread tells whether a kernel begins at the start
// of a buffer.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_FIRSTTHREAD_H
#define XFER_CHECKS_ANALYSIS_LOWER_FIRSTTHREAD_H

#include "clang/AST/Expr.h"
#include "llvm/ADT/DenseMap.h"

namespace xfer::lower {

class FirstThread {
public:
  enum class Truth {
    Holds,
    Fails,
    /// It depends on the data, or on the thread in a way that is not followed.
    Varies,
    /// It is the same for all threads, as a flag among the arguments is.
    Uniform,
  };

  /// Notes a variable's new value, in the order of the source. Null is any.
  void assign(const clang::ValueDecl &Variable, const clang::Expr *Value);
  bool isZero(const clang::Expr *E) const;
  /// A bound that an index is held against is taken to be positive.
  Truth test(const clang::Expr *Condition) const;

private:
  struct Known {
    bool IsZero, IsUniform;
  };

  bool isUniform(const clang::Stmt *S) const;

  llvm::DenseMap<const clang::ValueDecl *, Known> Variables;
};

} // namespace xfer::lower

#endif // XFER_CHECKS_ANALYSIS_LOWER_FIRSTTHREAD_H
