// The results of starts, as they are kept between programs and between runs.

#ifndef XFER_CHECKS_ANALYSIS_STARTS_RESULTCACHE_H
#define XFER_CHECKS_ANALYSIS_STARTS_RESULTCACHE_H

#include "checks/analysis/link/Digests.h"
#include "llvm/ADT/StringMap.h"
#include <map>

namespace xfer::analysis {

/// Where results are kept between runs. Any thread may call it.
class ResultStore {
public:
  virtual ~ResultStore() = default;

  /// Empty if nothing is kept under \p Key.
  virtual std::string load(llvm::StringRef Key) const = 0;
  virtual void save(llvm::StringRef Key, llvm::StringRef Bytes) const = 0;
};

struct StoredResult {
  /// Something that the start read, and its digest then.
  struct EntityInput {
    Identity Name;
    Aspect Which;
    uint64_t Digest;
  };

  struct FieldInput {
    Identity Name;
    uint64_t File, Digest;
  };

  /// Stands for the function and all that it is given.
  uint64_t Key = 0;
  std::vector<EntityInput> Entities;
  /// The fields that it consulted.
  std::vector<FieldInput> Fields;
  /// What the other starts need of it, and its records.
  std::string Outline, Records;
};

/// The results of the starts in one source file are kept together, since there
/// are thousands of them in a project.
class ResultCache {
public:
  using Result = std::shared_ptr<const StoredResult>;

  /// \p Store may be null.
  explicit ResultCache(const ResultStore *Store) : Store(Store) {}

  /// A result with this key whose inputs \p StillHold, or null.
  Result find(const ir::Module &Unit, uint64_t Key,
              llvm::function_ref<bool(const StoredResult &)> StillHold);
  void add(const ir::Module &Unit, Result New);
  void save() const;

private:
  struct Entry {
    Result Known;
    bool IsUsed = false;
  };
  struct Pack {
    std::multimap<uint64_t, Entry> Entries;
    bool HasNew = false;
  };

  Pack &packOf(const ir::Module &Unit);

  const ResultStore *Store;
  llvm::StringMap<Pack> Packs;
};

} // namespace xfer::analysis

#endif
