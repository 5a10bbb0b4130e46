// Lays a report out for a terminal.

#include "runtime-verify/io/Text.h"
#include "runtime-verify/report/RunWording.h"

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
  std::vector<std::string> Seen = explainTrace(E), Measured = explain(E);
  if (!R.isNotable(E) || (Seen.empty() && Measured.empty()))
    return;
  Out.section(placeOf(E) + ": " + statusOf(E) + " [" + E.Subject.Check + "]");
  Out.lines(2, Seen);
  Out.lines(2, Measured);
  if (const Entry *Same = R.measuredLike(E))
    return Out.line(2, "the figures are those of " + placeOf(*Same));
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

static void writeAnswer(Page &Out, const Report &R) {
  Agenda Todo = agendaOf(R);
  Out.section(headlineOf(R, Todo));
  if (!Todo.Items.empty())
    Out.table(2, agendaTable(R, Todo));
  if (const std::optional<Comparison> &Against = R.Run->Against) {
    Out.section(headlineOf(*Against, R.Run->Recorded));
    if (!Against->Changes.empty())
      Out.table(2, comparisonTable(*Against));
  }
  Out.section("Where the time went");
  Out.table(2, timeTable(R));
  Out.section("Program");
  Out.table(2, runTable(*R.Run));
}

static void writeCosts(Page &Out, const Report &R) {
  if (!R.Entries.empty())
    Out.section("Findings, by time lost");
  if (Table Notable = tracedTable(R); !Notable.Rows.empty())
    Out.table(2, std::move(Notable));
  if (std::string Folded = describeFolded(R); !Folded.empty())
    Out.line(2, Folded);
  if (!R.Unflagged.empty()) {
    Out.section("Costly, but not flagged");
    Out.table(2, unflaggedTable(R));
  }
}

std::string xfer::renderText(const Report &R) {
  Page Out;
  if (R.Run)
    writeAnswer(Out, R);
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
    writeCosts(Out, R);
  } else if (R.Entries.empty()) {
    Out.section("No findings");
  } else {
    Out.section("Findings, by time lost");
    Out.table(2, rankingTable(R));
  }
  for (const Entry &E : R.Entries)
    writeEntry(Out, E, R);
  return Out.Text;
}
