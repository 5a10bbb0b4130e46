// What expressions of device code come to in the first thread of a grid, whose
// indices are all zero. That thread tells where in a buffer a kernel begins.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_FIRSTTHREAD_H
#define XFER_CHECKS_ANALYSIS_LOWER_FIRSTTHREAD_H

#include "checks/analysis/ir/Polynomial.h"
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

  explicit FirstThread(const clang::FunctionDecl &Function);

  /// Notes a variable's new value, in the order of the source. Null is any.
  void assign(const clang::ValueDecl &Variable, const clang::Expr *Value);
  using Number = std::optional<ir::Polynomial>;
  Number valueOf(const clang::Expr *E) const;
  bool isZero(const clang::Expr *E) const {
    return valueOf(E) == ir::Polynomial();
  }
  /// `Base + Index * Scale`.
  static Number moved(const Number &Base, const Number &Index, int64_t Scale);
  /// The parameter that \p Condition is, as in `if (WithNorm)`.
  std::optional<uint32_t> switchOf(const clang::Expr *Condition) const;
  /// A bound that an index is held against is taken to leave room for it.
  Truth test(const clang::Expr *Condition) const;

private:
  struct Known {
    Number Value;
    bool IsUniform = true;
  };

  bool isUniform(const clang::Stmt *S) const;

  llvm::DenseMap<const clang::ValueDecl *, Known> Variables;
};

} // namespace xfer::lower

#endif // XFER_CHECKS_ANALYSIS_LOWER_FIRSTTHREAD_H
