// Where pip, conda and Debian put PyTorch, Python, OpenCV and Eigen.

#include "driver/guess/Installed.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace llvm;

namespace xfer::driver {

static std::vector<std::string> prefixes(FileSystem &FS, StringRef Root) {
  std::vector<std::string> Found;
  for (StringRef Variable : {"VIRTUAL_ENV", "CONDA_PREFIX"})
    if (auto Value = sys::Process::GetEnv(Variable); Value && !Value->empty())
      Found.push_back(*Value);
  for (StringRef Name : {".venv", "venv"})
    Found.push_back(absolutePath(Root, Name));
  // An environment's `python3` is a link into the prefix that has the headers.
  if (ErrorOr<std::string> Python = sys::findProgramByName("python3"))
    for (const std::string &Path : {*Python, realPath(FS, *Python)})
      Found.emplace_back(sys::path::parent_path(sys::path::parent_path(Path)));
  if (SmallString<128> Home; sys::path::home_directory(Home))
    Found.push_back(absolutePath(Home, ".local"));
  append_values(Found, "/usr/local", "/usr");
  return Found;
}

/// The directories that \p Pattern matches below \p Prefix. It may have one
/// `*`, which ends a part.
static std::vector<std::string> expand(FileSystem &FS, StringRef Prefix,
                                       StringRef Pattern) {
  auto [Before, After] = Pattern.split('*');
  std::string Start = absolutePath(Prefix, Before);
  if (Before == Pattern)
    return {Start};
  std::vector<std::string> Found;
  std::error_code Failure;
  for (vfs::directory_iterator
           It = FS.dir_begin(sys::path::parent_path(Start), Failure),
           End;
       It != End; It.increment(Failure))
    if (It->path().starts_with(Start))
      Found.push_back((It->path() + After).str());
  sort(Found, std::greater());
  return Found;
}

static std::optional<std::string> search(FileSystem &FS, StringRef Root,
                                         ArrayRef<StringRef> Patterns,
                                         StringRef Header) {
  for (const std::string &Prefix : prefixes(FS, Root))
    for (StringRef Pattern : Patterns)
      for (const std::string &Directory : expand(FS, Prefix, Pattern))
        if (isFile(FS, absolutePath(Directory, Header)))
          return realPath(FS, Directory);
  return std::nullopt;
}

std::vector<std::string> flagsOfInstalled(FileSystem &FS, StringRef Root,
                                          StringRef Header) {
  std::vector<std::string> Flags;
  auto Add = [&](ArrayRef<StringRef> Patterns, StringRef Sign) {
    std::optional<std::string> Found = search(FS, Root, Patterns, Sign);
    // Named again, it would come before the C++ library, which must wrap it.
    if (Found && *Found != "/usr/include")
      Flags.push_back("-isystem" + *Found);
    return Found;
  };
  StringRef Library = Header.split('/').first;
  if (Library == "opencv2")
    Add({"include/opencv*"}, "opencv2/core.hpp");
  if (Library == "Eigen")
    Add({"include/eigen3"}, "Eigen/Core");
  bool IsTorch = is_contained({"torch", "ATen", "c10", "THC"}, Library);
  if (auto Torch =
          IsTorch ? Add({"lib/python3*/site-packages/torch/include",
                         "lib/python3*/dist-packages/torch/include", "include"},
                        "ATen/ATen.h")
                  : std::nullopt) {
    append_values(Flags, "-isystem" + *Torch + "/torch/csrc/api/include",
                  "-DTORCH_EXTENSION_NAME=extension");
    std::string Demands =
        textOrEmpty(FS, *Torch + "/torch/csrc/api/include/torch/all.h");
    if (StringRef(Demands).contains("#error C++20"))
      Flags.emplace_back("-std=c++20");
    // A build for the CPU lacks this one header of those for CUDA.
    if (!isFile(FS, *Torch + "/c10/cuda/impl/cuda_cmake_macros.h"))
      Flags.emplace_back("-DC10_CUDA_NO_CMAKE_CONFIGURE_FILE");
  }
  if (IsTorch || Library == "Python.h" || Library == "pybind11")
    Add({"include/python3*"}, "Python.h");
  return Flags;
}

} // namespace xfer::driver
