// A pack keeps the results that the last run used, and as many others, for runs
// over other sets of files.

#include "checks/analysis/starts/ResultCache.h"
#include "checks/analysis/ir/Encoding.h"

using namespace llvm;

namespace xfer::analysis {

ResultCache::Pack &ResultCache::packOf(const ir::Module &Unit) {
  auto [Entry, IsNew] = Packs.try_emplace(Unit.MainFile);
  if (IsNew && Store)
    if (auto Kept =
            decode<std::vector<StoredResult>>(Store->load(Unit.MainFile)))
      for (StoredResult &Each : *Kept) {
        Result Known = std::make_shared<StoredResult>(std::move(Each));
        Entry->second.Entries.insert({Known->Key, {Known}});
      }
  return Entry->second;
}

ResultCache::Result
ResultCache::find(const ir::Module &Unit, uint64_t Key,
                  function_ref<bool(const StoredResult &)> StillHold) {
  for (Entry &Each :
       make_second_range(make_range(packOf(Unit).Entries.equal_range(Key))))
    if (StillHold(*Each.Known)) {
      Each.IsUsed = true;
      return Each.Known;
    }
  return nullptr;
}

void ResultCache::add(const ir::Module &Unit, Result New) {
  Pack &Own = packOf(Unit);
  uint64_t Key = New->Key;
  Own.Entries.insert({Key, {std::move(New), /*IsUsed=*/true}});
  Own.HasNew = true;
}

void ResultCache::save() const {
  for (const auto &[File, Own] : Packs) {
    if (!Store || !Own.HasNew)
      continue;
    std::vector<StoredResult> Kept;
    for (const Entry &Each : make_second_range(Own.Entries))
      if (Each.IsUsed)
        Kept.push_back(*Each.Known);
    size_t Most = 2 * Kept.size();
    for (const Entry &Each : make_second_range(Own.Entries))
      if (!Each.IsUsed && Kept.size() < Most)
        Kept.push_back(*Each.Known);
    Store->save(File, encode(Kept));
  }
}

} // namespace xfer::analysis
