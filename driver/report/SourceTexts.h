// The lines of the files that findings point into.

#ifndef XFER_DRIVER_REPORT_SOURCETEXTS_H
#define XFER_DRIVER_REPORT_SOURCETEXTS_H

#include "checks/analysis/ir/Place.h"
#include "driver/io/Files.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"
#include <vector>

namespace xfer::driver {

class SourceTexts {
public:
  explicit SourceTexts(FileSystem &FS) : FS(FS) {}

  /// Without their ends. None if the file cannot be read.
  llvm::ArrayRef<llvm::StringRef> lines(llvm::StringRef File) {
    auto &[Text, Lines] = read(File);
    if (!Lines.empty())
      return Lines;
    for (llvm::StringRef Rest = Text; !Rest.empty();) {
      Lines.push_back(
          Rest.take_until([](char C) { return C == '\n' || C == '\r'; }));
      Rest = Rest.drop_front(Lines.back().size());
      Rest = Rest.substr(Rest.starts_with("\r\n") ? 2 : 1);
    }
    return Lines;
  }

  /// Empty if the file cannot be read.
  llvm::StringRef text(llvm::StringRef Path) { return read(Path).Text; }

  /// The line on which \p Where starts.
  std::optional<llvm::StringRef> line(const Place &Where) {
    if (!Where.isValid() || Where.Line > lines(Where.File).size())
      return std::nullopt;
    return lines(Where.File)[Where.Line - 1];
  }

private:
  struct File {
    std::string Text;
    std::vector<llvm::StringRef> Lines;
  };

  File &read(llvm::StringRef Path) {
    auto [Entry, IsNew] = Files.try_emplace(Path);
    if (IsNew)
      Entry->second.Text =
          llvm::expectedToOptional(readText(FS, Path)).value_or("");
    return Entry->second;
  }

  FileSystem &FS;
  llvm::StringMap<File> Files;
};

} // namespace xfer::driver

#endif
