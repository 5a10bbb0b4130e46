// Reads whole files, and writes them so that a failure loses nothing.

#ifndef XFER_VERIFY_IO_FILES_H
#define XFER_VERIFY_IO_FILES_H

#include <optional>
#include <string>
#include <string_view>
#include <sys/types.h>

namespace xfer {

/// "-" is standard input.
std::string readFile(const std::string &Path);
/// Reads only regular files, so it never blocks.
std::optional<std::string> tryReadFile(const std::string &Path);

/// Replaces the file whole or not at all. It keeps its mode, its owner and the
/// symbolic links to it.
void writeFile(const std::string &Path, std::string_view Contents,
               mode_t NewMode = 0666);
/// Makes a write beyond `RLIMIT_FSIZE` fail, where it would kill the process.
void surviveFileSizeLimit();
/// Throws now if `writeFile` is bound to fail after a long measurement.
void checkWritable(const std::string &Path);
bool isSameFile(const std::string &First, const std::string &Second);
void createDirectories(const std::string &Path);

class TemporaryDirectory {
public:
  /// Without a parent, it is made in the system's place for such things.
  explicit TemporaryDirectory(const std::string &Parent = "");
  TemporaryDirectory(const TemporaryDirectory &) = delete;
  TemporaryDirectory &operator=(const TemporaryDirectory &) = delete;
  ~TemporaryDirectory();

  const std::string &path() const { return Path; }

private:
  std::string Path;
};

} // namespace xfer

#endif
