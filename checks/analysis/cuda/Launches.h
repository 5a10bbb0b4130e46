// Works out which memory a kernel, a library's work or a fill uses.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_LAUNCHES_H
#define XFER_CHECKS_ANALYSIS_CUDA_LAUNCHES_H

#include "checks/analysis/cuda/Buffers.h"
#include "checks/analysis/cuda/Kernels.h"
#include "checks/analysis/cuda/Streams.h"

namespace xfer::analysis {

class Launches {
public:
  Launches(Machine &M, Origins &Known, Streams &Handles, Buffers &Described,
           const Practices &Program)
      : M(M), Known(Known), Handles(Handles), Described(Described),
        Program(Program), Code(M) {}

  event::Launch of(const ir::Instruction &I, llvm::ArrayRef<Value> Operands);
  event::Launch ofFill(const ir::Instruction &I,
                       llvm::ArrayRef<Value> Operands);

private:
  event::Launch begin(const ir::Instruction &I, Value Stream,
                      llvm::ArrayRef<Value> Arguments,
                      llvm::function_ref<bool(size_t)> IsOnlyRead);
  bool isShared(const Target &T);
  void touch(event::Launch &E, Value Pointer, Value Size, uint16_t Flags);
  void addKernelUse(event::Launch &E, const ir::ParameterUse &Use,
                    llvm::ArrayRef<Value> Arguments);
  void addLibraryUses(event::Launch &E, llvm::ArrayRef<Value> Arguments);

  Machine &M;
  Origins &Known;
  Streams &Handles;
  Buffers &Described;
  const Practices &Program;
  Kernels Code;
};

} // namespace xfer::analysis

#endif // XFER_CHECKS_ANALYSIS_CUDA_LAUNCHES_H
