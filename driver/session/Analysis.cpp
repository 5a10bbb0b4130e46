// Links modules and runs the checks, or takes the findings from the cache.

#include "driver/session/Analysis.h"
#include "checks/analysis/starts/Analysis.h"
#include "driver/config/ConfigFormat.h"
#include "driver/version/BuildInfo.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/BuryPointer.h"
#include <map>

using namespace llvm;

namespace xfer::driver {

constexpr JobKind AnalysisJob{"the analyser", "the analysis"};
/// The stack of each thread counts towards the worker's memory.
constexpr unsigned MostThreads = 16;

namespace {

class StoredStarts final : public analysis::ResultStore {
public:
  explicit StoredStarts(const Store &Cache) : Cache(Cache) {}

  std::string load(StringRef Key) const override {
    std::optional<Store::Entry> Found = Cache.get(nameOf(Key));
    return Found ? Found->bytes().str() : "";
  }
  void save(StringRef Key, StringRef Bytes) const override {
    Cache.put(nameOf(Key), Bytes);
  }

private:
  static std::string nameOf(StringRef Key) {
    return digest(encodeKey(build::AnalysisDigest, StringRef("starts"), Key));
  }

  const Store &Cache;
};

} // namespace

/// Runs each check once for every tuning that some file wants it with.
static std::vector<Occurrence> runChecks(const analysis::Facts &Program,
                                         const ConfigMap &Configs) {
  DenseSet<const Config *> Distinct(from_range, make_second_range(Configs));
  std::vector<Occurrence> Found;
  for (const Check &Each : allChecks()) {
    std::vector<Settings> Tunings;
    for (const Config *Rules : Distinct)
      if (Rules->enables(Each) && !is_contained(Tunings, Rules->Tuning))
        Tunings.push_back(Rules->Tuning);
    for (const Settings &Tuning : Tunings)
      for (Occurrence &Next : runCheck(Each, Program, Tuning))
        if (const Config *Rules = Configs.lookup(Next.Alone.Where.File);
            Rules && Rules->Tuning == Tuning && Rules->enables(Each))
          Found.push_back(std::move(Next));
  }
  std::ranges::sort(Found, {}, [](const Occurrence &Each) {
    return std::tie(Each.Alone.Where, Each.Alone.Check, Each.Payer,
                    Each.Chain.front().Where);
  });
  return Found;
}

static Analysis analyseHere(ArrayRef<const EncodedModule *> Modules,
                            const ConfigMap &Configs, const LoadOptions &Opts,
                            unsigned Effort) {
  std::optional<StoredStarts> Starts(Opts.Cache);
  auto Decoded = std::make_unique<DecodedModules>(Modules);
  analysis::Facts Program = analysis::analyse(
      Decoded->all(), {.Effort = Effort,
                       .Threads = std::min(Opts.Limits.workers(), MostThreads),
                       .Store = Starts ? &*Starts : nullptr});
  Analysis Result{runChecks(Program, Configs), coverageOf(Program)};
  Result.Counts = {{"programs", Program.Programs.size()},
                   {"starts run", Program.Stats.Starts},
                   {"starts reused", Program.Stats.ReusedStarts},
                   {"interpreter steps", Program.Stats.Steps},
                   {"cut by recursion", Program.Stats.RecursionCuts},
                   {"cut by the work budget", Result.Understood.Cuts.size()}};
  // The worker ends here, which is quicker than freeing all that.
  BuryPointer(std::make_unique<analysis::Facts>(std::move(Program)));
  BuryPointer(std::move(Decoded));
  return Result;
}

static Expected<Analysis>
analyseInWorker(ArrayRef<const EncodedModule *> Modules,
                const ConfigMap &Configs, const LoadOptions &Opts,
                unsigned Effort) {
  std::optional<Expected<Analysis>> Result;
  runInWorkers<Analysis>(
      AnalysisJob, 1, {.Timeout = Opts.Limits.timeFor(Modules.size())},
      [&](size_t) { return analyseHere(Modules, Configs, Opts, Effort); },
      [&](size_t, Expected<Analysis> Reply) { Result = std::move(Reply); });
  return std::move(*Result);
}

static std::string digestOf(const Config &Rules) {
  SmallString<0> Text;
  raw_svector_ostream Out(Text);
  printConfig(Rules, Out);
  Out << Rules.Tuning.Directory;
  return digest(Text);
}

static std::string cacheKey(ArrayRef<const EncodedModule *> Modules,
                            const ConfigMap &Configs, unsigned Effort) {
  std::vector<std::string> ModuleDigests;
  for (const EncodedModule *Each : Modules)
    ModuleDigests.push_back(digest(Each->Bytes));

  std::map<StringRef, const Config *> Ordered;
  for (const auto &Each : Configs)
    Ordered.emplace(Each.first(), Each.second);
  DenseMap<const Config *, std::string> Digests;
  std::vector<std::pair<StringRef, std::string>> ConfigDigests;
  for (auto [File, Rules] : Ordered) {
    std::string &Known = Digests[Rules];
    if (Known.empty())
      Known = digestOf(*Rules);
    ConfigDigests.emplace_back(File, Known);
  }
  return digest(
      encodeKey(build::AnalysisDigest, ModuleDigests, ConfigDigests, Effort));
}

Expected<Analysis> analyse(ArrayRef<const EncodedModule *> Modules,
                           const ConfigMap &Configs, const LoadOptions &Opts,
                           unsigned Effort) {
  if (!Opts.Cache)
    return analyseInWorker(Modules, Configs, Opts, Effort);
  std::string Key = cacheKey(Modules, Configs, Effort);
  if (std::optional<Analysis> Known = Opts.Cache->read<Analysis>(Key)) {
    Known->FromCache = true;
    return std::move(*Known);
  }
  Expected<Analysis> Fresh = analyseInWorker(Modules, Configs, Opts, Effort);
  if (Fresh)
    Opts.Cache->write(Key, *Fresh);
  Opts.Cache->prune();
  return Fresh;
}

} // namespace xfer::driver
