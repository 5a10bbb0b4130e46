// Writes files so that a failure, or a kill, leaves what was there.

#include "driver/io/Writing.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <csignal>
#include <filesystem>
#include <unistd.h>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace xfer::driver {

/// Linux's own limit.
constexpr unsigned MaxLinks = 40;

/// The file that \p Path leads to, which need not exist. None if it leads to an
/// open descriptor, as `/dev/stdout` does.
static Expected<std::optional<std::string>> followLinks(StringRef Path) {
  std::filesystem::path At = Path.str();
  for (unsigned Links = 0; Links <= MaxLinks; ++Links) {
    std::error_code NoLink, Unknown;
    std::filesystem::path Next = std::filesystem::read_symlink(At, NoLink);
    if (NoLink)
      return At.string();
    if (std::filesystem::canonical(At.parent_path(), Unknown)
            .string()
            .starts_with("/proc/"))
      return std::nullopt;
    At = At.parent_path() / Next;
  }
  return errorCodeToError(
      std::make_error_code(std::errc::too_many_symbolic_link_levels));
}

/// A stream that is destroyed with an error ends the program.
static Error closeStream(raw_fd_ostream &Out) {
  Out.close();
  std::error_code Failure = Out.error();
  Out.clear_error();
  return errorCodeToError(Failure);
}

static Error writeInPlace(StringRef Path, Contents Print) {
  int File = -1;
  if (std::error_code Failure =
          fs::openFileForWrite(Path, File, fs::CD_OpenAlways, fs::OF_Append))
    return errorCodeToError(Failure);
  raw_fd_ostream Out(File, /*shouldClose=*/true);
  Print(Out);
  return closeStream(Out);
}

Expected<Draft> Draft::write(StringRef Path, Contents Print) {
  Draft Result;
  // `main` checks standard output at the end.
  if (Path == "-") {
    Print(outs());
    return Result;
  }
  std::optional<std::string> Target;
  if (Error Failure = followLinks(Path).moveInto(Target))
    return Failure;
  fs::file_status Old;
  bool Exists = !fs::status(Path, Old);
  if (!Target || (Exists && !fs::is_regular_file(Old))) {
    if (Error Failure = writeInPlace(Path, Print))
      return Failure;
    return Result;
  }
  // A rename would get around the protection.
  if (Exists && (!(Old.permissions() & fs::all_write) || !fs::can_write(Path)))
    return createStringError("it is read-only");

  // TempFile would take a `%` in the name of the directory for a wildcard.
  SmallString<256> Name;
  int File = -1;
  std::error_code Failure = std::make_error_code(std::errc::file_exists);
  for (unsigned Try = 0; Failure == std::errc::file_exists; ++Try) {
    Name = sys::path::parent_path(*Target);
    sys::path::append(Name, ".xfer-tidy-" + Twine(Try) + ".tmp");
    Failure = fs::openFileForWrite(Name, File, fs::CD_CreateNew, fs::OF_None,
                                   Exists ? fs::owner_write
                                          : fs::all_read | fs::all_write);
  }
  if (Failure)
    return errorCodeToError(Failure);
  Result.Target = *Target;
  Result.Temporary = Name.str();

  raw_fd_ostream Out(File, /*shouldClose=*/true);
  Print(Out);
  Out.flush();
  if (Exists) {
    // Only root can give a file away, and some file systems have no modes.
    std::ignore = fs::changeFileOwnership(File, Old.getUser(), Old.getGroup());
    std::ignore = fs::setPermissions(File, Old.permissions());
  }
  // A network or a quota may report a full disk no sooner than this.
  if (fsync(File) != 0 && errno != EINVAL)
    Failure = errnoAsErrorCode();
  if (Error Refusal = closeStream(Out))
    return Refusal;
  if (Failure)
    return errorCodeToError(Failure);
  return Result;
}

Draft::~Draft() {
  if (!Temporary.empty())
    unlink(Temporary.c_str());
}

Error Draft::commit() {
  if (Temporary.empty())
    return Error::success();
  if (std::error_code Failure = fs::rename(Temporary, Target))
    return errorCodeToError(Failure);
  Temporary.clear();
  return Error::success();
}

Error writeFile(StringRef Path, Contents Print) {
  Expected<Draft> Written = Draft::write(Path, Print);
  return Written ? Written->commit() : Written.takeError();
}

Error appendToFile(StringRef Path, StringRef Text) {
  uint64_t Size = 0;
  std::ignore = fs::file_size(Path, Size);
  Error Failure = writeInPlace(Path, [&](raw_ostream &Out) { Out << Text; });
  if (Failure)
    std::ignore = truncate(Path.str().c_str(), static_cast<off_t>(Size));
  return Failure;
}

void surviveFileSizeLimit() {
  // Unlike SIG_IGN, a handler is not passed on to other programs.
  std::signal(SIGXFSZ, [](int) {});
}

} // namespace xfer::driver
