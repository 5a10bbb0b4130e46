// Reads and writes whole files.

#include "runtime-verify/io/Files.h"
#include "runtime-verify/io/Error.h"
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <sys/stat.h>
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

/// The file that `Path` leads to, which need not exist. None for what must be
/// written to and not replaced: a pipe, a device, or an open descriptor such as
/// `/dev/stdout`.
static std::optional<fs::path> fileToReplace(const std::string &Path) {
  std::error_code Code;
  fs::file_status Status = fs::status(Path, Code);
  if (Code == std::errc::too_many_symbolic_link_levels)
    fail("write", Path, ELOOP);
  if (fs::is_directory(Status))
    fail("write", Path, EISDIR);
  if (fs::is_other(Status))
    return std::nullopt;
  fs::path At = fs::absolute(Path);
  for (; fs::is_symlink(At, Code); At = At.parent_path() / fs::read_symlink(At))
    if (fs::canonical(At.parent_path()).string().starts_with("/proc/"))
      return std::nullopt;
  // A rename would get around the protection.
  constexpr auto Writable =
      fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
  if (fs::exists(Status) &&
      ((Status.permissions() & Writable) == fs::perms::none ||
       access(Path.c_str(), W_OK) != 0))
    throw Error("cannot write '" + Path + "': it is read-only");
  return At;
}

/// Closes `File`, and returns the first error or 0.
static int writeAndClose(int File, std::string_view Contents) {
  int Code = 0;
  while (!Contents.empty() && Code == 0) {
    if (ssize_t Count = write(File, Contents.data(), Contents.size());
        Count >= 0)
      Contents.remove_prefix(Count);
    else if (errno != EINTR)
      Code = errno;
  }
  // A network or a quota may report a full disk no sooner than this.
  if (Code == 0 && fsync(File) != 0 && errno != EINVAL)
    Code = errno;
  return close(File) != 0 && Code == 0 ? errno : Code;
}

void xfer::writeFile(const std::string &Path, std::string_view Contents,
                     mode_t NewMode) {
  std::optional<fs::path> Target = fileToReplace(Path);
  if (!Target) {
    int File = open(Path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    if (int Code = File < 0 ? errno : writeAndClose(File, Contents))
      fail("write", Path, Code);
    return;
  }
  fs::path Draft;
  int File = -1;
  for (unsigned Try = 0; File < 0; ++Try) {
    Draft = Target->parent_path() /
            (".runtime-verify-" + std::to_string(Try) + ".tmp");
    File =
        open(Draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, NewMode);
    if (File < 0 && errno != EEXIST)
      fail("write", Path);
  }
  // Only root can give a file away, and some file systems have no modes.
  if (struct stat Old; stat(Path.c_str(), &Old) == 0) {
    std::ignore = fchown(File, Old.st_uid, Old.st_gid);
    fchmod(File, Old.st_mode);
  }
  int Code = writeAndClose(File, Contents);
  if (Code == 0 && std::rename(Draft.c_str(), Target->c_str()) != 0)
    Code = errno;
  if (Code != 0) {
    unlink(Draft.c_str());
    fail("write", Path, Code);
  }
}

void xfer::checkWritable(const std::string &Path) {
  if (std::optional<fs::path> Target = fileToReplace(Path);
      Target && access(Target->parent_path().c_str(), W_OK) != 0)
    fail("write", Path);
}

void xfer::surviveFileSizeLimit() {
  // Unlike SIG_IGN, a handler is not passed on to the traced program.
  std::signal(SIGXFSZ, [](int) {});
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
