// Reads a `compile_commands.json`.

#ifndef XFER_DRIVER_COMMAND_DATABASE_H
#define XFER_DRIVER_COMMAND_DATABASE_H

#include "driver/io/Files.h"
#include <map>
#include <vector>

namespace xfer::driver {

class Database {
public:
  struct Entry {
    std::string Directory, File;
    /// Without a launcher such as ccache.
    std::string Compiler;
    std::vector<std::string> Arguments;

    bool isNvcc() const;
  };

  static llvm::Expected<Database> load(FileSystem &FS, llvm::StringRef Path);

  /// One for each C, C++ or CUDA file, by its real path.
  const std::map<std::string, Entry, std::less<>> &entries() const {
    return Entries;
  }

  /// The entry of \p File, or else the nearest entry of the same language. Null
  /// if there are none.
  const Entry *closestTo(llvm::StringRef File) const;

private:
  std::map<std::string, Entry, std::less<>> Entries;
};

} // namespace xfer::driver

#endif
