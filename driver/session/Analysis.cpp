// Links modules and runs the checks, or takes the findings from the cache.

#include "driver/session/Analysis.h"
#include "checks/analysis/cuda/Analysis.h"
#include "checks/analysis/ir/Serialization.h"
#include "driver/config/ConfigFormat.h"
#include "driver/version/BuildInfo.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallString.h"
#include <map>

using namespace llvm;

namespace xfer::driver {

/// Runs each check once for every tuning that some file wants it with.
static std::vector<Finding> runChecks(const analysis::Facts &Program,
                                      const ConfigMap &Configs) {
  DenseSet<const Config *> Distinct(from_range, make_second_range(Configs));
  std::vector<Finding> Found;
  for (const Check &Each : allChecks()) {
    std::vector<Settings> Tunings;
    for (const Config *Rules : Distinct)
      if (Rules->enables(Each) && !is_contained(Tunings, Rules->Tuning))
        Tunings.push_back(Rules->Tuning);
    for (const Settings &Tuning : Tunings)
      for (Finding &Next : runCheck(Each, Program, Tuning))
        if (const Config *Rules = Configs.lookup(Next.Where.File);
            Rules && Rules->Tuning == Tuning && Rules->enables(Each))
          Found.push_back(std::move(Next));
  }
  sort(Found, [](const Finding &Left, const Finding &Right) {
    return std::tie(Left.Where, Left.Check) <
           std::tie(Right.Where, Right.Check);
  });
  return Found;
}

static Analysis analyseUncached(ArrayRef<const ir::Module *> Modules,
                                const ConfigMap &Configs) {
  analysis::Facts Program = analysis::analyse(Modules);
  return {runChecks(Program, Configs),
          {{"programs", Program.Stats.Programs},
           {"entry points", Program.Stats.Starts},
           {"interpreter steps", Program.Stats.Steps},
           {"cut by recursion", Program.Stats.RecursionCuts},
           {"cut by the work budget", Program.Stats.BudgetCuts}}};
}

static std::string digestOf(function_ref<void(raw_ostream &)> Print) {
  SmallString<0> Text;
  raw_svector_ostream Out(Text);
  Print(Out);
  return digest(Text);
}

static std::string cacheKey(ArrayRef<const ir::Module *> Modules,
                            const ConfigMap &Configs) {
  std::vector<std::string> ModuleDigests;
  for (const ir::Module *Each : Modules)
    ModuleDigests.push_back(
        digestOf([&](raw_ostream &Out) { ir::write(*Each, Out); }));

  std::map<StringRef, const Config *> Ordered;
  for (const auto &Each : Configs)
    Ordered.emplace(Each.first(), Each.second);
  DenseMap<const Config *, std::string> Digests;
  std::vector<std::pair<StringRef, std::string>> ConfigDigests;
  for (auto [File, Rules] : Ordered) {
    std::string &Known = Digests[Rules];
    if (Known.empty())
      Known = digestOf([&](raw_ostream &Out) { printConfig(*Rules, Out); });
    ConfigDigests.emplace_back(File, Known);
  }
  return digest(encodeKey(build::AnalysisDigest, ModuleDigests, ConfigDigests));
}

Analysis analyse(ArrayRef<const ir::Module *> Modules, const ConfigMap &Configs,
                 const std::optional<Store> &Cache) {
  if (!Cache)
    return analyseUncached(Modules, Configs);
  std::string Key = cacheKey(Modules, Configs);
  if (std::optional<Analysis> Known = Cache->read<Analysis>(Key)) {
    Known->FromCache = true;
    return std::move(*Known);
  }
  Analysis Fresh = analyseUncached(Modules, Configs);
  Cache->write(Key, Fresh);
  Cache->prune();
  return Fresh;
}

} // namespace xfer::driver
