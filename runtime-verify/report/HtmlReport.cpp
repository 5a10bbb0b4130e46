// Lays a report out as one self-contained page.

#include "runtime-verify/report/Charts.h"
#include "runtime-verify/report/Wording.h"

using namespace xfer;

static constexpr struct {
  std::string_view Name, Text;
} Styles[] = {
#include "runtime-verify/report/Styles.inc"
};

static std::string anchorOf(size_t Rank) {
  return "finding-" + std::to_string(Rank + 1);
}

static Markup drawTable(const Table &T, bool LinksToEntries = false) {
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
    Body += DrawRow("td", T.Rows[I], LinksToEntries ? anchorOf(I) : "");
  return element("div", {{"class", "scroll"}},
                 element("table", Head + element("tbody", Body)));
}

static Markup drawList(const std::vector<std::string> &Lines) {
  Markup Items;
  for (const std::string &Line : Lines)
    Items += element("li", Line);
  return Lines.empty() ? Markup() : element("ul", Items);
}

static Markup folded(const char *Summary, const Markup &Content) {
  return element("details", element("summary", Summary) + Content);
}

static Markup section(const char *Title, const Markup &Content) {
  return element("section", element("h2", Title) + Content);
}

static Markup drawSource(const Place &Where, const std::string &Directory) {
  constexpr unsigned Context = 2, MaxLines = 12;
  std::vector<std::string> Source = readSource(Directory, Where.File);
  if (Where.Line == 0 || Where.Line > Source.size())
    return {};
  size_t First = std::max(Where.Line, Context + 1) - Context;
  size_t Last = std::min(
      {size_t(Where.EndLine) + Context, First + MaxLines, Source.size()});
  Markup Lines;
  for (size_t Line = First; Line <= Last; ++Line) {
    std::string Number = std::to_string(Line);
    Number.insert(0, std::to_string(Last).size() - Number.size(), ' ');
    bool Flagged = Line >= Where.Line && Line <= Where.EndLine;
    Lines += element(Flagged ? "mark" : "span",
                     element("small", Number) + "  " +
                         join(split(Source[Line - 1], '\t'), "    "));
  }
  return element("pre", Lines);
}

static Markup drawEntry(const Report &R, size_t Rank) {
  const Entry &E = R.Entries[Rank];
  const Finding &F = E.Subject;
  Markup Card = element("h2", placeOf(E) + " " + element("small", F.Check));
  Card += element("p", element("strong",
                               {{"class", E.isConfirmed() ? "confirmed" : ""}},
                               statusOf(E)));
  Card += element("p", F.Message) + drawSource(F.Where, R.Directory);

  std::vector<std::string> Notes;
  Notes.reserve(F.Notes.size());
  for (const Note &N : F.Notes)
    Notes.push_back(N.Where.Line ? N.Where.str() + ": " + N.Message
                                 : N.Message);
  Card += drawList(Notes);
  if (!F.Advice.empty())
    Card += element("p", element("strong", "Advice: ") + F.Advice);
  if (std::vector<std::string> Lines = explain(E, R); !Lines.empty())
    Card += element("h3", "Measured") + drawList(Lines);
  if (!E.Timed.Measured.Tallies.empty())
    Card += drawTable(raceTable(E.Timed.Measured.Tallies));
  for (const Point &P : E.Timed.Measured.Points)
    Card += element("h3", titleOf(P)) + drawBars(P) + drawList(P.Skipped) +
            folded("All figures", drawTable(pointTable(P)));
  return element("section", {{"id", anchorOf(Rank)}}, Card);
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

static Markup drawBody(const Report &R) {
  Markup Body;
  if (!R.Problems.empty())
    Body += element("section", {{"class", "problems"}},
                    element("h2", "Problems") + drawList(R.Problems));
  if (R.Host)
    Body += section("Machine", drawTable(machineTable(*R.Host)));
  if (R.Run)
    Body += section("Program", drawTable(runTable(*R.Run)));
  if (!R.IsProfile)
    Body += section("Findings, by time lost",
                    R.Entries.empty()
                        ? element("p", "No findings.")
                        : drawTable(rankingTable(R), /*LinksToEntries=*/true));
  for (size_t Rank = 0; Rank < R.Entries.size(); ++Rank)
    Body += drawEntry(R, Rank);
  if (R.Run && !R.Run->Attributed.Unflagged.empty())
    Body +=
        section("Costly, but not flagged", drawTable(unflaggedTable(*R.Run)));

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
