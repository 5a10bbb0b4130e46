// A portable build names the directory as seen from its own executable.

#include "driver/parse/Resources.h"
#include "driver/version/BuildInfo.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace xfer::driver {

std::string resourceDirectory() {
  static const std::string Directory = [] {
    SmallString<256> Path(build::ClangResourceDir);
    sys::path::make_absolute(
        sys::path::parent_path(sys::fs::getMainExecutable("", nullptr)), Path);
    sys::path::remove_dots(Path, /*remove_dot_dot=*/true);
    return std::string(Path);
  }();
  return Directory;
}

} // namespace xfer::driver
