// What the functions of one translation unit share: its tables of strings,
// spans and symbols, and the list of functions still to be lowered.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_MODULELOWERING_H
#define XFER_CHECKS_ANALYSIS_LOWER_MODULELOWERING_H

#include "checks/analysis/lower/Builder.h"
#include "checks/analysis/lower/Lower.h"
#include "checks/analysis/lower/ModelRegistry.h"
#include "checks/analysis/lower/OpenMP.h"
#include "checks/analysis/lower/Throws.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"

namespace xfer::lower {

class ModuleLowering {
public:
  ModuleLowering(clang::ASTContext &Context, const ModelRegistry &Models,
                 const Options &Opts);
  ~ModuleLowering();

  ir::Module run() &&;

  clang::ASTContext &Context;
  const ModelRegistry &Models;
  ThrowFinder Throwing{Models};

  /// The configured wrapper or the API row of \p Function, whose qualified name
  /// is \p Name.
  const ir::Api *findApi(const clang::FunctionDecl &Function,
                         llvm::StringRef Name) const;

  ir::StringId string(llvm::StringRef Text);
  /// Where the user wrote \p Range, or the use of the macro that holds it.
  ir::SpanId span(clang::SourceRange Range);
  /// The place of \p Call in the body of a user's macro, if it is all written
  /// there.
  ir::SpanId spanInMacro(const clang::CallExpr &Call);
  OpenMPPragmas pragmasBefore(clang::SourceLocation Where);

  /// The address of \p Function, whose body will be lowered if it is the
  /// user's or a followed one.
  Operand function(const clang::FunctionDecl &Function,
                   bool FromLibrary = false);
  /// The symbol of a kernel or a device function. The instances of a template
  /// share one.
  Operand deviceCode(const clang::FunctionDecl &Function);
  /// A copy of \p Function that ExceptionLowering::beginVariant describes.
  Operand throwingVariant(const clang::FunctionDecl &Function, unsigned Levels);
  /// A placeholder function for library code that has no model.
  Operand libraryCode(ir::Behavior May = ir::Behavior::None);
  Operand variable(const clang::VarDecl &Variable);
  /// A word of a library's own state, which all modules share.
  Operand libraryVariable(llvm::StringRef Name);
  /// The word that says whether a static local variable has been initialised.
  Operand guardOf(const clang::VarDecl &Variable);
  Operand classTable(const clang::CXXRecordDecl &Class);
  /// Names the class on which a virtual call is made.
  Operand staticClass(const clang::CXXRecordDecl &Class);
  /// The first method that \p Method overrides, or itself.
  static const clang::CXXMethodDecl &
  firstOverridden(const clang::CXXMethodDecl &Method);
  /// The qualified name of that method.
  static std::string overriddenName(const clang::CXXMethodDecl &Method);
  /// The key that a virtual method shares with all its overriders.
  ir::StringId methodName(const clang::CXXMethodDecl &Method);
  /// The key that a field has in every module.
  ir::StringId fieldName(const clang::FieldDecl &Field);
  /// Adds a function that the user did not write.
  Operand addThunk(Builder Body);
  /// Has \p Variable initialised before `main`.
  void initializeAtStart(const clang::VarDecl &Variable);

private:
  void collectAll(const clang::DeclContext &Scope);
  void collect(const clang::Decl &D);
  void defineConstant(const clang::VarDecl &Variable);
  Operand addSymbol(ir::Symbol Entry);
  ir::StringId linkName(const clang::NamedDecl &D);
  ir::StringId fileName(clang::FileID File);
  ir::SpanId fileSpan(clang::SourceLocation Begin, clang::SourceLocation End);

  const Options &Opts;
  const clang::SourceManager &Sources;
  std::unique_ptr<clang::MangleContext> Mangler;
  ir::Module Unit;
  llvm::StringMap<ir::Api> Wrappers;

  llvm::StringMap<ir::StringId> Strings;
  llvm::DenseMap<clang::FileID, ir::StringId> Files;
  llvm::DenseMap<std::pair<clang::SourceLocation, clang::SourceLocation>,
                 ir::SpanId>
      Spans;
  llvm::DenseMap<clang::FileID, OpenMPMap> Pragmas;
  llvm::DenseMap<const clang::Decl *, Operand> Symbols, StaticClasses, Guards,
      DeviceCode;
  llvm::DenseMap<std::pair<const clang::Decl *, unsigned>, Operand> Variants;
  llvm::DenseMap<const clang::FieldDecl *, ir::StringId> Fields;
  /// Numbered in the order of their first use.
  llvm::DenseMap<const clang::RecordDecl *, unsigned> Lambdas;
  llvm::DenseMap<ir::Behavior, Operand> LibraryCode;
  llvm::StringMap<Operand> LibraryVariables;

  struct Task {
    const clang::FunctionDecl *Definition;
    uint32_t Symbol;
    /// For a throwing variant.
    std::optional<unsigned> Levels;
  };
  std::vector<Task> Pending;
  llvm::SetVector<const clang::VarDecl *> Globals;
};

} // namespace xfer::lower

#endif
