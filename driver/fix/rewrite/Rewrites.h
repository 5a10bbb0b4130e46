// One rewrite for each kind of fix request. The proof has shown that the change
// keeps what the program does. A rewrite makes the edits, or else says why the
// text does not allow them.

#ifndef XFER_DRIVER_FIX_REWRITE_REWRITES_H
#define XFER_DRIVER_FIX_REWRITE_REWRITES_H

#include "driver/fix/proof/Proof.h"
#include "driver/fix/rewrite/Editor.h"

namespace xfer::rewrite {

struct RewriteJob {
  const FixRequest &Request;
  const proof::Proof &Known;
  const Syntax &Code;
  /// What is written at the request's subject.
  const clang::Expr &Subject;
  Editor &Text;
};

llvm::Expected<driver::Fix> pinBuffer(const RewriteJob &Job);
llvm::Expected<driver::Fix> makeCopyBlocking(const RewriteJob &Job);
llvm::Expected<driver::Fix> hoistAllocation(const RewriteJob &Job);
llvm::Expected<driver::Fix> hoistObject(const RewriteJob &Job);
llvm::Expected<driver::Fix> registerAfterFill(const RewriteJob &Job);
llvm::Expected<driver::Fix> correctCopyKind(const RewriteJob &Job);
llvm::Expected<driver::Fix> correctRelease(const RewriteJob &Job);
llvm::Expected<driver::Fix> passStream(const RewriteJob &Job);
llvm::Expected<driver::Fix> waitForStream(const RewriteJob &Job);
llvm::Expected<driver::Fix> copyRowsAtOnce(const RewriteJob &Job);

} // namespace xfer::rewrite

#endif
