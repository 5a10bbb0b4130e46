// Shows the user's code on the page: around a place, and as a fix would change
// it.

#ifndef XFER_VERIFY_REPORT_SOURCES_H
#define XFER_VERIFY_REPORT_SOURCES_H

#include "runtime-verify/plan/Findings.h"
#include "runtime-verify/report/Markup.h"

namespace xfer {

/// Both give nothing if the file cannot be read, or has become too short.
Markup drawSource(const Place &Where, const std::string &Directory,
                  unsigned Context);
Markup drawDiff(std::vector<Edit> Edits, const std::string &Directory);

} // namespace xfer

#endif
