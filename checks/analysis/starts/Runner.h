// Gets the results of the starts of one program: from the cache, or else by
// running them on all threads.

#ifndef XFER_CHECKS_ANALYSIS_STARTS_RUNNER_H
#define XFER_CHECKS_ANALYSIS_STARTS_RUNNER_H

#include "checks/analysis/cuda/Outcome.h"
#include "checks/analysis/engine/Probe.h"
#include "checks/analysis/starts/Codec.h"
#include "checks/analysis/starts/ResultCache.h"
#include "llvm/Support/ThreadPool.h"

namespace xfer::analysis {

/// What the other starts need to know of one.
struct Outline {
  using Link = std::pair<Identity, Identity>;

  std::deque<Cut> Cuts;
  std::vector<std::pair<Identity, Provenance>> Stores;
  /// By field and `Entity::File`.
  std::vector<std::tuple<Identity, uint64_t, Provenance>> LocalStores;
  std::vector<Link> Flows, Aliases;
  PeerAccess Peers;
  llvm::SmallVector<const Site *, 0> Enablings, CutLoops;
};

struct Start {
  EntityId Function;
  Context Arguments;
  /// The cut call that gave it those arguments.
  const Cut *From = nullptr;

  ResultCache::Result Result;
  Outline Known;
};

class Runner {
public:
  Runner(const LinkedProgram &Code, llvm::ThreadPoolInterface *Threads,
         ResultCache &Cache, Storage &Store, const ProgramFacts &Whole,
         Statistics &Stats);

  /// Sets what the next starts take the fields to hold.
  void assume(FieldSummaries Fields);
  /// Gives each start its result and its outline.
  void run(llvm::ArrayRef<Start *> Starts);
  /// Runs it once more, for its states.
  void show(const Start &Which, const Probe &Watch) const;

  /// Its records, as those of a call at \p Root, which may be null.
  Records recordsOf(const Start &Which, const Site *Root);
  /// Equal for equal contexts.
  uint64_t digestOf(const Context &Arguments);

private:
  struct Fresh;

  uint64_t keyOf(const Start &Which);
  uint64_t digestOf(FieldInFile Field);
  bool stillHolds(const StoredResult &Known);
  Fresh interpret(const Start &Which, const Probe *Watch) const;

  const LinkedProgram &Code;
  llvm::ThreadPoolInterface *Threads;
  ResultCache &Cache;
  Storage &Store;
  Statistics &Stats;
  SpanIndex Spans;
  RecordWriter Writer;
  RecordReader Reader;

  Practices Anywhere;
  FieldSummaries Assumed;
  llvm::DenseMap<FieldInFile, uint64_t> FieldDigests;
};

} // namespace xfer::analysis

#endif
