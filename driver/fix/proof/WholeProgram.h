// All that the proofs know of one program, and what it does with its devices as
// a whole.

#ifndef XFER_DRIVER_FIX_PROOF_WHOLEPROGRAM_H
#define XFER_DRIVER_FIX_PROOF_WHOLEPROGRAM_H

#include "driver/fix/proof/Usage.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"

namespace xfer::proof {

struct WholeProgram {
  WholeProgram(const Steps &Code, bool IsPartial);

  /// The operand that names the stream on which \p Step queues work.
  std::optional<size_t> streamOf(StepId Step) const;
  /// Whether that operand is surely the legacy default stream, and whether it
  /// surely keeps in step with that.
  bool isLegacy(StepId Step, size_t Operand) const;
  bool isBlocking(StepId Step, size_t Operand) const;
  bool isBlockingDownload(StepId Step) const;
  /// Whether the host, in \p Step, may touch memory that a device uses too.
  bool touchesSharedMemory(StepId Step) const;

  const Steps &Code;
  const PointsTo Memory;
  const Flow Order;
  const Usage Uses;

  /// Each of these is with the calls that lead to it. A reset is also a call of
  /// code that is not seen, and neither counts if the program then ends.
  StepSet Resets, DeviceChanges, Captures, Barriers;
  /// Host functions and kernels that spin, which may wait for the host in turn.
  StepSet Stallers;
  /// What may give a device work, and what may throw.
  StepSet Work, Throws;
  /// What matters to a copy in flight, whichever buffer that uses.
  StepSet Events;
  /// What may run after a kernel or a host function was queued on a stream
  /// other than the legacy one, or after code that is not seen.
  llvm::DenseSet<StepId> AfterSideWork;
  /// What may run after a capture has begun.
  llvm::DenseSet<StepId> AfterCapture;
  /// The steps that create streams, and those that must come before CUDA
  /// starts.
  std::vector<StepId> Streams, Preparations;

  /// A reset or a change of device that may come at any time, or NoStep.
  StepId SuddenReset = NoStep, SuddenChange = NoStep;
  /// It may choose another device after it has used one.
  bool SwitchesDevices = false;
  bool HasThreads = false, HasPerThreadStream = false,
       HasNonBlockingStream = false;
  /// Some code that is not seen, of the user's or of a library's, is called.
  bool CallsForeignCode = false;

private:
  bool isEvent(StepId Step) const;
  StepSet leadingTo(llvm::function_ref<bool(StepId)> Test) const;

  /// By object: it is pinned, managed or registered.
  llvm::BitVector IsShared;
};

/// Says why there is no fix.
inline llvm::Error refuse(const llvm::Twine &Reason) {
  return llvm::createStringError(Reason);
}

/// As in "the call of 'finish' in line 7 of io.cu".
std::string describeCall(const Steps &Code, StepId Step);

} // namespace xfer::proof

#endif
