// Says what a pointer leads to, from what the properties know of its targets.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_BUFFERS_H
#define XFER_CHECKS_ANALYSIS_CUDA_BUFFERS_H

#include "checks/analysis/cuda/Devices.h"
#include "checks/analysis/cuda/Registrations.h"

namespace xfer::analysis {

class Buffers {
public:
  Buffers(Origins &Known, Guards &Calls, Devices &Gpus, Registrations &Pins)
      : Known(Known), Calls(Calls), Gpus(Gpus), Pins(Pins) {}

  Buffer at(const Pointee &Pointer) const;

private:
  Buffer of(ObjectId Id) const;

  Origins &Known;
  Guards &Calls;
  Devices &Gpus;
  Registrations &Pins;
};

} // namespace xfer::analysis

#endif
