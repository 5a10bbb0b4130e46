// Applies fixes in memory and lints the result, so that only fixes that are
// seen to work are written.

#ifndef XFER_DRIVER_FIX_DRYRUN_H
#define XFER_DRIVER_FIX_DRYRUN_H

#include "driver/session/Session.h"

namespace xfer::driver {

struct ChangedFile {
  std::string Before, After;
};

/// The outcome for a warning.
struct FixResult {
  enum class Kind { Applied, Unsafe, Skipped };

  Kind Is;
  /// In the text as it was.
  std::string File;
  unsigned Line;
  /// The title of the fix, or why it is skipped.
  std::string Text;
  /// What an applied fix changes, which need not hold the warning.
  std::string EditedFile;
};

struct DryRun {
  /// By real path.
  std::map<std::string, ChangedFile> Files;
  /// Ordered by place.
  std::vector<FixResult> Results;
  /// Fixes that can be applied together to the files as they were.
  std::vector<Fix> FirstRound;
};

struct DryRunOptions {
  bool Unsafe = false;
  /// A fix that overlaps another gets its turn in a later round.
  bool SeveralRounds = true;
  /// Lints all that the run analysed, whichever findings it reported.
  llvm::function_ref<llvm::Expected<Report>(Session &)> Lint;
};

/// \p Found has been through `findFixes`. No file is changed.
llvm::Expected<DryRun> dryRun(const Report &Found, const Session &Run,
                              const DryRunOptions &Opts);

} // namespace xfer::driver

#endif
