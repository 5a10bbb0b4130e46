// Reads text files that need not be UTF-8, and resolves and shortens paths.

#ifndef XFER_DRIVER_IO_FILES_H
#define XFER_DRIVER_IO_FILES_H

#include "llvm/ADT/IntrusiveRefCntPtr.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <optional>
#include <string>

namespace llvm::vfs {
class FileSystem;
} // namespace llvm::vfs

namespace xfer::driver {

using FileSystem = llvm::vfs::FileSystem;
using FileSystemRef = llvm::IntrusiveRefCntPtr<FileSystem>;

constexpr uint64_t MaxSourceBytes = 64 << 20;
constexpr llvm::StringLiteral ByteOrderMark = "\xEF\xBB\xBF";

/// The bytes of a regular file. UTF-16 and a file over \p Limit are refused,
/// with a message that does not name the file.
llvm::Expected<std::string> readText(FileSystem &FS, llvm::StringRef Path,
                                     uint64_t Limit = MaxSourceBytes);

/// The same, but empty where that fails.
inline std::string textOrEmpty(FileSystem &FS, llvm::StringRef Path) {
  return llvm::expectedToOptional(readText(FS, Path)).value_or("");
}

/// Prepares \p Text for a parser that insists on UTF-8: drops a byte-order
/// mark, and puts a private-use character in place of each stray byte.
std::string toStrictUtf8(llvm::StringRef Text);

/// Brings back the bytes that `toStrictUtf8` replaced.
std::string fromStrictUtf8(llvm::StringRef Text);

/// \p Path as seen from \p Directory. Links and `..` stay as they are.
std::string absolutePath(llvm::StringRef Directory, llvm::StringRef Path);

/// The canonical path, which findings use; \p Path itself if that fails.
std::string realPath(FileSystem &FS, llvm::StringRef Path);

bool isFile(FileSystem &FS, const llvm::Twine &Path);
bool isDirectory(FileSystem &FS, const llvm::Twine &Path);

/// What is left of \p Path below \p Directory, if it lies there.
std::optional<llvm::StringRef> pathBelow(llvm::StringRef Directory,
                                         llvm::StringRef Path);

/// \p Path, relative if it lies below \p Directory.
inline llvm::StringRef shortPath(llvm::StringRef Directory,
                                 llvm::StringRef Path) {
  return pathBelow(Directory, Path).value_or(Path);
}

/// The first of \p Names in \p Directory, or in the nearest one above it.
std::optional<std::string> findAbove(FileSystem &FS, llvm::StringRef Directory,
                                     llvm::ArrayRef<llvm::StringRef> Names);

} // namespace xfer::driver

#endif
