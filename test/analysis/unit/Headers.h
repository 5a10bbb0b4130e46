// The declarations of one CUDA toolkit and of the system's headers, by the
// names that the API table uses.

#ifndef XFER_TEST_ANALYSIS_UNIT_HEADERS_H
#define XFER_TEST_ANALYSIS_UNIT_HEADERS_H

#include "clang/Frontend/ASTUnit.h"
#include "llvm/ADT/StringMap.h"

namespace xfer::test {

class Headers {
public:
  /// Parses the toolkit whose headers are in \p Directory.
  explicit Headers(llvm::StringRef Directory);

  /// Those of each toolkit that the tests can find.
  static const std::vector<Headers> &all();

  /// Every declaration of the function: its overloads, and its versions.
  llvm::ArrayRef<const clang::FunctionDecl *> find(llvm::StringRef Name) const;
  /// The names of all functions.
  auto names() const { return Functions.keys(); }
  /// `CUDA_VERSION`, as in 12040.
  int version() const { return Version; }
  bool hasErrors() const { return AST->getDiagnostics().hasErrorOccurred(); }

private:
  void index(const clang::Decl &D);

  std::unique_ptr<clang::ASTUnit> AST;
  llvm::StringMap<std::vector<const clang::FunctionDecl *>> Functions;
  int Version = 0;
};

} // namespace xfer::test

#endif
