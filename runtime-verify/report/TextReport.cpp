// Lays a report out for a terminal.

#include "runtime-verify/io/Text.h"
#include "runtime-verify/report/Wording.h"

using namespace xfer;

static size_t widthOf(const std::string &Text) {
  return std::ranges::count_if(Text, [](char C) { return (C & 0xc0) != 0x80; });
}

namespace {

/// All text passes through here, and is made printable on the way.
class Page {
public:
  void section(const std::string &Title) {
    if (!Text.empty())
      Text += '\n';
    line(0, Title);
  }

  void line(size_t Indent, const std::string &Line) {
    Text.append(Indent, ' ').append(printable(Line));
    Text.erase(Text.find_last_not_of(' ') + 1).push_back('\n');
  }

  void lines(size_t Indent, const std::vector<std::string> &Lines) {
    for (const std::string &Line : Lines)
      line(Indent, Line);
  }

  void table(size_t Indent, Table T);

  std::string Text;
};

} // namespace

void Page::table(size_t Indent, Table T) {
  if (!T.Heading.empty())
    T.Rows.insert(T.Rows.begin(), T.Heading);
  std::vector<size_t> Widths(T.Alignment.size());
  for (Row &Cells : T.Rows) {
    for (size_t I = 0; I < Cells.size(); ++I) {
      Cells[I] = printable(Cells[I]);
      Widths[I] = std::max(Widths[I], widthOf(Cells[I]));
    }
  }
  for (Row &Cells : T.Rows) {
    for (size_t I = 0; I < Cells.size(); ++I)
      Cells[I].insert(T.Alignment[I] == 'r' ? 0 : Cells[I].size(),
                      Widths[I] - widthOf(Cells[I]), ' ');
    line(Indent, join(Cells, "  "));
  }
}

static void writeEntry(Page &Out, const Entry &E, const Report &R) {
  std::vector<std::string> Explanation = explain(E, R);
  if (Explanation.empty())
    return;
  Out.section(placeOf(E) + ": " + statusOf(E) + " [" + E.Subject.Check + "]");
  Out.lines(2, Explanation);
  if (!E.Timed.Measured.Tallies.empty())
    Out.table(4, raceTable(E.Timed.Measured.Tallies));
  for (const Point &P : E.Timed.Measured.Points) {
    Out.line(2, titleOf(P));
    Out.table(4, pointTable(P));
    Out.lines(4, P.Skipped);
  }
}

static void writeCurve(Page &Out, const Benchmark &Curve) {
  Out.section(titleOf(Curve));
  if (!Curve.reason().empty())
    Out.line(2, "not measured: " + Curve.reason());
  Out.lines(2, Curve.Planned.Remarks);
  Out.table(2, sweepTable(Curve.Measured.Points));
  Out.lines(2, describeCrossovers(Curve));
}

std::string xfer::renderText(const Report &R) {
  Page Out;
  if (R.Host) {
    Out.section("Machine");
    Out.table(2, machineTable(*R.Host));
  }
  if (R.IsProfile) {
    for (const Benchmark &Curve : R.Curves)
      writeCurve(Out, Curve);
    return Out.Text;
  }
  if (R.Run) {
    Out.section("Program");
    Out.table(2, runTable(*R.Run));
  }
  Out.section(R.Entries.empty() ? "No findings" : "Findings, by time lost");
  if (!R.Entries.empty())
    Out.table(2, rankingTable(R));
  if (R.Run && !R.Run->Attributed.Unflagged.empty()) {
    Out.section("Costly, but not flagged");
    Out.table(2, unflaggedTable(*R.Run));
  }
  for (const Entry &E : R.Entries)
    writeEntry(Out, E, R);
  return Out.Text;
}
