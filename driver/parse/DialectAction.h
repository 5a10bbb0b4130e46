// Steers Clang through code that nvcc and GCC accept, so that the AST is whole.

#ifndef XFER_DRIVER_PARSE_DIALECTACTION_H
#define XFER_DRIVER_PARSE_DIALECTACTION_H

#include "driver/command/Command.h"
#include "clang/Frontend/FrontendAction.h"

namespace xfer::driver {

/// Runs another action, whose consumer gets the mended AST.
class DialectAction : public clang::WrapperFrontendAction {
public:
  DialectAction(clang::FrontendAction &Inner, const Command &Job,
                bool DeviceBodies = false);
  ~DialectAction() override;

  /// Whether the project's code has asked which compiler reads it.
  bool readCompilerMacros() const { return ReadCompilerMacros; }

private:
  std::unique_ptr<clang::ASTConsumer>
  CreateASTConsumer(clang::CompilerInstance &Compiler,
                    llvm::StringRef File) override;

  const Command &Job;
  bool DeviceBodies;
  bool ReadCompilerMacros = false;
};

} // namespace xfer::driver

#endif
