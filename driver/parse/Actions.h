// The two things that a parse makes: a module of IR, or a precompiled header.

#ifndef XFER_DRIVER_PARSE_ACTIONS_H
#define XFER_DRIVER_PARSE_ACTIONS_H

#include "checks/analysis/lower/Wrapper.h"
#include "driver/parse/EncodedModule.h"
#include "driver/parse/Includes.h"
#include "driver/parse/Parser.h"
#include "driver/parse/WrapperMatch.h"

namespace xfer::driver {

struct Lowered {
  /// None if Clang could not start, or if lowering made IR that is not valid.
  std::optional<EncodedModule> IR;
  /// What is wrong with that IR.
  std::string Fault;
  std::vector<ParseError> Errors;
  /// The dialect in which the errors may go away.
  std::optional<Dialect> Alternative;
  Includes Included;
  std::vector<WrapperMatch> Wrappers;
};

Lowered lowerFile(const Command &Job, llvm::ArrayRef<lower::Wrapper> Wrappers,
                  FileSystemRef FS, const ParseOptions &Opts);

struct PrecompiledImage {
  /// Empty if the headers do not parse.
  std::string Bytes;
  /// All that the headers mention: no other macro can change their meaning.
  std::vector<std::string> Identifiers;
  /// Where they were looked for.
  std::vector<std::string> SearchPath;
};

/// Precompiles the system \p Headers with the flags of \p Job.
PrecompiledImage precompile(Command Job, llvm::ArrayRef<std::string> Headers,
                            FileSystemRef FS);

} // namespace xfer::driver

#endif
