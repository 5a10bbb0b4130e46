// Finds the lines to remove and add, by Myers's greedy search, and groups them
// into hunks.

#include "driver/fix/Diff.h"
#include "driver/report/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"
#include <ranges>

using namespace llvm;

namespace xfer::driver {

constexpr size_t ContextLines = 3;
/// The search takes the square of its cost in time and memory, so a longer diff
/// is found in parts.
constexpr size_t MaxCost = 256;

namespace {

struct Line {
  char Mark;
  /// With its end, if it has one.
  StringRef Text;
};

} // namespace

static std::vector<StringRef> linesOf(StringRef Text) {
  std::vector<StringRef> Lines;
  while (!Text.empty()) {
    Lines.push_back(Text.take_front(Text.split('\n').first.size() + 1));
    Text = Text.drop_front(Lines.back().size());
  }
  return Lines;
}

/// Aligns as much of the start of \p Old and \p New as `MaxCost` changes allow,
/// and drops that from them.
static std::vector<Line> alignFront(ArrayRef<StringRef> &Old,
                                    ArrayRef<StringRef> &New) {
  // Reach[Cost][Added]: how many old lines are used up at best, by so many
  // changes, of which so many add a line.
  std::vector<std::vector<size_t>> Reach;
  auto NewIndex = [](size_t At, size_t Cost, size_t Added) {
    return At + Added - (Cost - Added);
  };
  auto EndsByAdding = [&](size_t Cost, size_t Added) {
    return Added == Cost ||
           (Added != 0 && Reach[Cost - 1][Added - 1] > Reach[Cost - 1][Added]);
  };
  auto Start = [&](size_t Cost, size_t Added) {
    return Cost == 0                   ? 0
           : EndsByAdding(Cost, Added) ? Reach[Cost - 1][Added - 1]
                                       : Reach[Cost - 1][Added] + 1;
  };
  auto Progress = [&](size_t Added) {
    size_t At = Reach[MaxCost][Added], To = NewIndex(At, MaxCost, Added);
    return At <= Old.size() && To <= New.size() ? At + To : 0;
  };
  size_t Cost = 0, Added = 0;
  while (true) {
    Reach.resize(Cost + 1);
    size_t At = Start(Cost, Added), To = NewIndex(At, Cost, Added);
    for (; At < Old.size() && To < New.size() && Old[At] == New[To]; ++To)
      ++At;
    Reach[Cost].push_back(At);
    if (At == Old.size() && To == New.size())
      break;
    if (++Added <= Cost)
      continue;
    if (Cost == MaxCost) {
      Added =
          std::ranges::max(std::views::iota(size_t{0}, Cost + 1), {}, Progress);
      break;
    }
    ++Cost;
    Added = 0;
  }
  size_t OldUsed = Reach[Cost][Added], NewUsed = NewIndex(OldUsed, Cost, Added);

  std::vector<Line> Lines;
  for (;; --Cost) {
    size_t First = Start(Cost, Added);
    for (StringRef Same : reverse(Old.slice(First, Reach[Cost][Added] - First)))
      Lines.push_back({' ', Same});
    if (Cost == 0)
      break;
    if (EndsByAdding(Cost, Added))
      Lines.push_back({'+', New[NewIndex(First, Cost, Added--) - 1]});
    else
      Lines.push_back({'-', Old[First - 1]});
  }
  std::ranges::reverse(Lines);
  Old = Old.drop_front(OldUsed);
  New = New.drop_front(NewUsed);
  return Lines;
}

static std::vector<Line> align(ArrayRef<StringRef> Old,
                               ArrayRef<StringRef> New) {
  std::vector<Line> Lines;
  while (!Old.empty() || !New.empty())
    append_range(Lines, alignFront(Old, New));
  return Lines;
}

/// Quoted as in C where it must be, which both `patch` and git read.
static std::string header(StringRef Side, StringRef Name) {
  std::string Path = (Side + Name.ltrim('/')).str();
  if (printable(Path) == Path && Path.find_first_of(" \"\\") == Path.npos)
    return Path;
  std::string Quoted;
  raw_string_ostream(Quoted).write_escaped(Path);
  return '"' + Quoted + '"';
}

static void printLine(const Line &Each, raw_ostream &Out) {
  if (Each.Mark != ' ')
    Out.changeColor(Each.Mark == '+' ? raw_ostream::GREEN : raw_ostream::RED);
  Out << Each.Mark;
  StringRef Text = Each.Text;
  bool IsEnded = Text.consume_back("\n");
  if (Out.is_displayed())
    Out << join(map_range(split(Text.rtrim('\r'), '\t'), printable), "\t");
  else
    Out << Text;
  if (Each.Mark != ' ')
    Out.resetColor();
  Out << (IsEnded ? "\n" : "\n\\ No newline at end of file\n");
}

void printDiff(StringRef Name, StringRef Before, StringRef After,
               raw_ostream &Out) {
  std::vector<Line> Lines = align(linesOf(Before), linesOf(After));
  // All changes lie in hunks, so those count what either side lacks.
  size_t Added = 0, Removed = 0;
  auto Range = [](size_t Begin, ArrayRef<Line> Hunk, char Foreign,
                  size_t &ForeignSoFar) {
    size_t Count =
        count_if(Hunk, [&](const Line &Each) { return Each.Mark != Foreign; });
    size_t Earlier = Begin - ForeignSoFar;
    ForeignSoFar += Hunk.size() - Count;
    return utostr(Earlier + (Count != 0)) + "," + utostr(Count);
  };

  Out << "--- " << header("a/", Name) << "\n+++ " << header("b/", Name) << '\n';
  for (size_t Next = 0; Next < Lines.size(); ++Next) {
    if (Lines[Next].Mark == ' ')
      continue;
    size_t Begin = Next - std::min(Next, ContextLines), Last = Next;
    for (; Next + 1 < Lines.size() && Next - Last <= 2 * ContextLines; ++Next)
      if (Lines[Next + 1].Mark != ' ')
        Last = Next + 1;
    size_t End = std::min(Last + 1 + ContextLines, Lines.size());
    ArrayRef<Line> Hunk = ArrayRef(Lines).slice(Begin, End - Begin);
    Out << "@@ -" << Range(Begin, Hunk, '+', Added) << " +"
        << Range(Begin, Hunk, '-', Removed) << " @@\n";
    for (const Line &Each : Hunk)
      printLine(Each, Out);
  }
}

} // namespace xfer::driver
