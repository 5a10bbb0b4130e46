// A directory of entries that many processes may share.

#ifndef XFER_DRIVER_CACHE_STORE_H
#define XFER_DRIVER_CACHE_STORE_H

#include "checks/analysis/ir/Encoding.h"
#include "driver/io/Digest.h"
#include "llvm/ADT/FunctionExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace xfer::driver {

/// An entry appears whole or not at all, and carries a checksum, so neither a
/// kill nor a damaged disk can do worse than cause a miss.
class Store {
public:
  class Entry {
  public:
    explicit Entry(std::unique_ptr<llvm::MemoryBuffer> File)
        : File(std::move(File)) {}
    llvm::StringRef bytes() const;

  private:
    std::unique_ptr<llvm::MemoryBuffer> File;
  };

  /// Creates \p Directory if need be, and fails unless it can be written.
  static llvm::Expected<Store> open(llvm::StringRef Directory,
                                    uint64_t MaxBytes);

  /// \p Key is a digest.
  std::optional<Entry> get(llvm::StringRef Key) const;
  /// A failure only means a miss later, so it is not reported.
  void put(llvm::StringRef Key, llvm::StringRef Bytes) const;
  /// Stores \p Bytes under their digest, and returns it.
  std::string add(llvm::StringRef Bytes) const;

  /// Like `get` and `put`, for a value that `encode` takes. An entry that was
  /// written with another schema is a miss. \p T must own its strings.
  template <typename T> std::optional<T> read(llvm::StringRef Key) const {
    std::optional<Entry> Found = get(Key);
    return Found ? decode<T>(Found->bytes()) : std::nullopt;
  }
  template <typename T> void write(llvm::StringRef Key, const T &Value) const {
    put(Key, encode(Value));
  }

  /// Whether the disk, and the limit on the size of files, allow such an entry.
  bool hasRoomFor(uint64_t Bytes) const;

  /// Runs \p Work while no other process does so for \p Key.
  void exclusively(llvm::StringRef Key, llvm::function_ref<void()> Work) const;

  /// Drops the least recently used entries until the rest fit. That takes a
  /// look at each, so it is put off for as long as the cache is known to fit.
  void prune() const;

private:
  Store(llvm::StringRef Directory, uint64_t MaxBytes)
      : Directory(Directory), MaxBytes(MaxBytes) {}

  std::string pathOf(llvm::StringRef Key) const;
  /// A file that grows with every `put`, and is removed by pruning.
  std::string ledgerPath() const { return Directory + "/written"; }

  std::string Directory;
  uint64_t MaxBytes;
};

} // namespace xfer::driver

#endif
