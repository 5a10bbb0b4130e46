// What is known of the machine that is measured.

#ifndef XFER_VERIFY_PLAN_MACHINE_H
#define XFER_VERIFY_PLAN_MACHINE_H

#include <cstdint>
#include <string>
#include <vector>

namespace xfer {

/// Empty and zero mean unknown. All but the first two describe the first GPU.
struct Machine {
  std::vector<std::string> Gpus;
  /// The least that any GPU has.
  uint64_t FreeDeviceBytes = 0;
  uint64_t FreeHostBytes = 0;
  std::string Driver, Cuda;
  /// The compute capability: 90 for 9.0.
  unsigned Architecture = 0;
  unsigned LinkGeneration = 0, LinkWidth = 0;
  unsigned CardGeneration = 0, CardWidth = 0;
  /// The mode of transparent huge pages.
  std::string HugePages;
  bool CoherentPageable = false;
};

} // namespace xfer

#endif
