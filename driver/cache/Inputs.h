// Records all that a parse learnt from the file system, and tells whether it
// still holds. Files are compared by contents, not by time. Failed lookups are
// recorded too, since a new header may shadow an old one.

#ifndef XFER_DRIVER_CACHE_INPUTS_H
#define XFER_DRIVER_CACHE_INPUTS_H

#include "driver/io/Files.h"
#include "llvm/ADT/StringMap.h"
#include <map>
#include <vector>

namespace xfer::driver {

struct Inputs {
  enum class Query : uint8_t { Kind, Contents, Listing };
  struct Entry {
    Query What;
    std::string Path, Answer;
  };

  std::vector<Entry> Entries;

  /// The files that were read.
  std::vector<llvm::StringRef> files() const;
};

class InputRecorder {
public:
  /// A view of \p Base that records into this object, which must stay in place.
  FileSystemRef observe(FileSystemRef Base);

  Inputs inputs() const;

private:
  class Observer;

  std::map<std::pair<Inputs::Query, std::string>, std::string> Answers;
};

/// Caches the answer to each query, so it is valid for one run only.
class InputChecker {
public:
  explicit InputChecker(FileSystem &FS) : FS(FS) {}

  bool unchanged(const Inputs &Recorded);

private:
  FileSystem &FS;
  llvm::StringMap<std::string> Answers[3];
};

} // namespace xfer::driver

#endif
