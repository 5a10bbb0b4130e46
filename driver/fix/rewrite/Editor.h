// Reads the text of one source file, and collects the edits of one fix to it.

#ifndef XFER_DRIVER_FIX_REWRITE_EDITOR_H
#define XFER_DRIVER_FIX_REWRITE_EDITOR_H

#include "driver/fix/rewrite/Syntax.h"
#include "driver/report/Fix.h"
#include "llvm/Support/Error.h"

namespace xfer::rewrite {

using llvm::Error;

/// Offsets into the file. The end is exclusive.
struct Extent {
  unsigned Begin = 0, End = 0;
};

/// A token of the text as it is written, whether or not it is compiled.
struct Word {
  llvm::StringRef Text;
  unsigned Offset;
  bool InDirective;
  /// How many `#if`s are open around it.
  unsigned Conditions;
};

/// What all editors of one file share.
struct WrittenFile {
  std::vector<Word> Words;
  /// The identifiers outside directives, by their text.
  llvm::StringMap<std::vector<Word>> Occurrences;
  llvm::StringRef LineEnd;
  /// One level of indentation.
  llvm::StringRef Step;
};

/// Asking for text that the file does not spell out makes `finish` fail, so
/// callers need not check each step.
class Editor {
public:
  /// Edits the file in which \p Subject is written.
  Editor(const Syntax &Code, const clang::Stmt &Subject);
  Editor(const Syntax &Code, clang::FileID File);

  clang::FileID file() const { return File; }
  bool holds(clang::SourceLocation Where) const;
  /// Whether \p S is written here, and not in the definition of a macro.
  bool spellsOut(const clang::Stmt &S) const;
  Extent extent(clang::SourceRange Tokens);
  Extent extent(const clang::Stmt &S);
  /// With the whole of any macro's use, and the semicolon.
  Extent statement(const clang::Stmt &S);
  Extent wholeFile() const { return {0, unsigned(Text.size())}; }

  std::string text(Extent Part) const {
    return Text.slice(Part.Begin, Part.End).str();
  }
  std::string text(const clang::Stmt &S) { return text(extent(S)); }
  llvm::ArrayRef<Word> words(Extent Part) const;

  /// The `NAME` of a statement that reads `NAME(Call);`, the empty string for
  /// `Call;`, and none if \p Call is used in any other way.
  std::optional<llvm::StringRef> wrapperOf(const clang::Expr &Call);
  /// Whether a pragma, or a macro that may hold one, precedes \p Statement.
  bool mayHavePragma(const clang::Stmt &Statement);
  /// Whether \p Part has code that another configuration may or may not build.
  bool hasConditionalCode(Extent Part) const;
  /// Whether \p Part spells the name of \p D in code that was not parsed.
  bool hidesUseOf(const clang::ValueDecl &D, Extent Part) const;

  void replace(Extent Part, const llvm::Twine &New);
  /// Removes a statement, and its lines if they hold nothing else.
  void remove(const clang::Stmt &Statement);
  /// The text of a statement, as `insertBefore` and `insertAfter` take it.
  std::string copy(const clang::Stmt &Statement) {
    return lines(statement(Statement));
  }
  /// Removes a statement with the comment on its last line, and returns both.
  std::string cut(const clang::Stmt &Statement);
  /// Removes one variable from \p Declaration, and returns its type and name.
  std::string cutDeclarator(const clang::DeclStmt &Declaration,
                            const clang::VarDecl &Variable);
  /// An `if` statement, indented as this file does it.
  std::string guarded(const llvm::Twine &Condition,
                      llvm::StringRef Lines) const;
  /// Each of \p Lines is indented like \p Statement. They get braces where they
  /// need them.
  void replaceWithLines(const clang::Stmt &Statement, llvm::StringRef Lines);
  void insertAtStart(const clang::Stmt &Block, llvm::StringRef Lines);
  void insertBefore(const clang::Stmt &Statement, llvm::StringRef Lines);
  void insertAfter(const clang::Stmt &Statement, llvm::StringRef Lines);

  enum class Safety { Safe, NeedsJudgement };
  llvm::Expected<driver::Fix> finish(const llvm::Twine &Title, Safety Level);

private:
  clang::CharSourceRange written(clang::SourceRange Tokens) const;
  unsigned lineStart(unsigned Offset) const;
  unsigned lineEnd(unsigned Offset) const;
  llvm::StringRef indentAt(unsigned Offset) const;
  std::string newLineAt(unsigned Offset) const;
  std::string lines(Extent Part) const;
  std::string nested(llvm::StringRef Lines) const;
  std::string indented(llvm::StringRef Lines, unsigned Like) const;
  Extent withComment(Extent Part) const;
  void removeLines(Extent Part);

  const Syntax &Code;
  clang::FileID File;
  llvm::StringRef Text;
  const WrittenFile &Lexed;
  std::vector<driver::Edit> Edits;
  llvm::StringRef Failure;
};

/// Says why there is no fix, as in "the loop may change 'Size'".
inline llvm::Error refuse(const llvm::Twine &Reason) {
  return llvm::createStringError(Reason);
}

inline std::string quoted(const clang::NamedDecl &D) {
  return "'" + D.getNameAsString() + "'";
}

} // namespace xfer::rewrite

#endif
