// Reads text files that need not be UTF-8, and resolves and shortens paths.

#include "driver/io/Files.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace llvm;

namespace xfer::driver {

/// Stray bytes map to the last page of the private-use plane 16.
constexpr unsigned StrayBytes = 0x10FE00;

static bool looksLikeUtf16(StringRef Text) {
  if (hasUTF16ByteOrderMark({Text.data(), Text.size()}))
    return true;
  // Without the mark, every other byte of ASCII text is zero.
  StringRef Head = Text.take_front(64);
  return Head.size() >= 4 && Head.count('\0') * 3 > Head.size();
}

Expected<std::string> readText(FileSystem &FS, StringRef Path, uint64_t Limit) {
  ErrorOr<vfs::Status> Status = FS.status(Path);
  if (!Status)
    return errorCodeToError(Status.getError());
  if (!Status->isRegularFile())
    return createStringError("not a regular file");
  if (Status->getSize() > Limit)
    return createStringError("larger than the limit of " + Twine(Limit >> 20) +
                             " MiB");
  auto Buffer = FS.getBufferForFile(Path);
  if (!Buffer)
    return errorCodeToError(Buffer.getError());
  if (looksLikeUtf16((*Buffer)->getBuffer()))
    return createStringError("it is UTF-16 or binary; save it as UTF-8");
  return (*Buffer)->getBuffer().str();
}

std::string toStrictUtf8(StringRef Text) {
  Text.consume_front(ByteOrderMark);
  std::string Result;
  while (!Text.empty()) {
    const UTF8 *Stop = Text.bytes_begin();
    isLegalUTF8String(&Stop, Text.bytes_end());
    size_t Legal = Stop - Text.bytes_begin();
    Result += Text.take_front(Legal);
    if (Legal < Text.size()) {
      char Encoded[UNI_MAX_UTF8_BYTES_PER_CODE_POINT], *End = Encoded;
      ConvertCodePointToUTF8(StrayBytes + *Stop, End);
      Result.append(Encoded, End);
    }
    Text = Text.substr(Legal + 1);
  }
  return Result;
}

std::string fromStrictUtf8(StringRef Text) {
  std::string Result;
  for (const UTF8 *At = Text.bytes_begin(); At != Text.bytes_end();) {
    const UTF8 *Next = At;
    UTF32 Code = 0;
    if (*At == 0xF4 &&
        convertUTF8Sequence(&Next, Text.bytes_end(), &Code, strictConversion) ==
            conversionOK &&
        (Code & ~0xFFU) == StrayBytes) {
      Result += static_cast<char>(Code);
      At = Next;
    } else {
      Result += static_cast<char>(*At++);
    }
  }
  return Result;
}

std::string absolutePath(StringRef Directory, StringRef Path) {
  SmallString<256> Result(Path);
  sys::path::make_absolute(Directory, Result);
  sys::path::remove_dots(Result);
  return std::string(Result);
}

std::string realPath(FileSystem &FS, StringRef Path) {
  SmallString<256> Result;
  return FS.getRealPath(Path, Result) ? Path.str() : std::string(Result);
}

bool isFile(FileSystem &FS, const Twine &Path) {
  ErrorOr<vfs::Status> Status = FS.status(Path);
  return Status && Status->isRegularFile();
}

bool isDirectory(FileSystem &FS, const Twine &Path) {
  ErrorOr<vfs::Status> Status = FS.status(Path);
  return Status && Status->isDirectory();
}

std::optional<StringRef> pathBelow(StringRef Directory, StringRef Path) {
  if (Path.consume_front(Directory.rtrim('/')) && Path.consume_front("/"))
    return Path;
  return std::nullopt;
}

std::optional<std::string> findAbove(FileSystem &FS, StringRef Directory,
                                     ArrayRef<StringRef> Names) {
  for (; !Directory.empty(); Directory = sys::path::parent_path(Directory))
    for (StringRef Name : Names)
      if (std::string Path = absolutePath(Directory, Name); FS.exists(Path))
        return Path;
  return std::nullopt;
}

} // namespace xfer::driver
