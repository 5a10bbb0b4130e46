// All that the parser must be told about one source file.

#ifndef XFER_DRIVER_COMMAND_COMMAND_H
#define XFER_DRIVER_COMMAND_COMMAND_H

#include "driver/command/Flags.h"
#include "driver/command/Toolkit.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Path.h"

namespace xfer::driver {

/// The choices in reading a source that no flag settles.
struct Dialect {
  /// The project's code is read as Clang's, not as that of nvcc and GCC.
  bool AsClang = false;
  /// The body of a template is read only where it is instantiated.
  bool DelaysTemplates = false;
};

struct Command {
  /// Absolute, but as the build names it: includes are found beside a link.
  std::string File;
  Language Lang = Language::Cuda;
  /// `Lang` was guessed from the file's name, and its build may pass `-x cu`.
  bool MayBeCuda = false;
  /// The build runs nvcc on it, even if nvcc only forwards it to the host
  /// compiler.
  bool ByNvcc = false;
  Dialect Reading;
  Flags Options;
  Toolkit Cuda;
};

/// None for anything but a source file.
inline std::optional<Language> languageOf(llvm::StringRef Path) {
  return llvm::StringSwitch<std::optional<Language>>(
             llvm::sys::path::extension(Path))
      .Case(".cu", Language::Cuda)
      .Case(".c", Language::C)
      .Cases({".cc", ".cpp", ".cxx", ".c++", ".C"}, Language::Cxx)
      .Default(std::nullopt);
}

inline bool isHeader(llvm::StringRef Path) {
  return llvm::is_contained({".cuh", ".h", ".hh", ".hpp", ".hxx", ".h++",
                             ".inc", ".inl", ".ipp", ".tcc", ".tpp"},
                            llvm::sys::path::extension(Path));
}

} // namespace xfer::driver

#endif
