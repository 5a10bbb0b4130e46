// The tables and sentences that the text and the HTML report share. Nothing
// here is escaped yet.

#ifndef XFER_VERIFY_REPORT_WORDING_H
#define XFER_VERIFY_REPORT_WORDING_H

#include "runtime-verify/report/Report.h"

namespace xfer {

using Row = std::vector<std::string>;

struct Table {
  /// A letter for each column: 'l' for left-aligned, 'r' for right-aligned.
  std::string Alignment;
  /// Empty for a table of facts.
  Row Heading;
  std::vector<Row> Rows;
};

Table machineTable(const Machine &M);
/// A row for each entry, in their order.
Table rankingTable(const Report &R);
/// A row for each form.
Table pointTable(const Point &P);
/// A row for each size, with the stale tries of the flagged and ordered pair.
Table raceTable(const std::vector<Tally> &Tallies);
/// A row for each size, a column for each form.
Table sweepTable(const std::vector<Point> &Sweep);

std::string placeOf(const Entry &E);
/// The verdict, or the trace's verdict, with its reason.
std::string statusOf(const Entry &E);
std::string statusOf(const Benchmark &B);
std::string formatLoss(const Entry &E);
/// What was measured, a sentence each.
std::vector<std::string> explain(const Entry &E);
std::string titleOf(const Point &P);
std::string titleOf(const Benchmark &Curve);
/// A sentence for each remedy, on the sizes at which it wins and loses.
std::vector<std::string> describeCrossovers(const Benchmark &Curve);

} // namespace xfer

#endif
