// The IR and the errors of one source file, and facts files that hold them.

#ifndef XFER_DRIVER_SESSION_UNIT_H
#define XFER_DRIVER_SESSION_UNIT_H

#include "checks/analysis/ir/Module.h"
#include "driver/parse/Actions.h"

namespace xfer::driver {

struct Unit {
  /// Its real path.
  std::string File;
  /// With errors, it holds what could be parsed.
  std::optional<EncodedModule> IR;
  std::vector<ParseError> Errors;
  /// The real paths of the project's headers that it includes.
  std::vector<std::string> Headers;
  std::vector<WrapperMatch> Wrappers;
  /// Why there is no IR.
  std::string Failure;
};

/// Fails if \p Parsed has no IR.
llvm::Expected<Unit> readUnit(const Lowered &Parsed);

/// The IR of those of \p Units that have any.
std::vector<const EncodedModule *> modulesOf(llvm::ArrayRef<Unit> Units);

/// The contents of a facts file for the \p Result of a parse in \p Directory.
std::string toFactsFile(Lowered Result, llvm::StringRef Directory);

/// Facts may come from another machine, so sources that are not where they were
/// are looked for in the same place relative to \p Directory.
llvm::Expected<Unit> readFactsFile(FileSystem &FS, llvm::StringRef Path,
                                   llvm::StringRef Directory);

/// A rule in the syntax that Make and Ninja read.
std::string toDepfile(llvm::StringRef Target,
                      llvm::ArrayRef<std::string> Prerequisites);

} // namespace xfer::driver

#endif
