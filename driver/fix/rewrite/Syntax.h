// The user's code as a tree that can be walked upwards too, and searched by
// place and by declaration.

#ifndef XFER_DRIVER_FIX_REWRITE_SYNTAX_H
#define XFER_DRIVER_FIX_REWRITE_SYNTAX_H

#include "checks/analysis/ir/Place.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include <any>
#include <map>

namespace xfer::rewrite {

using Statements = llvm::SmallVector<const clang::Stmt *>;
using Predicate = llvm::function_ref<bool(const clang::Stmt &)>;

/// An OpenMP directive is replaced by the statement that it governs, so the
/// tree is the same with and without -fopenmp.
Statements childrenOf(const clang::Stmt &S);

/// Whether \p Test holds for \p Root or anything below it.
bool anyIn(const clang::Stmt &Root, Predicate Test);

template <typename T = clang::Stmt>
llvm::SmallVector<const T *> allIn(const clang::Stmt &Root) {
  llvm::SmallVector<const T *> Found;
  anyIn(Root, [&](const clang::Stmt &S) {
    if (const auto *Match = llvm::dyn_cast<T>(&S))
      Found.push_back(Match);
    return false;
  });
  return Found;
}

/// What \p S names, if it is a name or a member access.
const clang::ValueDecl *named(const clang::Stmt &S);
/// The variable or field in `V`, `V[I]` or `Object.V`.
const clang::ValueDecl *holderOf(const clang::Expr &E);
/// The `E` of `&E`, under any casts.
const clang::Expr *addressed(const clang::Expr &Pointer);
bool mentions(const clang::Stmt &S, const clang::ValueDecl &D);
/// Null if \p S is no loop.
const clang::Stmt *loopBody(const clang::Stmt &S);
bool isLocal(const clang::ValueDecl &D);

class Syntax {
public:
  /// With \p SkipPrecompiled, the precompiled header holds no user's code.
  Syntax(clang::ASTContext &Context, bool SkipPrecompiled);

  /// The calls, constructions, `new`s, `delete`s and loops written at \p Where:
  /// one for each template instance and each expansion of a macro's argument.
  Statements at(const Place &Where) const;
  /// Whether \p S is written at \p Where, be that in a macro's definition.
  bool isAt(const clang::Stmt &S, const Place &Where) const;
  /// Whether the text of \p S includes the start of \p Where.
  bool covers(const clang::Stmt &S, const Place &Where) const;
  const std::string &fileName(clang::FileID File) const;

  llvm::ArrayRef<const clang::CallExpr *> calls() const { return Calls; }
  llvm::ArrayRef<const clang::Expr *> uses(const clang::ValueDecl &D) const;
  /// Null for a parameter, and for what is not local.
  const clang::DeclStmt *declarationOf(const clang::VarDecl &Variable) const {
    return Declarations.lookup(&Variable);
  }
  /// The variable or field that \p E is the whole initialiser of.
  const clang::ValueDecl *initialisedBy(const clang::Stmt &E) const {
    return Initialised.lookup(&E);
  }
  /// Whether the identifier spelled at \p Where was parsed as a name.
  bool isName(clang::SourceLocation Where) const {
    return Names.contains(Where);
  }

  const clang::Stmt *parent(const clang::Stmt &S) const {
    return Parents.lookup(&S);
  }
  /// \p E with the parentheses and casts around it.
  const clang::Expr &withCasts(const clang::Expr &E) const;
  bool isWithin(const clang::Stmt &Inner, const clang::Stmt &Outer) const;
  /// The function or lambda that runs \p S, if any.
  const clang::FunctionDecl *functionOf(const clang::Stmt &S) const;
  /// The loop or `switch` that a `break` or `continue` refers to.
  const clang::Stmt *targetOf(const clang::Stmt &Jump) const;

  /// The statement around \p S, as the user sees it: a macro's use is one.
  const clang::Stmt &statementOf(const clang::Stmt &S) const;
  /// False for one of several statements that a macro expands to.
  bool isWholeStatement(const clang::Stmt &Statement) const {
    return !Partial.contains(&Statement);
  }
  /// The braces that the user wrote directly around \p Statement, if any.
  const clang::CompoundStmt *blockOf(const clang::Stmt &Statement) const;
  /// What precedes and what follows \p Statement in its block, empty statements
  /// aside.
  Statements before(const clang::Stmt &Statement) const;
  Statements after(const clang::Stmt &Statement) const;

  /// Whether each run of \p Statement, such as a macro's use, first runs \p
  /// Part.
  bool runsOnceIn(const clang::Stmt &Part, const clang::Stmt &Statement) const;
  /// Whether \p S stands where its value, if it has one, is dropped.
  bool isDiscarded(const clang::Stmt &S) const;
  /// Whether the use of a variable \p Use can only read it.
  bool isRead(const clang::Expr &Use) const;
  llvm::StringRef nullPointer() const {
    return Context.getLangOpts().CPlusPlus11 ? "nullptr" : "NULL";
  }
  bool isNull(const clang::Expr &E) const;
  std::optional<int64_t> constant(const clang::Expr &E) const;
  bool precedes(clang::SourceLocation First,
                clang::SourceLocation Second) const;
  /// Whether, at \p User, a macro or a nearer declaration takes the global \p
  /// Name.
  bool isHidden(llvm::StringRef Name, const clang::Stmt &User) const;
  /// The global declarations of \p Name that it would find at \p User.
  llvm::SmallVector<const clang::NamedDecl *>
  lookup(llvm::StringRef Name, const clang::Stmt &User) const;

  /// The result of `Compute(*this)`, or of `Compute(*this, File)`. It is worked
  /// out once, so that no fix pays for the size of the whole unit.
  template <auto Compute, typename... FileIfAny>
  const auto &once(FileIfAny... File) const {
    static char Identity;
    std::any &Known = Computed[{&Identity, clang::FileID(File...)}];
    if (!Known.has_value())
      Known = Compute(*this, File...);
    return std::any_cast<const decltype(Compute(*this, File...)) &>(Known);
  }

  clang::ASTContext &Context;
  const clang::SourceManager &Sources;

private:
  using ExprMap = llvm::DenseMap<const clang::Decl *,
                                 llvm::SmallVector<const clang::Expr *, 2>>;

  /// Whether \p E lies in a `sizeof`.
  bool isUnevaluated(const clang::Expr &E) const;
  void addDeclaration(const clang::Decl &D);
  void addFunction(const clang::FunctionDecl &Function);
  void addInitialValue(const clang::ValueDecl &D, const clang::Expr *Value);
  void addSubject(const clang::Stmt &S);
  void addTree(const clang::Stmt &S);
  bool spans(clang::SourceLocation First, clang::SourceLocation Last,
             const Place &Where) const;

  /// By each line that `isAt` may take for their first.
  llvm::DenseMap<unsigned, Statements> Subjects;
  llvm::SmallVector<const clang::CallExpr *> Calls;
  llvm::DenseMap<const clang::Stmt *, const clang::Stmt *> Parents;
  llvm::DenseMap<const clang::Stmt *, const clang::FunctionDecl *> Bodies;
  llvm::DenseMap<const clang::Stmt *, const clang::ValueDecl *> Initialised;
  llvm::DenseSet<clang::SourceLocation> Names;
  /// The statements that share the use of a macro with a sibling.
  llvm::DenseSet<const clang::Stmt *> Partial;
  ExprMap Uses;
  llvm::DenseMap<const clang::Decl *, const clang::DeclStmt *> Declarations;
  mutable std::map<std::pair<const char *, clang::FileID>, std::any> Computed;
};

} // namespace xfer::rewrite

#endif
