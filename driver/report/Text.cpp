// Writes a report for people, in the manner of Clang's diagnostics.

#include "driver/report/Text.h"
#include "driver/report/Coverage.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Unicode.h"

using namespace llvm;

namespace xfer::driver {

constexpr size_t TabStop = 8;
constexpr size_t ManyWarnings = 10, FirstToRead = 3;
/// A longer line, such as generated code has, is shown from near the caret.
constexpr size_t MaxSnippetBytes = 200, BytesBeforeCaret = 40;

/// Takes the first character off \p Text, and returns how it is shown.
static std::string takeCharacter(StringRef &Text) {
  const UTF8 *End = Text.bytes_begin();
  UTF32 Code = 0;
  bool IsLegal = convertUTF8Sequence(&End, Text.bytes_end(), &Code,
                                     strictConversion) == conversionOK;
  StringRef Bytes = Text.take_front(IsLegal ? End - Text.bytes_begin() : 1);
  Text = Text.drop_front(Bytes.size());
  if (!IsLegal)
    return "<" + toHex(Bytes) + ">";
  if (sys::unicode::isPrintable(Code) && !sys::unicode::isFormatting(Code) &&
      Code != 0x2028 && Code != 0x2029)
    return Bytes.str();
  return "<U+" + utohexstr(Code, /*LowerCase=*/false, Code > 0xFFFF ? 6 : 4) +
         ">";
}

std::string printable(StringRef Text) {
  std::string Result;
  while (!Text.empty())
    Result += takeCharacter(Text);
  return Result;
}

namespace {

struct Level {
  StringRef Name;
  raw_ostream::Colors Colour;
  bool BoldMessage;
};

constexpr Level ErrorLevel = {"error", raw_ostream::RED, true};
constexpr Level WarningLevel = {"warning", raw_ostream::MAGENTA, true};
constexpr Level NoteLevel = {"note", raw_ostream::CYAN, false};
constexpr Level RemarkLevel = {"remark", raw_ostream::BLUE, false};

class Printer {
public:
  Printer(StringRef Directory, SourceTexts &Texts, raw_ostream &Out)
      : Directory(Directory), Texts(Texts), Out(Out) {}

  void heading(const Place &Where, const Level &Kind, const Twine &Message);
  void snippet(const Place &Where);

  void diagnostic(const Place &Where, const Level &Kind, const Twine &Message,
                  ArrayRef<Note> Notes) {
    heading(Where, Kind, Message);
    snippet(Where);
    for (const Note &Each : Notes)
      diagnostic(Each.Where.isValid() ? Each.Where : Where, NoteLevel,
                 Each.Text, {});
  }

private:
  StringRef Directory;
  SourceTexts &Texts;
  raw_ostream &Out;
};

} // namespace

static void printLine(const Twine &Origin, const Level &Kind,
                      const Twine &Message, raw_ostream &Out) {
  Out.changeColor(raw_ostream::SAVEDCOLOR, /*Bold=*/true)
      << printable(Origin.str()) << ": ";
  Out.changeColor(Kind.Colour, /*Bold=*/true) << Kind.Name << ": ";
  Out.resetColor();
  if (Kind.BoldMessage)
    Out.changeColor(raw_ostream::SAVEDCOLOR, /*Bold=*/true);
  Out << printable(Message.str());
  Out.resetColor() << '\n';
}

void Printer::heading(const Place &Where, const Level &Kind,
                      const Twine &Message) {
  std::string Origin = shortPath(Directory, Where.File).str();
  if (Where.isValid())
    Origin += ":" + utostr(Where.Line) + ":" + utostr(Where.Column);
  printLine(Origin, Kind, Message, Out);
}

void Printer::snippet(const Place &Where) {
  std::optional<StringRef> Line = Texts.line(Where);
  if (!Line)
    return;
  size_t Caret = std::min<size_t>(Where.Column - 1, Line->size());
  size_t End = Where.EndLine > Where.Line ? Line->size() : Where.EndColumn - 1;

  std::string Code, Marks;
  StringRef Rest = *Line;
  Rest.consume_front(ByteOrderMark);
  if (Caret + BytesBeforeCaret > MaxSnippetBytes &&
      Line->size() > MaxSnippetBytes) {
    Rest = Line->drop_front(Caret - BytesBeforeCaret);
    Code = "...";
    Marks = "   ";
  }
  for (size_t Stop = Rest.size() - std::min(Rest.size(), MaxSnippetBytes);
       Rest.size() > Stop;) {
    size_t Offset = Line->size() - Rest.size(), Column = Marks.size();
    std::string Shown = Rest.consume_front("\t")
                            ? std::string(TabStop - Column % TabStop, ' ')
                            : takeCharacter(Rest);
    Code += Shown;
    Marks.append(std::max(sys::unicode::columnWidthUTF8(Shown), 0),
                 Offset >= Caret && Offset < End ? '~' : ' ');
    if (Offset == Caret && Column < Marks.size())
      Marks[Column] = '^';
  }
  if (!Rest.empty())
    Code += "...";
  if (Caret == Line->size())
    Marks += '^';

  std::string Number = utostr(Where.Line);
  unsigned Gutter = std::max<size_t>(Number.size() + 1, 5);
  Out << right_justify(Number, Gutter) << " | " << Code << '\n';
  Out.indent(Gutter) << " | ";
  Out.changeColor(raw_ostream::GREEN, /*Bold=*/true)
      << StringRef(Marks).rtrim();
  Out.resetColor() << '\n';
}

void printWarnings(const Report &Run, SourceTexts &Texts, raw_ostream &Out) {
  Printer Print(Run.Directory, Texts, Out);
  for (const Warning &Each : Run.Warnings) {
    const Finding &What = Each.What;
    Print.diagnostic(What.Where, WarningLevel,
                     What.Message + " [" + What.Check + "]", {});
    for (const Note &Detail : abridgedNotes(What))
      if (Detail.Where.isValid())
        Print.diagnostic(Detail.Where, NoteLevel, Detail.Text, {});
      else
        Print.heading(What.Where, NoteLevel, Detail.Text);
    Print.heading(What.Where, NoteLevel, adviceNote(What));
  }
  if (Run.ListsCoverage)
    for (const Remark &Each : remarksOn(Run.Understood))
      Print.heading(Each.Where, RemarkLevel,
                    Each.Text + " [" + Each.Status + "]");
}

void printError(const Twine &Message, raw_ostream &Out) {
  printLine("xfer-tidy", ErrorLevel, Message, Out);
}

void printRemark(const Twine &Message, raw_ostream &Out) {
  printLine("xfer-tidy", NoteLevel, Message, Out);
}

static std::string counted(size_t Count, StringRef Noun) {
  return utostr(Count) + " " + Noun.str() + (Count == 1 ? "" : "s");
}

namespace {
/// A header that was not found, or several from one directory.
struct MissingLibrary {
  Place First;
  SetVector<StringRef> Errors, Sources;

  void add(StringRef Source, const Place &Where, StringRef Error) {
    if (Errors.empty())
      First = Where;
    Errors.insert(Error);
    Sources.insert(Source);
  }

  std::string describe() const {
    std::string Text = Errors.front().str();
    if (Errors.size() > 1)
      Text +=
          ", nor " + counted(Errors.size() - 1, "other") + " of its directory";
    return Text + "; needed by " + counted(Sources.size(), "file") +
           "; install or generate it, and pass -p BUILD-DIR, or -IDIR after --";
  }
};
} // namespace

void printErrors(const Report &Run, SourceTexts &Texts, raw_ostream &Out) {
  Printer Print(Run.Directory, Texts, Out);
  for (const Note &Each : Run.ConfigRemarks)
    Print.diagnostic(Each.Where, RemarkLevel, Each.Text, {});
  std::set<std::pair<Place, StringRef>> Shown;
  MapVector<StringRef, MissingLibrary> Missing;
  for (const auto &[File, Errors] : Run.Broken) {
    // Any other error may follow from what such a header declares.
    bool LacksHeader =
        any_of(Errors, std::mem_fn(&ParseError::isMissingHeader));
    for (const ParseError &Each : Errors) {
      Place Where = Each.Where.isValid() ? Each.Where : Place{File};
      if (Each.isMissingHeader())
        Missing[StringRef(Each.Message).split('/').first].add(File, Where,
                                                              Each.Message);
      else if (!LacksHeader && Shown.emplace(Where, Each.Message).second)
        Print.diagnostic(Where, ErrorLevel, Each.Message, Each.Notes);
    }
  }
  for (const MissingLibrary &Each : make_second_range(Missing))
    Print.heading(Each.First, ErrorLevel, Each.describe());
  for (const ParseError &Each : Run.BadComments)
    Print.diagnostic(Each.Where, ErrorLevel, Each.Message, {});
  for (const auto &[File, Reason] : Run.Failures)
    printError("'" + shortPath(Run.Directory, File) +
                   "' was not analysed: " + Reason,
               Out);
}

void printFirstToRead(const Report &Run, raw_ostream &Out) {
  if (Run.Warnings.size() < ManyWarnings)
    return;
  Out << "xfer-tidy: read these first:\n";
  std::vector<const Warning *> Ordered = byRank(Run);
  for (const Warning *Each : ArrayRef(Ordered).take_front(FirstToRead)) {
    const Finding &What = Each->What;
    Out << "  " << Each->Rank << ". " << What.Check << " at "
        << printable(shortPath(Run.Directory, What.Where.File)) << ':'
        << What.Where.Line << " (" << printable(What.Reason) << ")\n";
  }
}

void printSummary(const Report &Run, raw_ostream &Out) {
  size_t High = count_if(Run.Warnings, [](const Warning &Each) {
    return Each.What.Weight == Impact::High;
  });
  Out << "xfer-tidy: " << counted(Run.Warnings.size(), "warning");
  if (High != 0)
    Out << " (" << High << " of high impact)";
  Out << " in " << counted(Run.Files - Run.Failures.size(), "file");
  auto Add = [&](size_t Count, const Twine &Text) {
    if (Count != 0)
      Out << "; " << Text;
  };
  Add(Run.BelowTop, Twine(Run.BelowTop) + " more of lower rank");
  Add(Run.Suppressed, Twine(Run.Suppressed) + " suppressed by NOLINT");
  Add(Run.InBaseline, Twine(Run.InBaseline) + " in the baseline");
  Add(Run.Filtered, Twine(Run.Filtered) + " filtered out");
  Add(Run.Excluded, counted(Run.Excluded, "file") + " excluded");
  Add(Run.Broken.size(),
      counted(Run.Broken.size(), "file") + " with errors, analysed in part");
  Add(Run.Failures.size(),
      counted(Run.Failures.size(), "file") + " not analysed");
  Add(Run.BrokenElsewhere,
      counted(Run.BrokenElsewhere, "other file") + " not analysed in full");
  const Coverage &Seen = Run.Understood;
  Out << "; " << Seen.judgedTransfers() << " of "
      << counted(Seen.transfers(), "transfer") << " judged";
  Out << "; "
      << (Seen.Cuts.empty()
              ? "nothing cut"
              : "cut short in " + counted(Seen.Cuts.size(), "place"))
      << '\n';
}

void printStatistics(const RunStatistics &Stats, raw_ostream &Out) {
  auto Row = [&](StringRef Name) -> raw_ostream & {
    return Out << left_justify((Name + ":").str(), 34);
  };
  Row("files from the cache") << Stats.Cached << '\n';
  Row("files parsed") << Stats.Parsed << '\n';
  Row("  with a precompiled header") << Stats.Precompiled << '\n';
  Row("files parsed again for fixes") << Stats.ParsedForFixes << '\n';
  Row("peak memory of a worker") << (Stats.PeakWorkerMemory >> 20) << " MiB\n";
  Row("time to parse and load") << format("%.3f s\n", Stats.Loading.count());
  Row("time to link and analyse") << format("%.3f s\n", Stats.Analysis.count());
  Row("analysis from the cache") << (Stats.AnalysisCached ? "yes\n" : "no\n");
  for (const auto &[Name, Count] : Stats.Flow)
    Row(Name) << Count << '\n';
}

void printProgress(size_t Done, size_t Total, raw_ostream &Out) {
  constexpr size_t Width = 30;
  Out << "\r\x1B[K";
  if (Done < Total) {
    size_t Filled = Width * Done / Total;
    Out << '[' << std::string(Filled, '#') << std::string(Width - Filled, '-')
        << "] " << Done << " of " << counted(Total, "file") << " parsed";
  }
  Out.flush();
}

} // namespace xfer::driver
