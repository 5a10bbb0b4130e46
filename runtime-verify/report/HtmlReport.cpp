// Lays a report out as one self-contained page.

#include "runtime-verify/report/Charts.h"
#include "runtime-verify/report/RunWording.h"
#include "runtime-verify/report/Sources.h"

using namespace xfer;

static constexpr struct {
  std::string_view Name, Text;
} Styles[] = {
#include "runtime-verify/report/Styles.inc"
};

using EntryList = std::vector<const Entry *>;

static std::string anchorOf(const Entry *E, const Report &R) {
  return E->IsFlagged ? "finding-" + std::to_string(E - R.Entries.data() + 1)
                      : "line-" + std::to_string(E - R.Unflagged.data() + 1);
}

/// The first rows link to \p Anchors.
static Markup drawTable(const Table &T,
                        const std::vector<std::string> &Anchors = {}) {
  auto DrawRow = [&](const char *Tag, const Row &Cells,
                     const std::string &Anchor) {
    Markup Line;
    for (size_t I = 0; I < Cells.size(); ++I) {
      Markup Cell = Cells[I];
      if (I == 0 && !Anchor.empty())
        Cell = element("a", {{"href", "#" + Anchor}}, Cell);
      Line += element(Tag, {{"class", T.Alignment.substr(I, 1)}}, Cell);
    }
    return element("tr", Line);
  };
  Markup Head, Body;
  if (!T.Heading.empty())
    Head = element("thead", DrawRow("th", T.Heading, ""));
  for (size_t I = 0; I < T.Rows.size(); ++I)
    Body += DrawRow("td", T.Rows[I], I < Anchors.size() ? Anchors[I] : "");
  return element("div", {{"class", "scroll"}},
                 element("table", Head + element("tbody", Body)));
}

static Markup drawList(const std::vector<std::string> &Lines) {
  Markup Items;
  for (const std::string &Line : Lines)
    Items += element("li", Line);
  return Lines.empty() ? Markup() : element("ul", Items);
}

static Markup drawTable(const Table &T, const EntryList &Rows,
                        const Report &R) {
  std::vector<std::string> Anchors;
  for (const Entry *E : Rows)
    Anchors.push_back(anchorOf(E, R));
  return Rows.empty() ? Markup() : drawTable(T, Anchors);
}

static Markup folded(const Markup &Summary, const Markup &Content) {
  return element("details", element("summary", Summary) + Content);
}

static Markup section(const Markup &Title, const Markup &Content) {
  return element("section", element("h2", Title) + Content);
}

/// The first few with their lines of source.
static Markup drawNotes(const Finding &F, const std::string &Directory) {
  constexpr size_t MostShown = 4;
  Markup Shown, More;
  for (size_t I = 0; I < F.Notes.size(); ++I) {
    const auto &[Message, Where] = F.Notes[I];
    Markup Item = Where.Line ? Where.str() + ": " + Message : Message;
    if (I < MostShown && Where.Line && Where != F.Where)
      Item += drawSource({Where.File, Where.Line, Where.Line}, Directory, 0);
    (I < MostShown ? Shown : More) += element("li", Item);
  }
  if (F.Notes.size() <= MostShown)
    return element("ul", Shown);
  return element("ul", Shown) +
         folded(formatCount(F.Notes.size() - MostShown, "more note"),
                element("ul", More));
}

static Markup drawMeasurements(const Entry &E, const Report &R) {
  std::vector<std::string> Lines = explainTrace(E);
  std::ranges::copy(explain(E), std::back_inserter(Lines));
  if (Lines.empty())
    return {};
  Markup Result = element("h3", "Measured") + drawList(Lines);
  if (const Entry *Same = R.measuredLike(E))
    return Result +
           element("p", "The figures are those of " +
                            element("a", {{"href", "#" + anchorOf(Same, R)}},
                                    placeOf(*Same)));
  if (!E.Timed.Measured.Tallies.empty())
    Result += drawTable(raceTable(E.Timed.Measured.Tallies));
  for (const Point &P : E.Timed.Measured.Points)
    Result += element("h3", titleOf(P)) + drawBars(P) + drawList(P.Skipped) +
              folded("All figures", drawTable(pointTable(P)));
  return Result;
}

static Markup drawEntry(const Entry &E, const Report &R) {
  const Finding &F = E.Subject;
  Markup Card = element("h2", placeOf(E) + " " + element("small", F.Check));
  Card += element("p", element("strong",
                               {{"class", E.isConfirmed() ? "confirmed" : ""}},
                               E.IsFlagged ? statusOf(E) : "not flagged"));
  Card += element("p", F.Message) + drawSource(F.Where, R.Directory, 2) +
          drawNotes(F, R.Directory);
  if (!F.Advice.empty())
    Card += element("p", element("strong", "Advice: ") + F.Advice);
  Card += drawDiff(F.Edits, R.Directory) + drawMeasurements(E, R);
  return element("section", {{"id", anchorOf(&E, R)}}, Card);
}

static Markup drawCurve(const Benchmark &Curve) {
  const std::vector<Point> &Points = Curve.Measured.Points;
  Markup Card = element("h3", titleOf(Curve));
  if (!Curve.reason().empty())
    Card += element("p", "not measured: " + Curve.reason());
  Card += drawCurves(Points) + drawList(Curve.Planned.Remarks);
  if (!Points.empty())
    Card += drawList(describeCrossovers(Curve)) +
            folded("All figures", drawTable(sweepTable(Points)));
  return element("div", Card);
}

static EntryList notableEntries(const Report &R) {
  EntryList Found;
  for (const Entry &E : R.Entries)
    if (R.isNotable(E))
      Found.push_back(&E);
  return Found;
}

static Markup drawFindings(const Report &R) {
  Markup Body = section("Findings, by time lost",
                        R.Entries.empty()
                            ? element("p", "No findings.")
                            : drawTable(rankingTable(R), notableEntries(R), R));
  for (const Entry &E : R.Entries)
    Body += drawEntry(E, R);
  return Body;
}

/// What is worth doing comes first, whether or not it was flagged.
static Markup drawRun(const Report &R) {
  Agenda Todo = agendaOf(R);
  Markup Body =
      element("section", {{"class", "answer"}},
              element("h2", headlineOf(R, Todo)) + drawSlices(slicesOf(R)) +
                  drawTable(agendaTable(R, Todo), Todo.Items, R));
  if (const std::optional<Comparison> &Against = R.Run->Against)
    Body += section(headlineOf(*Against, R.Run->Recorded),
                    drawTable(comparisonTable(*Against)));
  for (const Entry *E : Todo.Items)
    Body += drawEntry(*E, R);

  EntryList Notable = notableEntries(R);
  Markup Findings = drawTable(tracedTable(R), Notable, R);
  if (std::string Rest = describeFolded(R); !Rest.empty())
    Findings += folded(Rest, drawTable(tracedTable(R, /*Notable=*/false)));
  if (!R.Entries.empty())
    Body += section("Findings, by time lost", Findings);
  for (const Entry *E : Notable)
    if (std::ranges::count(Todo.Items, E) == 0)
      Body += drawEntry(*E, R);
  if (!R.Unflagged.empty())
    Body += section("Costly, but not flagged", drawTable(unflaggedTable(R)));
  return Body + section("Program", drawTable(runTable(*R.Run)));
}

static Markup drawBody(const Report &R) {
  Markup Body;
  if (!R.Problems.empty())
    Body += element("section", {{"class", "problems"}},
                    element("h2", "Problems") + drawList(R.Problems));
  if (R.Run)
    Body += drawRun(R);
  else if (!R.IsProfile)
    Body += drawFindings(R);
  if (R.Host)
    Body += section("Machine", drawTable(machineTable(*R.Host)));

  Markup Charts;
  for (const Benchmark &Curve : R.Curves)
    Charts += drawCurve(Curve);
  if (!R.Curves.empty())
    Body += section("This machine, by size",
                    element("div", {{"class", "charts"}}, Charts));
  return Body;
}

std::string xfer::renderHtml(const Report &R) {
  const char *Title = R.IsProfile ? "Transfer profile" : "Transfer costs";
  Markup Head = Markup::trusted(
      R"(<meta charset="utf-8">)"
      R"(<meta name="viewport" content="width=device-width, initial-scale=1">)");
  Head += element("title", Title) +
          element("style", Markup::trusted(Styles[0].Text));
  Markup Page = element("head", Head) +
                element("body", element("h1", Title) + drawBody(R));
  return "<!DOCTYPE html>\n" + element("html", {{"lang", "en"}}, Page).str() +
         "\n";
}
