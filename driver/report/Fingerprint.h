// Gives a finding an identifier that stays the same when lines move.

#ifndef XFER_DRIVER_REPORT_FINGERPRINT_H
#define XFER_DRIVER_REPORT_FINGERPRINT_H

#include "checks/Finding.h"
#include "driver/report/SourceTexts.h"

namespace xfer::driver {

class Fingerprinter {
public:
  /// Files outside any repository or config are named from \p Directory.
  Fingerprinter(FileSystem &FS, SourceTexts &Texts, llvm::StringRef Directory)
      : FS(FS), Texts(Texts), Directory(Directory) {}

  /// Must be called for every finding, in order of place, since identical
  /// findings are told apart by their order.
  std::string next(const Finding &What);

private:
  FileSystem &FS;
  SourceTexts &Texts;
  llvm::StringRef Directory;
  llvm::StringMap<unsigned> Seen;
  /// The name of each file in its project.
  llvm::StringMap<std::string> Names;
};

} // namespace xfer::driver

#endif
