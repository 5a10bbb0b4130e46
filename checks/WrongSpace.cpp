// xfer-wrong-space: memory is dereferenced where it cannot be reached.

#include "checks/Checks.h"

using namespace llvm;

namespace xfer {

using namespace analysis;

void checkWrongSpace(const Facts &Program, const Settings &, Findings &Out) {
  for (const WrongSpace *W : Program.all(&Records::WrongSpaces)) {
    bool OnDevice = W->Memory.Lives == Residence::Device;
    if (!OnDevice && W->Program->AsksPageableAccess)
      continue;
    StringRef Verb = W->Writes ? " writes " : " reads ";
    Warning &Said =
        OnDevice
            ? Out.warn(W->At, "the host" + Verb +
                                  "device memory, so the program crashes")
                  .advise("use cudaMemcpy or cudaMemset, or allocate the "
                          "buffer with cudaMallocManaged")
            : Out.warn(W->At, "the kernel " + quoted(W->At.Name) + Verb +
                                  "pageable host memory, which fails unless "
                                  "the system has HMM or ATS")
                  .advise("pass it a copy on the device, or allocate the "
                          "buffer with cudaMallocManaged or cudaMallocHost");
    Said.memory(memoryWord(W->Memory))
        .origin(W->Memory, "the buffer")
        .standOn(W->Memory.Origin
                     ? statementBeside(W->At.Where, W->Memory.Origin)
                     : nullptr)
        .wrongResult();
  }
}

} // namespace xfer
