// The table of Checks.def, with the manual's pages built in.

#include "checks/Registry.h"
#include "checks/Checks.h"

using namespace llvm;

namespace xfer {

constexpr Check Checks[] = {
#define CHECK(Name, Spelling, OnByDefault, Correctness, Summary)               \
  {"xfer-" Spelling, Summary, OnByDefault, Correctness, check##Name},
#include "checks/Checks.def"
};

constexpr std::pair<StringRef, StringRef> Pages[] = {
#include "checks/Manual.inc"
};

ArrayRef<Check> allChecks() { return Checks; }

StringRef Check::manual() const {
  for (auto [File, Text] : Pages)
    if (Name == "xfer-" + File.rsplit('.').first.str())
      return Text;
  llvm_unreachable("every check has a page");
}

std::vector<Occurrence> runCheck(const Check &Which,
                                 const analysis::Facts &Program,
                                 const Settings &Config) {
  Findings Out(Program, Config);
  Which.Run(Program, Config, Out);
  return std::move(Out).finish(Which.Name);
}

} // namespace xfer
