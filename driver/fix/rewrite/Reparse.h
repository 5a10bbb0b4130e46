// Parses a source again to turn the checks' requests into fixes.

#ifndef XFER_DRIVER_FIX_REWRITE_REPARSE_H
#define XFER_DRIVER_FIX_REWRITE_REPARSE_H

#include "driver/fix/proof/Proof.h"
#include "driver/parse/Parser.h"
#include "driver/report/Fix.h"

namespace xfer::rewrite {

/// A request that has been proved.
struct Repair {
  FixRequest Request;
  proof::Proof Known;
};

/// A fix, or else why there is none.
struct FixOrRefusal {
  driver::Fix TheFix;
  std::string Refusal;
};

/// A result for each of \p Requests. The edits' `Basis` is not set yet. None if
/// the source has errors, since the code around those is missing from the AST.
std::optional<std::vector<FixOrRefusal>>
reparse(const driver::Command &Job, llvm::ArrayRef<const Repair *> Requests,
        driver::FileSystemRef FS, const driver::ParseOptions &Opts);

} // namespace xfer::rewrite

#endif
