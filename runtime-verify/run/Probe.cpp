// Gathers the description of the machine.

#include "runtime-verify/run/Probe.h"
#include "runtime-verify/io/Error.h"
#include "runtime-verify/io/Files.h"
#include "runtime-verify/io/Text.h"
#include <algorithm>
#include <cstdlib>

using namespace xfer;

static uint64_t toNumber(const std::string &Text) {
  return std::strtoull(Text.c_str(), nullptr, 10);
}

/// The rest of the line that starts with `Key`.
static std::string lookUp(const std::string &Path, std::string_view Key = "") {
  for (const std::string &Line : split(tryReadFile(Path).value_or(""), '\n'))
    if (Line.starts_with(Key))
      return Line.substr(Key.size());
  return "";
}

/// Respects the cgroup's limit, which applies in a container or a batch job.
static uint64_t freeHostBytes() {
  uint64_t Free = toNumber(lookUp("/proc/meminfo", "MemAvailable:")) * 1024;
  std::string Group = "/" + lookUp("/proc/self/cgroup", "0::");
  for (; !Group.empty(); Group.erase(Group.rfind('/'))) {
    std::string Files = "/sys/fs/cgroup" + Group + "/memory.";
    uint64_t Limit = toNumber(lookUp(Files + "max"));
    uint64_t Used = toNumber(lookUp(Files + "stat", "anon "));
    if (Limit > Used)
      Free = std::min(Free, Limit - Used);
  }
  return Free;
}

static std::string hugePageMode() {
  for (const std::string &Mode :
       split(lookUp("/sys/kernel/mm/transparent_hugepage/enabled"), ' '))
    if (Mode.starts_with('['))
      return Mode.substr(1, Mode.size() - 2);
  return "";
}

Machine xfer::describeMachine(std::string_view ProbeOutput) {
  Machine M{.FreeHostBytes = freeHostBytes(), .HugePages = hugePageMode()};
  for (const std::string &Line : split(ProbeOutput, '\n')) {
    std::string Key = Line.substr(0, Line.find('\t'));
    std::string Value = Line.substr(Line.find('\t') + 1);
    if (Key == "gpu")
      M.Gpus.push_back(Value);
    else if (Key == "driver")
      M.Driver = Value;
    else if (Key == "cuda")
      M.Cuda = Value;
    else if (Key == "free-bytes")
      M.FreeDeviceBytes = toNumber(Value);
    else if (Key == "architecture")
      M.Architecture = toNumber(Value);
    else if (Key == "coherent")
      M.CoherentPageable = toNumber(Value);
    else if (Key == "pcie-generation")
      M.LinkGeneration = toNumber(Value);
    else if (Key == "pcie-width")
      M.LinkWidth = toNumber(Value);
    else if (Key == "card-generation")
      M.CardGeneration = toNumber(Value);
    else if (Key == "card-width")
      M.CardWidth = toNumber(Value);
  }
  if (M.Gpus.empty())
    throw Error("no GPU: the driver lists none");
  return M;
}
