// Finds the host's uses of device memory, and a device's of pageable memory.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_SPACES_H
#define XFER_CHECKS_ANALYSIS_CUDA_SPACES_H

#include "checks/analysis/cuda/Buffers.h"

namespace xfer::analysis {

class Spaces {
public:
  Spaces(Machine &M, Guards &Calls, Buffers &Described)
      : M(M), Calls(Calls), Described(Described), Found(M.Output) {}

  void on(const event::Access &E);
  void on(const event::Launch &E);
  void on(const event::Finish &E) { E.Out.Found.WrongSpaces = Found.take(); }

private:
  void judge(const ir::Instruction &I, const Target &T, uint16_t Flags,
             Residence Wrong);

  Machine &M;
  Guards &Calls;
  Buffers &Described;
  Log<WrongSpace> Found;
};

} // namespace xfer::analysis

#endif // XFER_CHECKS_ANALYSIS_CUDA_SPACES_H
