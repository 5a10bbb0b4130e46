// Runs Clang on the host side of one source file.

#ifndef XFER_DRIVER_PARSE_PARSER_H
#define XFER_DRIVER_PARSE_PARSER_H

#include "checks/Finding.h"
#include "driver/command/Command.h"

namespace clang {
class FrontendAction;
} // namespace clang

namespace xfer::driver {

/// Where the files that are built into the program seem to lie.
constexpr llvm::StringLiteral EmbeddedDirectory = "/<xfer-tidy>/";

/// An error in host code. `Where` is not valid for one in the flags.
struct ParseError {
  Place Where;
  std::string Message;
  std::vector<Note> Notes;

  bool isMissingHeader() const {
    return llvm::StringRef(Message).ends_with("' file not found");
  }
};

struct ParseOutcome {
  /// Those that nvcc would raise as well.
  std::vector<ParseError> Errors;
  /// The dialect to try next, if the errors may come from that of the command.
  std::optional<Dialect> Alternative;
};

struct ParseOptions {
  /// The image of a precompiled header of system headers, if any.
  llvm::StringRef Precompiled;
  /// Stands in for the contents of the command's file.
  std::optional<llvm::StringRef> Text;
  /// Saves the time to free the AST, in a process that is about to end.
  bool LeakAST = false;
  /// Also parses those of the user's device functions that take a pointer. They
  /// still count as skipped, so that they instantiate nothing.
  bool DeviceBodies = false;
};

/// Runs \p Action on the file of \p Job. The bodies of device functions are
/// skipped, and the action's consumer decides on the others: to keep any, it
/// must override `shouldSkipFunctionBody`. Offsets in the AST are those of the
/// files in
/// \p FS, but launches may be spelled differently.
ParseOutcome parse(const Command &Job, FileSystemRef FS,
                   clang::FrontendAction &Action,
                   const ParseOptions &Opts = {});

/// What Clang is told, without the name of the file.
std::vector<std::string> clangArguments(const Command &Job);

/// Names all that decides the meaning of `clangArguments`: this build of Clang,
/// and the environment that it reads.
std::string clangIdentity();

/// Bytes that differ whenever two commands may parse differently.
std::string identityOf(const Command &Job);

} // namespace xfer::driver

#endif
