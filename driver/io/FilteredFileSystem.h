// A file system that passes each file's contents to a callback as it is read.

#ifndef XFER_DRIVER_IO_FILTEREDFILESYSTEM_H
#define XFER_DRIVER_IO_FILTEREDFILESYSTEM_H

#include "driver/io/Files.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/VirtualFileSystem.h"
#include <functional>

namespace xfer::driver {

/// It also refuses a file over `MaxSourceBytes`.
class FilteredFileSystem : public llvm::vfs::ProxyFileSystem {
public:
  /// May replace the contents with others of the same size.
  using Filter =
      std::function<void(llvm::StringRef Path, llvm::StringRef RealPath,
                         std::unique_ptr<llvm::MemoryBuffer> &Contents)>;

  FilteredFileSystem(FileSystemRef Base, Filter OnRead)
      : ProxyFileSystem(std::move(Base)), OnRead(std::move(OnRead)) {}

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
  openFileForRead(const llvm::Twine &Path) override {
    auto Opened = ProxyFileSystem::openFileForRead(Path);
    if (!Opened)
      return Opened;
    return std::make_unique<File>(std::move(*Opened), Path.str(), OnRead);
  }

private:
  class File : public llvm::vfs::File {
  public:
    File(std::unique_ptr<llvm::vfs::File> Base, std::string Path,
         const Filter &OnRead)
        : Base(std::move(Base)), Path(std::move(Path)), OnRead(OnRead) {}

    llvm::ErrorOr<llvm::vfs::Status> status() override {
      return Base->status();
    }
    llvm::ErrorOr<std::string> getName() override { return Base->getName(); }
    std::error_code close() override { return Base->close(); }

    llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>>
    getBuffer(const llvm::Twine &Name, int64_t Size, bool, bool) override {
      if (auto Status = status(); Status && Status->getSize() > MaxSourceBytes)
        return std::make_error_code(std::errc::file_too_large);
      // A mapped file could change between the filter and its reader.
      auto Contents = Base->getBuffer(
          Name, Size, /*RequiresNullTerminator=*/true, /*IsVolatile=*/true);
      if (llvm::ErrorOr<std::string> RealPath = getName(); Contents)
        OnRead(Path, RealPath ? *RealPath : Path, *Contents);
      return Contents;
    }

  private:
    std::unique_ptr<llvm::vfs::File> Base;
    std::string Path;
    const Filter &OnRead;
  };

  Filter OnRead;
};

} // namespace xfer::driver

#endif
