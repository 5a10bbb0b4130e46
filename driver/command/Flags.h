// Reduces the flags of nvcc, GCC or Clang to those that affect parsing.

#ifndef XFER_DRIVER_COMMAND_FLAGS_H
#define XFER_DRIVER_COMMAND_FLAGS_H

#include "driver/io/Files.h"
#include "llvm/ADT/ArrayRef.h"
#include <map>
#include <set>
#include <vector>

namespace xfer::driver {

enum class Language { C, Cxx, Cuda };

/// Which compiler's syntax a list of flags has. nvcc's includes the host
/// compiler's, as with `--forward-unknown-to-host-compiler`.
enum class FlagSyntax { Nvcc, Host };

/// Directories are absolute.
struct Flags {
  std::optional<Language> Lang;
  /// Such as "c++17".
  std::string Standard;
  /// "-DNAME=VALUE" and "-UNAME", in order.
  std::vector<std::string> Macros;
  std::vector<std::string> QuoteDirs, IncludeDirs;
  std::vector<std::string> ForcedIncludes;
  /// For each header that the build would generate, as includes spell it, the
  /// file that it is made from.
  std::map<std::string, std::string> Templates;
  /// The macros that options such as `-rdc=true` define, after all of those.
  std::set<std::string> Implied;
  /// GPU architectures, as in `__CUDA_ARCH_LIST__`: the one of the last
  /// `-arch`, and those of options that add up.
  std::optional<unsigned> Architecture;
  std::set<unsigned> OtherArchitectures;
  /// The file name of the compiler for host code, if it is known.
  std::string HostCompiler;
  /// The toolkit that Clang was told to use.
  std::string CudaPath;
  /// The rest, as Clang spells it.
  std::vector<std::string> Other;
};

/// Adds \p Words, which were written to be run in \p Directory, to \p Result.
/// Only flags known to be harmless get through, so a compile database cannot
/// make the parser load a plugin or write a file.
llvm::Error translateFlags(llvm::ArrayRef<std::string> Words, FlagSyntax Syntax,
                           llvm::StringRef Directory, FileSystem &FS,
                           Flags &Result);

/// Splits \p Line as a POSIX shell would, but expands nothing.
std::vector<std::string> splitWords(llvm::StringRef Line);

/// Splits the value of `NVCC_APPEND_FLAGS` as nvcc does: double quotes keep
/// words together, and stay.
std::vector<std::string> splitNvccVariable(llvm::StringRef Value);

/// The NAME of "-DNAME(x)=VALUE" or "-UNAME".
llvm::StringRef macroName(llvm::StringRef Flag);

} // namespace xfer::driver

#endif
