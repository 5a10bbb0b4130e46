// Writes files so that a failure, or a kill, leaves what was there.

#ifndef XFER_DRIVER_IO_WRITING_H
#define XFER_DRIVER_IO_WRITING_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace xfer::driver {

using Contents = llvm::function_ref<void(llvm::raw_ostream &)>;

/// The new contents of a file, which lie beside it until they are committed.
/// Errors give the cause, and do not name the file.
class Draft {
public:
  /// The file is to keep its mode, its owner and the symbolic links to it. A
  /// pipe, a device or `-` cannot be replaced, and is written at once.
  static llvm::Expected<Draft> write(llvm::StringRef Path, Contents Print);

  Draft(Draft &&Other) noexcept
      : Target(std::move(Other.Target)),
        Temporary(std::exchange(Other.Temporary, {})) {}
  ~Draft();

  llvm::Error commit();

private:
  Draft() = default;

  std::string Target;
  /// Empty if there is nothing to commit.
  std::string Temporary;
};

/// Writes a draft and commits it.
llvm::Error writeFile(llvm::StringRef Path, Contents Print);

/// Adds all of \p Text to the end of a file, or nothing.
llvm::Error appendToFile(llvm::StringRef Path, llvm::StringRef Text);

/// Makes a write beyond `RLIMIT_FSIZE` fail, where it would kill the process.
void surviveFileSizeLimit();

} // namespace xfer::driver

#endif
