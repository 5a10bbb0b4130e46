// What must be proved for each kind of fix request. Each function says why, if
// it cannot be.

#ifndef XFER_DRIVER_FIX_PROOF_OBLIGATIONS_H
#define XFER_DRIVER_FIX_PROOF_OBLIGATIONS_H

#include "driver/fix/proof/Proof.h"
#include "driver/fix/proof/WholeProgram.h"

namespace xfer::proof {

struct ProofJob {
  const WholeProgram &P;
  const FixRequest &Request;
  /// The steps at the request's subject.
  llvm::ArrayRef<StepId> Subjects;
  /// What the other programs have left in it must still hold.
  Proof &Result;
};

llvm::Error provePinning(const ProofJob &Job);
llvm::Error proveHoisting(const ProofJob &Job);
llvm::Error proveBlockingCopy(const ProofJob &Job);
llvm::Error proveCopyKind(const ProofJob &Job);
llvm::Error proveRelease(const ProofJob &Job);
llvm::Error proveStreamChange(const ProofJob &Job);
llvm::Error proveStreamWait(const ProofJob &Job);
llvm::Error proveRowsApart(const ProofJob &Job);
llvm::Error proveLateRegistration(const ProofJob &Job);

} // namespace xfer::proof

#endif
