// Carries out `--fix`, `--diff` and `--export-fixes`.

#ifndef XFER_DRIVER_FIX_OUTPUT_H
#define XFER_DRIVER_FIX_OUTPUT_H

#include "driver/fix/DryRun.h"

namespace xfer::driver {

struct FixOptions {
  bool Apply = false, ShowDiff = false, Unsafe = false;
  std::string ExportFile;

  bool wantsFixes() const { return Apply || ShowDiff || !ExportFile.empty(); }
  /// Whether the fixes go to standard output in place of the report.
  bool takesOutput() const { return ShowDiff || ExportFile == "-"; }
  /// Refuses options that would do nothing, or harm.
  llvm::Error validate(bool PrintsReport) const;
};

/// \p Found has been through `findFixes`. Says on standard error what became of
/// each fix; with \p Quiet, only of those that were not made.
llvm::Error
outputFixes(const Report &Found, Session &Run, const FixOptions &Opts,
            bool Quiet,
            llvm::function_ref<llvm::Expected<Report>(Session &)> Lint);

/// Replaces the file at once, with the same mode and owner. Returns false, and
/// leaves it alone, if it no longer holds `Change.Before`.
llvm::Expected<bool> replaceFile(llvm::StringRef Path,
                                 const ChangedFile &Change);

} // namespace xfer::driver

#endif
