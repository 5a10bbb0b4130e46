// Reads and writes whole files.

#include "runtime-verify/io/Files.h"
#include "runtime-verify/io/Error.h"
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <unistd.h>

using namespace xfer;

namespace fs = std::filesystem;

[[noreturn]] static void fail(const char *Verb, const std::string &Path,
                              int Code = errno) {
  throw Error(std::string("cannot ") + Verb + " '" + Path +
              "': " + std::strerror(Code));
}

std::string xfer::readFile(const std::string &Path) {
  std::FILE *File = Path == "-" ? stdin : std::fopen(Path.c_str(), "rb");
  if (!File)
    fail("read", Path);
  std::string Contents;
  char Chunk[1 << 16];
  while (!std::feof(File) && !std::ferror(File))
    Contents.append(Chunk, std::fread(Chunk, 1, sizeof(Chunk), File));
  int Code = std::ferror(File) ? errno : 0;
  if (File != stdin)
    std::fclose(File);
  if (Code)
    fail("read", Path, Code);
  return Contents;
}

std::optional<std::string> xfer::tryReadFile(const std::string &Path) {
  std::error_code Code;
  if (!fs::is_regular_file(Path, Code) || access(Path.c_str(), R_OK) != 0)
    return std::nullopt;
  return readFile(Path);
}

static bool writeInPlace(const std::string &Path, std::string_view Contents) {
  std::FILE *File = std::fopen(Path.c_str(), "wb");
  if (!File)
    return false;
  size_t Written = std::fwrite(Contents.data(), 1, Contents.size(), File);
  return std::fclose(File) == 0 && Written == Contents.size();
}

/// A pipe or a device, which must be written to and not replaced.
static bool isStream(const std::string &Path) {
  std::error_code Code;
  return fs::is_other(Path, Code);
}

void xfer::writeFile(const std::string &Path, std::string_view Contents) {
  if (isStream(Path)) {
    if (!writeInPlace(Path, Contents))
      fail("write", Path);
    return;
  }
  std::string Target = fs::weakly_canonical(Path);
  std::string Draft = Target + "." + std::to_string(getpid()) + ".tmp";
  if (writeInPlace(Draft, Contents) &&
      std::rename(Draft.c_str(), Target.c_str()) == 0)
    return;
  int Code = errno;
  std::remove(Draft.c_str());
  fail("write", Path, Code);
}

void xfer::checkWritable(const std::string &Path) {
  if (fs::is_directory(Path))
    fail("write", Path, EISDIR);
  fs::path Directory = fs::absolute(Path).parent_path();
  if (!isStream(Path) && access(Directory.c_str(), W_OK) != 0)
    fail("write", Path);
}

bool xfer::isSameFile(const std::string &First, const std::string &Second) {
  std::error_code Missing;
  return fs::equivalent(First, Second, Missing);
}

void xfer::createDirectories(const std::string &Path) {
  std::error_code Code;
  fs::create_directories(Path, Code);
  if (Code)
    fail("create", Path, Code.value());
}

TemporaryDirectory::TemporaryDirectory(const std::string &Parent) {
  fs::path Base = Parent.empty() ? fs::temp_directory_path() : fs::path(Parent);
  Path = fs::absolute(Base / "runtime-verify-XXXXXX");
  if (!mkdtemp(Path.data()))
    fail("create a directory in", Base);
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code Ignored;
  fs::remove_all(Path, Ignored);
}
