// Finds a header by its name, anywhere in the tree.

#include "driver/guess/SourceTree.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace llvm;

namespace xfer::driver {

/// A run in a home directory must not read all of it.
constexpr size_t MostFiles = 200000;

bool walkProject(FileSystem &FS, StringRef Directory,
                 function_ref<bool(StringRef)> Visit) {
  std::error_code Failure;
  for (vfs::recursive_directory_iterator It(FS, Directory, Failure), End;
       It != End; It.increment(Failure)) {
    StringRef Path = It->path(), Name = sys::path::filename(Path);
    if (It->type() != sys::fs::file_type::directory_file) {
      if (!Name.starts_with(".") && !Visit(Path))
        return false;
    } else if (Name.starts_with(".") || Name == "CMakeFiles" ||
               Name == "_deps") {
      It.no_push();
    }
  }
  return true;
}

/// How many directories the two paths share, from the top.
static size_t sharedDepth(StringRef Left, StringRef Right) {
  return Left.take_front(std::ranges::mismatch(Left, Right).in1 - Left.begin())
      .count('/');
}

std::optional<StringRef> SourceTree::nearest(StringRef Name,
                                             StringRef Includer) {
  if (!Files) {
    Files.emplace();
    size_t Count = 0;
    walkProject(FS, Root, [&](StringRef File) {
      (*Files)[sys::path::filename(File)].emplace_back(File);
      Directories.insert(sys::path::filename(sys::path::parent_path(File)));
      return ++Count < MostFiles;
    });
  }
  std::string Ending = ("/" + Name).str();
  std::vector<StringRef> Holders;
  for (StringRef File : (*Files)[sys::path::filename(Name)])
    if (File.ends_with(Ending))
      Holders.push_back(File);
  if (Holders.empty())
    return std::nullopt;
  return std::ranges::min(Holders, {}, [&](StringRef File) {
    return std::tuple(-int64_t(sharedDepth(File, Includer)), File.count('/'),
                      File);
  });
}

std::optional<std::string> SourceTree::directoryOf(StringRef Header,
                                                   StringRef Includer) {
  if (std::optional<StringRef> File = nearest(Header, Includer))
    return File->drop_back(Header.size() + 1).str();
  return std::nullopt;
}

std::optional<std::string> SourceTree::templateOf(StringRef Header,
                                                  StringRef Includer) {
  auto Find = [&](StringRef Name) -> std::optional<std::string> {
    for (StringRef Ending : {".in", ".cmake", ".cmake.in"})
      if (std::optional<StringRef> File =
              nearest((Name + Ending).str(), Includer))
        return File->str();
    return std::nullopt;
  };
  if (std::optional<std::string> File = Find(Header))
    return File;
  // A build may put it among the project's headers, but not among a library's.
  return Directories.contains(
             sys::path::filename(sys::path::parent_path(Header)))
             ? Find(sys::path::filename(Header))
             : std::nullopt;
}

bool SourceTree::wantsCxx20() const {
  Regex Asks("(std=(c|gnu)\\+\\+|(CXX|CUDA)_STANDARD +|cxx_std_)2[0a3]");
  return any_of(ArrayRef<StringRef>{"CMakeLists.txt", "Makefile", "setup.py"},
                [&](StringRef Name) {
                  return Asks.match(textOrEmpty(FS, absolutePath(Root, Name)));
                });
}

} // namespace xfer::driver
