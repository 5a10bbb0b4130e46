// What a traced run has to gain, and where its time went.

#ifndef XFER_VERIFY_REPORT_SAVINGS_H
#define XFER_VERIFY_REPORT_SAVINGS_H

#include "runtime-verify/report/Report.h"

namespace xfer {

/// What locking the pages of a traced entry's buffers would take.
double pinningSeconds(const Entry &E);

/// What following the advice would save in the run, less what that costs once.
std::optional<double> projectSaving(const Entry &E);

struct Agenda {
  /// The findings and unflagged lines that would each save a notable share of
  /// the run, the best first. No two are about the same calls.
  std::vector<const Entry *> Items;
  double Seconds = 0;
  /// The part of that which findings account for.
  double FlaggedSeconds = 0;
};

Agenda agendaOf(const Report &R);

struct Slice {
  const char *Name;
  double Seconds;
};

/// How the host spent the run, beginning with what could be saved. Threads are
/// added up.
std::vector<Slice> slicesOf(const Report &R);

} // namespace xfer

#endif
