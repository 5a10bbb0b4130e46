// The six repairs. Each proves from the syntax that its edits are complete and
// keep the program's results, or else says why it makes none.

#ifndef XFER_DRIVER_FIX_REWRITE_REWRITES_H
#define XFER_DRIVER_FIX_REWRITE_REWRITES_H

#include "checks/Finding.h"
#include "driver/fix/rewrite/Editor.h"

namespace xfer::rewrite {

struct Request {
  const FixRequest &Hint;
  const Syntax &Code;
  /// What is written at the hint's subject.
  const clang::Expr &Subject;
  Editor &Text;
};

llvm::Expected<driver::Fix> pinBuffer(const Request &Job);
llvm::Expected<driver::Fix> makeCopyBlocking(const Request &Job);
llvm::Expected<driver::Fix> hoistAllocation(const Request &Job);
llvm::Expected<driver::Fix> registerAfterFill(const Request &Job);
llvm::Expected<driver::Fix> correctCopyKind(const Request &Job);
llvm::Expected<driver::Fix> correctRelease(const Request &Job);

} // namespace xfer::rewrite

#endif
