// The tables and sentences on a traced run, for both the text and the page.

#ifndef XFER_VERIFY_REPORT_RUNWORDING_H
#define XFER_VERIFY_REPORT_RUNWORDING_H

#include "runtime-verify/report/Savings.h"
#include "runtime-verify/report/Wording.h"

namespace xfer {

/// The one sentence that the report opens with.
std::string headlineOf(const Report &R, const Agenda &Todo);
Table agendaTable(const Report &R, const Agenda &Todo);
Table timeTable(const Report &R);
Table runTable(const TracedRun &Run);
/// A row for each entry that is notable, or for each of the others.
Table tracedTable(const Report &R, bool Notable = true);
/// The line for the others. Empty if there are none.
std::string describeFolded(const Report &R);
Table unflaggedTable(const Report &R);
std::string headlineOf(const Comparison &Against, const Trace &Now);
Table comparisonTable(const Comparison &Against);
/// What was seen of an entry, and how its saving comes about.
std::vector<std::string> explainTrace(const Entry &E);

} // namespace xfer

#endif
