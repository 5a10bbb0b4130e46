// Pools what each program does with an entity, by the entity's identity.

#include "checks/analysis/link/LinkedProgram.h"

using namespace llvm;

namespace xfer::analysis {

std::vector<std::unique_ptr<LinkedProgram>> link(ArrayRef<ModuleList> Programs,
                                                 unsigned Effort) {
  struct Usage {
    double Runs = 0;
    bool Written = false;
  };
  DenseMap<Identity, Usage> Pooled;
  std::vector<std::unique_ptr<LinkedProgram>> Linked;
  for (const ModuleList &Members : Programs) {
    LinkedProgram &Code =
        *Linked.emplace_back(std::make_unique<LinkedProgram>(Members, Effort));
    for (auto [Id, Runs] : enumerate(countRuns(Code, Code.Calls))) {
      Usage &All = Pooled[Code.identityOf(Id)];
      All.Runs = std::max(All.Runs, Runs);
      All.Written |= Code.Entities[Id].Written;
    }
  }
  for (LinkedProgram &Code : make_pointee_range(Linked)) {
    std::vector<double> Runs;
    for (auto [Id, Each] : enumerate(Code.Entities)) {
      const Usage &All = Pooled[Code.identityOf(Id)];
      Runs.push_back(All.Runs);
      Each.Written = All.Written;
    }
    Code.Follows = Plan(Code, Code.Calls, Code.Does, Runs, Effort);
  }
  return Linked;
}

} // namespace xfer::analysis
