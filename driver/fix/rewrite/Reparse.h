// Parses a source again to turn the repairs that checks suggest into fixes.

#ifndef XFER_DRIVER_FIX_REWRITE_REPARSE_H
#define XFER_DRIVER_FIX_REWRITE_REPARSE_H

#include "driver/parse/Parser.h"
#include "driver/report/Fix.h"

namespace xfer::rewrite {

/// A fix, or else why there is none.
struct Verdict {
  driver::Fix Remedy;
  std::string Refusal;
};

/// A verdict on each of \p Hints, with edits that have no basis yet. None if
/// the source has errors, since the code around those is missing from the AST.
std::optional<std::vector<Verdict>>
reparse(const driver::Command &Job, llvm::ArrayRef<const FixRequest *> Hints,
        driver::FileSystemRef FS, const driver::ParseOptions &Opts);

} // namespace xfer::rewrite

#endif
