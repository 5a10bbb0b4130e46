// Writes a report for the review pages of GitHub and GitLab.

#ifndef XFER_DRIVER_REPORT_FORGES_H
#define XFER_DRIVER_REPORT_FORGES_H

#include "driver/report/Report.h"

namespace xfer::driver {

/// As workflow commands, which GitHub Actions turns into annotations.
void printGitHub(const Report &Run, llvm::StringRef Repository,
                 llvm::raw_ostream &Out);

/// Adds the report in Markdown to the summary of the step, if this runs in one.
llvm::Error writeStepSummary(const Report &Run, llvm::StringRef Repository);

/// As a Code Quality report.
void printGitLab(const Report &Run, llvm::StringRef Repository,
                 llvm::raw_ostream &Out);

} // namespace xfer::driver

#endif
