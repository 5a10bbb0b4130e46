// Gives a finding an identifier that stays the same when lines move.

#ifndef XFER_DRIVER_REPORT_FINGERPRINT_H
#define XFER_DRIVER_REPORT_FINGERPRINT_H

#include "checks/Finding.h"
#include "driver/report/SourceTexts.h"

namespace xfer::driver {

class Fingerprinter {
public:
  /// Files outside any repository or config are named from \p Directory.
  /// Places with identical code are told apart by their order in \p All.
  Fingerprinter(FileSystem &FS, SourceTexts &Texts, llvm::StringRef Directory,
                llvm::ArrayRef<Occurrence> All);

  /// Of a statement that pays, and of a place where a change is made.
  std::string ofStatement(llvm::StringRef Check, const Link &At);
  std::string ofCause(llvm::StringRef Check, const Link &At);
  /// What \p At would have as a statement that pays. None if it is one, or
  /// looks just like one.
  std::optional<std::string> ofFormer(llvm::StringRef Check, const Link &At);

private:
  std::string identityOf(llvm::StringRef Check, const Link &At);

  FileSystem &FS;
  SourceTexts &Texts;
  llvm::StringRef Directory;
  /// The places that have each identity.
  llvm::StringMap<std::vector<Place>> Seen;
  /// The name of each file in its project.
  llvm::StringMap<std::string> Names;
};

} // namespace xfer::driver

#endif
