// Makes edits that keep the layout of the file: its indentation, its line ends
// and its comments.

#include "driver/fix/rewrite/Editor.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

using namespace clang;

namespace xfer::rewrite {

constexpr llvm::StringLiteral Blanks = " \t", LineEnds = "\r\n";

/// Edits must be UTF-8, since JSON and YAML would alter any other bytes.
static bool isUtf8(StringRef Text) {
  const llvm::UTF8 *Start = Text.bytes_begin();
  return llvm::isLegalUTF8String(&Start, Text.bytes_end());
}

static WrittenFile readWords(const Syntax &Code, FileID File) {
  StringRef Text = Code.Sources.getBufferData(File);
  WrittenFile Result{.LineEnd = Text.detectEOL()};
  std::vector<Word> &Words = Result.Words;
  Lexer Raw(Code.Sources.getLocForStartOfFile(File), Code.Context.getLangOpts(),
            Text.begin(), Text.begin(), Text.end());
  StringRef Step;
  bool InDirective = false;
  unsigned Conditions = 0;
  Token Next;
  for (Raw.LexFromRawLexer(Next); Next.isNot(tok::eof);
       Raw.LexFromRawLexer(Next)) {
    unsigned Offset = Code.Sources.getFileOffset(Next.getLocation());
    StringRef Spelling = Text.substr(Offset, Next.getLength());
    if (Next.isAtStartOfLine())
      InDirective = Next.is(tok::hash);
    else if (InDirective && Words.back().Text == "#")
      Conditions += Spelling.starts_with("if") - (Spelling == "endif");
    if (Next.isAtStartOfLine() && Step.empty() && !Words.empty() &&
        Words.back().Text == "{")
      Step = Text.slice(Text.take_front(Offset).rtrim(Blanks).size(), Offset);
    Words.push_back({Spelling, Offset, InDirective, Conditions});
    if (Next.is(tok::raw_identifier) && !InDirective)
      Result.Occurrences[Spelling].push_back(Words.back());
  }
  Result.Step = Step.empty() ? "  " : Step;
  return Result;
}

/// Those of \p Words, which are ordered, that start in \p Part.
static ArrayRef<Word> within(ArrayRef<Word> Words, Extent Part) {
  auto From = [&](unsigned Offset) {
    return std::ranges::lower_bound(Words, Offset, {}, &Word::Offset);
  };
  return {From(Part.Begin), From(std::max(Part.Begin, Part.End))};
}

Editor::Editor(const Syntax &Code, FileID File)
    : Code(Code), File(File), Text(Code.Sources.getBufferData(File)),
      Lexed(Code.once<readWords>(File)) {}

Editor::Editor(const Syntax &Code, const Stmt &Subject)
    : Editor(Code, Code.Sources.getFileID(
                       Code.Sources.getExpansionLoc(Subject.getBeginLoc()))) {}

bool Editor::holds(SourceLocation Where) const {
  return Code.Sources.getFileID(Code.Sources.getExpansionLoc(Where)) == File;
}

bool Editor::spellsOut(const Stmt &S) const {
  // The name of a function may come from a macro, as `cuMemFree_v2` does.
  SourceLocation Where = isa<CallExpr>(S) ? S.getEndLoc() : S.getBeginLoc();
  while (Code.Sources.isMacroArgExpansion(Where))
    Where = Code.Sources.getImmediateSpellingLoc(Where);
  return Where.isFileID() && holds(Where) &&
         written(S.getSourceRange()).isValid();
}

CharSourceRange Editor::written(SourceRange Tokens) const {
  return Lexer::makeFileCharRange(CharSourceRange::getTokenRange(Tokens),
                                  Code.Sources, Code.Context.getLangOpts());
}

Extent Editor::extent(SourceRange Tokens) {
  CharSourceRange Written = written(Tokens);
  if (Written.isValid() && holds(Written.getBegin()))
    return {Code.Sources.getFileOffset(Written.getBegin()),
            Code.Sources.getFileOffset(Written.getEnd())};
  Failure = Written.isValid() ? "it would change several files"
                              : "the text lies in a macro's definition";
  return {};
}

Extent Editor::extent(const Stmt &S) {
  Extent Whole = extent(S.getSourceRange());
  // In the instance of a template, `new T[N]` has a source range that ends at
  // `new`.
  for (const CXXNewExpr *New : allIn<CXXNewExpr>(S))
    if (const Expr *Count = New->getArraySize().value_or(nullptr);
        Count && New->getEndLoc() == New->getBeginLoc() && Failure.empty())
      Whole.End =
          std::max(Whole.End,
                   words({extent(*Count).End, wholeFile().End})[0].Offset + 1);
  return Whole;
}

Extent Editor::statement(const Stmt &S) {
  // A statement that ends in an OpenMP directive has a source range that ends
  // at the pragma.
  Statements Parts = childrenOf(S);
  unsigned Nested = isa<Expr, CompoundStmt, DeclStmt>(S) || Parts.empty() ||
                            isa<Expr>(Parts.back())
                        ? 0
                        : statement(*Parts.back()).End;
  Extent Whole =
      extent(Code.Sources.getExpansionRange(S.getSourceRange()).getAsRange());
  Whole.End = std::max(Whole.End, Nested);
  ArrayRef<Word> Rest = words({Whole.End, wholeFile().End});
  if (Whole.End != 0 && Text[Whole.End - 1] != ';' && !Rest.empty() &&
      Rest[0].Text == ";")
    Whole.End = Rest[0].Offset + 1;
  return Whole;
}

ArrayRef<Word> Editor::words(Extent Part) const {
  return within(Lexed.Words, Part);
}

std::optional<StringRef> Editor::wrapperOf(const Expr &Call) {
  const Stmt &Statement = Code.statementOf(Call);
  if (!spellsOut(Call) || !Code.isDiscarded(Statement))
    return std::nullopt;
  Extent Inner = extent(Call), Outer = statement(Statement);
  ArrayRef<Word> Head = words({Outer.Begin, Inner.Begin}),
                 Tail = words({Inner.End, Outer.End});
  if (!Tail.empty() && Tail.back().Text == ";")
    Tail = Tail.drop_back();
  if (Tail.empty() && Code.isDiscarded(Call))
    return "";
  if (Head.size() == 2 && Head[1].Text == "(" && Tail.size() == 1 &&
      !Code.isDiscarded(Call))
    return Head[0].Text;
  return std::nullopt;
}

bool Editor::mayHavePragma(const Stmt &Statement) {
  ArrayRef<Word> Earlier = words({0, statement(Statement).Begin});
  // `_Pragma`, or a macro that holds one, is not the end of a statement.
  auto Start = find_if(reverse(Earlier), [](const Word &Each) {
    return !Each.InDirective && is_contained({";", "{", "}"}, Each.Text);
  });
  ArrayRef<Word> Between(Start.base(), Earlier.end());
  return any_of(Between, [&](const Word &Each) {
    return Each.Text.contains_insensitive("pragma") ||
           (!Each.InDirective &&
            Code.Context.Idents.get(Each.Text).hadMacroDefinition());
  });
}

bool Editor::hasConditionalCode(Extent Part) const {
  ArrayRef<Word> Inside = words(Part);
  for (auto [Previous, Each] : zip(Inside, drop_begin(Inside, !Inside.empty())))
    if ((!Each.InDirective && Each.Conditions != Inside[0].Conditions) ||
        Each.Conditions < Inside[0].Conditions ||
        (Previous.Text == "if" && Each.Text == "constexpr"))
      return true;
  return false;
}

bool Editor::hidesUseOf(const ValueDecl &D, Extent Part) const {
  SourceLocation Start = Code.Sources.getLocForStartOfFile(File);
  auto Named = Lexed.Occurrences.find(D.getName());
  if (Named == Lexed.Occurrences.end())
    return false;
  // A local may also be used in a branch that a template discards. For other
  // names only `#if` counts, since the unparsed bodies of kernels are harmless.
  bool MayDrop = isLocal(D);
  return any_of(within(Named->second, Part), [&](const Word &Each) {
    return (MayDrop || Each.Conditions != 0) &&
           !Code.isName(Start.getLocWithOffset(Each.Offset));
  });
}

unsigned Editor::lineStart(unsigned Offset) const {
  return Text.take_front(Offset).find_last_of(LineEnds) + 1;
}

unsigned Editor::lineEnd(unsigned Offset) const {
  return std::min(Text.find_first_of(LineEnds, Offset), Text.size());
}

StringRef Editor::indentAt(unsigned Offset) const {
  unsigned Start = lineStart(Offset);
  return Text.slice(Start, Text.find_first_not_of(Blanks, Start));
}

std::string Editor::newLineAt(unsigned Offset) const {
  StringRef End = Text.substr(lineEnd(Offset));
  if (End.empty())
    End = Lexed.LineEnd;
  if (End.empty())
    End = "\n";
  return (End.take_front(End.starts_with("\r\n") ? 2 : 1) + indentAt(Offset))
      .str();
}

std::string Editor::lines(Extent Part) const {
  std::string Lines;
  for (StringRef Line : split(Text.slice(Part.Begin, Part.End), '\n')) {
    Line.consume_front(indentAt(Part.Begin));
    Lines += (Lines.empty() ? "" : "\n") + Line.rtrim('\r').str();
  }
  return Lines;
}

std::string Editor::indented(StringRef Lines, unsigned Like) const {
  return join(split(Lines, '\n'), newLineAt(Like));
}

Extent Editor::withComment(Extent Part) const {
  unsigned End = lineEnd(Part.End);
  StringRef Rest = Text.slice(Part.End, End).trim(Blanks);
  bool IsComment =
      (Rest.starts_with("//") && !Rest.ends_with("\\")) ||
      (Rest.starts_with("/*") && Rest.find("*/", 2) + 2 == Rest.size());
  return IsComment ? Extent{Part.Begin, End} : Part;
}

void Editor::replace(Extent Part, const Twine &New) {
  Edits.push_back({.Offset = Part.Begin,
                   .Length = Part.End - Part.Begin,
                   .Text = New.str()});
}

void Editor::removeLines(Extent Part) {
  unsigned Start = lineStart(Part.Begin), End = lineEnd(Part.End);
  unsigned Next =
      std::min<size_t>(Text.find_first_not_of(Blanks, Part.End), End);
  if (Next != End)
    return replace({Part.Begin, Next}, "");
  if (Start + indentAt(Start).size() != Part.Begin)
    return replace(
        {unsigned(Text.take_front(Part.Begin).rtrim(Blanks).size()), End}, "");
  End += Text.substr(End).starts_with("\r\n") ? 2 : End < Text.size();
  replace({Start, End}, "");
}

void Editor::remove(const Stmt &Statement) {
  removeLines(statement(Statement));
}

std::string Editor::cut(const Stmt &Statement) {
  Extent Part = withComment(statement(Statement));
  if (!isUtf8(text(Part)))
    Part = statement(Statement);
  removeLines(Part);
  return lines(Part);
}

std::string Editor::cutDeclarator(const DeclStmt &Declaration,
                                  const VarDecl &Variable) {
  Extent Whole = statement(Declaration), Name = extent(Variable.getLocation());
  // The stars in front of a name belong to it.
  auto StartOf = [&](const Decl *D) {
    unsigned Start = extent(D->getLocation()).Begin;
    for (const Word &Each : reverse(words({Whole.Begin, Start})))
      if (Each.Text == "*")
        Start = Each.Offset;
      else if (!Each.Text.contains("restrict") && Each.Text != "const")
        break;
    return Start;
  };
  auto EndOf = [&](const Decl *D) {
    return extent(
               Code.Sources.getExpansionRange(D->getSourceRange()).getAsRange())
        .End;
  };
  const auto *Own = find(Declaration.decls(), &Variable);
  std::string Type = text({Whole.Begin, StartOf(*Declaration.decl_begin())});
  std::string Gap = StringRef(Type).rtrim() == Type ? " " : "";
  if (Declaration.isSingleDecl())
    remove(Declaration);
  else if (Own == Declaration.decl_begin())
    replace({StartOf(*Own), StartOf(Own[1])}, Gap);
  else
    replace({EndOf(Own[-1]), EndOf(*Own)}, "");
  return Type + (Own == Declaration.decl_begin() ? "" : Gap) +
         text({StartOf(*Own), Name.End});
}

std::string Editor::nested(StringRef Lines) const {
  std::string Break = "\n" + Lexed.Step.str();
  return Break + join(split(Lines, '\n'), Break);
}

std::string Editor::guarded(const Twine &Condition, StringRef Lines) const {
  return ("if (" + Condition + ")" + nested(Lines)).str();
}

void Editor::replaceWithLines(const Stmt &Statement, StringRef Lines) {
  Extent Old = statement(Statement);
  bool NeedsBraces = !Code.blockOf(Statement) && Lines.contains('\n');
  bool SharesLine =
      lineStart(Old.Begin) + indentAt(Old.Begin).size() != Old.Begin ||
      !Text.slice(withComment(Old).End, lineEnd(Old.End)).trim().empty();
  std::string New = NeedsBraces ? "{" + nested(Lines) + "\n}" : Lines.str();
  // A comment, a directive or a literal may depend on where its line ends.
  if ((NeedsBraces || SharesLine) &&
      Lines.find_first_of("/#\"") == StringRef::npos)
    New = join(map_range(llvm::split(New, '\n'),
                         [](StringRef Line) { return Line.trim(); }),
               " ");
  replace(Old, indented(New, Old.Begin));
}

void Editor::insertAtStart(const Stmt &Block, StringRef Lines) {
  if (Statements Inside = childrenOf(Block); !Inside.empty())
    return insertBefore(*Inside.front(), Lines);
  unsigned Start = extent(Block).Begin + 1;
  replace({Start, Start}, indented(nested(Lines) + "\n", Start));
}

void Editor::insertBefore(const Stmt &Statement, StringRef Lines) {
  unsigned Begin = statement(Statement).Begin, At = Begin;
  // The comments above a statement stay with it.
  while (lineStart(At) + indentAt(At).size() == At && lineStart(At) > 1) {
    unsigned Above = lineStart(lineStart(At) - Lexed.LineEnd.size());
    if (indentAt(Above) != indentAt(Begin) ||
        !Text.substr(Above).ltrim(Blanks).starts_with("//") ||
        Text.slice(Above, At).contains("*/"))
      break;
    At = Above + indentAt(Above).size();
  }
  replace({At, At}, indented(Lines, Begin) + newLineAt(Begin));
}

void Editor::insertAfter(const Stmt &Statement, StringRef Lines) {
  Extent Part = withComment(statement(Statement));
  bool EndsLine = Text.slice(Part.End, lineEnd(Part.End)).trim().empty();
  std::string NewLine = newLineAt(Part.Begin);
  replace({Part.End, Part.End},
          NewLine + indented(Lines, Part.Begin) + (EndsLine ? "" : NewLine));
}

Expected<driver::Fix> Editor::finish(const Twine &Title, Safety Level) {
  if (!Failure.empty())
    return refuse(Failure);
  llvm::sort(Edits);
  // A macro that expands its argument twice asks for the same edit twice.
  Edits.erase(llvm::unique(Edits), Edits.end());

  driver::Fix Result{Title.str(), Level == Safety::Safe};
  for (const driver::Edit &Next : Edits) {
    if (!isUtf8(Next.Text))
      return refuse("it would move text that is not UTF-8");
    driver::Edit *Last = Result.Edits.empty() ? nullptr : &Result.Edits.back();
    unsigned End = Next.Offset + Next.Length;
    if (!Last || Last->Offset + Last->Length < Next.Offset) {
      Result.Edits.push_back(Next);
    } else if (Last->Offset + Last->Length == Next.Offset ||
               (Next.Text.empty() && Last->Text.empty())) {
      Last->Length = std::max(Last->Length, End - Last->Offset);
      Last->Text += Next.Text;
    } else {
      return refuse("its own edits overlap");
    }
  }
  const SourceManager &Sources = Code.Sources;
  for (driver::Edit &Each : Result.Edits)
    Each.Where = {Code.fileName(File), Sources.getLineNumber(File, Each.Offset),
                  Sources.getColumnNumber(File, Each.Offset),
                  Sources.getLineNumber(File, Each.Offset + Each.Length),
                  Sources.getColumnNumber(File, Each.Offset + Each.Length)};
  return Result;
}

} // namespace xfer::rewrite
