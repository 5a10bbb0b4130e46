// Merges the repeats of each fault, and prints the log.

#include "test/oracle/model/Faults.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace oracle {

static std::map<std::tuple<std::string, std::string, std::vector<Site>>,
                std::pair<size_t, size_t>>
    Log;

void report(const Fault &Found) {
  auto &[Bytes, Times] = Log[{Found.Check, Found.Detail, Found.Sites}];
  Bytes = std::max(Bytes, Found.Bytes);
  Times = std::max(Times, Found.Times);
}

void reportInvalid(const std::string &Detail, Site Where) {
  report({"invalid", Detail, {Where}});
}

void reportUnpredictable(const std::string &Detail) {
  report({"unpredictable", Detail});
}

std::string describeFaults() {
  std::string Text;
  for (const auto &[Key, Extent] : Log) {
    const auto &[Check, Detail, Sites] = Key;
    Text.append("fault\t").append(Check).append("\t").append(Detail);
    Text += '\t' + std::to_string(Extent.first);
    Text += '\t' + std::to_string(Extent.second);
    for (Site Where : Sites)
      Text += '\t' + describe(Where);
    Text += '\n';
  }
  return Text;
}

} // namespace oracle
