// Lines of source, as markup.

#include "runtime-verify/report/Sources.h"
#include <algorithm>
#include <span>

using namespace xfer;

static std::string withoutTabs(const std::string &Line) {
  return join(split(Line, '\t'), "    ");
}

Markup xfer::drawSource(const Place &Where, const std::string &Directory,
                        unsigned Context) {
  constexpr unsigned MaxLines = 12;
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
    Lines +=
        element(Flagged ? "mark" : "span", element("small", Number) + "  " +
                                               withoutTabs(Source[Line - 1]));
  }
  return element("pre", Lines);
}

/// For edits that share lines, in their order.
static Markup drawHunk(std::span<const Edit> Edits,
                       const std::vector<std::string> &Source) {
  unsigned First = Edits.front().Where.Line;
  std::vector<std::string> Old(Source.begin() + First - 1,
                               Source.begin() + Edits.back().Where.EndLine);
  std::string Text = join(Old, "\n") + "\n";
  auto OffsetOf = [&](unsigned Line, unsigned Column) {
    size_t Offset = std::min<size_t>(Column - 1, Old[Line - First].size());
    for (const std::string &Before : std::span(Old).first(Line - First))
      Offset += Before.size() + 1;
    return Offset;
  };
  for (; !Edits.empty(); Edits = Edits.first(Edits.size() - 1)) {
    const Edit &Last = Edits.back();
    size_t Begin = OffsetOf(Last.Where.Line, Last.Column);
    Text.replace(Begin, OffsetOf(Last.Where.EndLine, Last.EndColumn) - Begin,
                 Last.Text);
  }
  std::erase(Text, '\r');
  std::vector<std::string> New = split(Text, '\n');

  Markup Lines =
      element("span", element("small", "line " + std::to_string(First)));
  for (const std::string &Line : Old)
    if (std::ranges::count(New, Line) == 0)
      Lines += element("del", "- " + withoutTabs(Line));
  for (const std::string &Line : New)
    Lines += std::ranges::count(Old, Line)
                 ? element("span", "  " + withoutTabs(Line))
                 : element("ins", "+ " + withoutTabs(Line));
  return Lines;
}

Markup xfer::drawDiff(std::vector<Edit> Edits, const std::string &Directory) {
  if (Edits.empty())
    return {};
  auto BeginOf = [](const Edit &E) {
    return std::pair(E.Where.Line, E.Column);
  };
  auto EndOf = [](const Edit &E) {
    return std::pair(E.Where.EndLine, E.EndColumn);
  };
  std::ranges::sort(Edits, {}, [&](const Edit &E) {
    return std::pair(BeginOf(E), EndOf(E));
  });
  std::vector<std::string> Source = readSource(Directory, Edits[0].Where.File);
  std::pair Reached(1U, 1U);
  for (const Edit &Each : Edits) {
    if (BeginOf(Each) < Reached || EndOf(Each) < BeginOf(Each) ||
        Each.Where.EndLine > Source.size())
      return {};
    Reached = EndOf(Each);
  }

  Markup Hunks;
  for (size_t First = 0, End = 1; First < Edits.size(); ++End)
    if (End == Edits.size() ||
        Edits[End].Where.Line > Edits[End - 1].Where.EndLine) {
      Hunks += drawHunk(std::span(Edits).subspan(First, End - First), Source);
      First = End;
    }
  return element("pre", Hunks);
}
