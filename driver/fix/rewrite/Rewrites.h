// One rewrite for each kind of fix request. Each proves from the syntax that
// its edits are complete and keep the program's results, or else says why it
// makes none.

#ifndef XFER_DRIVER_FIX_REWRITE_REWRITES_H
#define XFER_DRIVER_FIX_REWRITE_REWRITES_H

#include "checks/Finding.h"
#include "driver/fix/rewrite/Editor.h"

namespace xfer::rewrite {

struct RewriteJob {
  const FixRequest &Request;
  const Syntax &Code;
  /// What is written at the request's subject.
  const clang::Expr &Subject;
  Editor &Text;
};

llvm::Expected<driver::Fix> pinBuffer(const RewriteJob &Job);
llvm::Expected<driver::Fix> makeCopyBlocking(const RewriteJob &Job);
llvm::Expected<driver::Fix> hoistAllocation(const RewriteJob &Job);
llvm::Expected<driver::Fix> registerAfterFill(const RewriteJob &Job);
llvm::Expected<driver::Fix> correctCopyKind(const RewriteJob &Job);
llvm::Expected<driver::Fix> correctRelease(const RewriteJob &Job);

} // namespace xfer::rewrite

#endif
