// Rewrites, at the same length, text that nvcc accepts and Clang does not.

#include "driver/parse/Respelling.h"
#include "clang/Basic/CharInfo.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace xfer::driver {

/// Bounds the search for the end of what only looks like a launch.
constexpr size_t MaxLaunchTokens = 1024;

namespace {

/// A token. `<<` and `>>` are split into one piece for each bracket.
struct Piece {
  tok::TokenKind Kind;
  size_t Offset;
  bool IsOperatorKeyword = false;
};

} // namespace

static bool mayHoldLaunch(StringRef Text) {
  for (size_t At = Text.find("<<"); At != StringRef::npos;
       At = Text.find("<<", At + 2))
    if (Text.substr(At + 2).ltrim().starts_with("<"))
      return true;
  return false;
}

/// Calls \p Visit with each token and the offset of its last character.
static void
forEachToken(StringRef Text,
             llvm::function_ref<void(const Token &, size_t)> Visit) {
  LangOptions Cxx;
  Cxx.CPlusPlus = Cxx.CPlusPlus11 = Cxx.CPlusPlus14 = true;
  Cxx.LineComment = Cxx.RawStringLiterals = true;
  Lexer Raw(SourceLocation(), Cxx, Text.begin(), Text.begin(), Text.end());
  Token Next;
  for (Raw.LexFromRawLexer(Next); Next.isNot(tok::eof);
       Raw.LexFromRawLexer(Next))
    Visit(Next, Raw.getCurrentBufferOffset() - 1);
}

static std::vector<Piece> lex(StringRef Text) {
  std::vector<Piece> Pieces;
  forEachToken(Text, [&](const Token &Next, size_t Last) {
    if (Next.isOneOf(tok::lessless, tok::greatergreater) &&
        !Next.needsCleaning()) {
      auto Half = Next.is(tok::lessless) ? tok::less : tok::greater;
      Pieces.insert(Pieces.end(), {{Half, Last - 1}, {Half, Last}});
    } else {
      Pieces.push_back({Next.getKind(), Last,
                        Next.is(tok::raw_identifier) &&
                            Next.getRawIdentifier() == "operator"});
    }
  });
  return Pieces;
}

static bool startsWith(ArrayRef<Piece> Pieces, ArrayRef<tok::TokenKind> Kinds) {
  return std::ranges::equal(Pieces.take_front(Kinds.size()), Kinds, {},
                            &Piece::Kind);
}

/// Brings three brackets together where two of them already are.
static void joinBrackets(ArrayRef<Piece> Three, std::string &Text) {
  size_t First = Three[0].Offset, Middle = Three[1].Offset,
         Last = Three[2].Offset;
  auto Move = [&](size_t From, size_t To) {
    if (Text[To] == ' ' || Text[To] == '\t') {
      std::swap(Text[From], Text[To]);
      return;
    }
    // The line ends here, so it grows by the bracket, and the other one
    // shrinks.
    auto At = [&](size_t Offset) { return Text.begin() + Offset; };
    if (From > To)
      std::rotate(At(To), At(From), At(From + 1));
    else
      std::rotate(At(From), At(From + 1), At(To + 1));
  };
  if (Last != Middle + 1)
    Move(Last, Middle + 1);
  if (First != Middle - 1)
    Move(First, Middle - 1);
}

/// \p Launch starts with `<<<`.
static void respell(ArrayRef<Piece> Launch, std::string &Text) {
  SmallVector<std::pair<size_t, char>> Edits;
  int Depth = 0;
  bool InBraces = false;
  for (size_t I = 3; I < Launch.size() && Depth >= 0; ++I) {
    const Piece &Here = Launch[I], &Before = Launch[I - 1];
    if (Depth == 0 && Here.Kind == tok::semi)
      return;
    if (Depth == 0 &&
        startsWith(Launch.drop_front(I),
                   {tok::greater, tok::greater, tok::greater}) &&
        !startsWith(Launch.drop_front(I + 3), tok::greater)) {
      for (auto [Offset, Replacement] : Edits)
        Text[Offset] = Replacement;
      joinBrackets(Launch, Text);
      joinBrackets(Launch.drop_front(I), Text);
      return;
    }
    if (Here.Kind == tok::l_brace && Depth == 0 &&
        (I == 3 || Before.Kind == tok::comma)) {
      InBraces = true;
      Edits.emplace_back(Here.Offset, '(');
    } else if (Here.Kind == tok::r_brace && Depth == 1 && InBraces) {
      InBraces = false;
      bool Empty = Before.Kind == tok::l_brace;
      if (Empty || Before.Kind == tok::comma)
        Edits.emplace_back(Before.Offset, ' ');
      Edits.emplace_back(Here.Offset, Empty ? '0' : ')');
    }
    Depth += llvm::is_contained({tok::l_paren, tok::l_brace}, Here.Kind);
    Depth -= llvm::is_contained({tok::r_paren, tok::r_brace}, Here.Kind);
  }
}

std::optional<std::string> respellLaunches(StringRef Text) {
  if (!mayHoldLaunch(Text))
    return std::nullopt;
  std::vector<Piece> Pieces = lex(Text);
  std::string Result = Text.str();
  for (size_t I = 1; I < Pieces.size(); ++I) {
    ArrayRef<Piece> Rest =
        ArrayRef(Pieces).drop_front(I).take_front(MaxLaunchTokens);
    if (startsWith(Rest, {tok::less, tok::less, tok::less}) &&
        !Pieces[I - 1].IsOperatorKeyword && Pieces[I - 1].Kind != tok::less)
      respell(Rest, Result);
  }
  return Result == Text ? std::nullopt : std::optional(std::move(Result));
}

/// Whether \p Text starts with a name like `__FILE__`.
static bool startsWithReservedName(StringRef Text) {
  StringRef Name =
      Text.take_while([](char C) { return isAsciiIdentifierContinue(C); });
  return Name.size() > 4 && Name.starts_with("__") && Name.ends_with("__");
}

static bool mayHoldSuffix(StringRef Text) {
  for (size_t At = Text.find("\"__"); At != StringRef::npos;
       At = Text.find("\"__", At + 1))
    if (startsWithReservedName(Text.substr(At + 1)))
      return true;
  return false;
}

std::optional<std::string> respellSuffixes(StringRef Text) {
  if (!mayHoldSuffix(Text))
    return std::nullopt;
  std::string Result = Text.str();
  forEachToken(Text, [&](const Token &Next, size_t Last) {
    if (Next.isNot(tok::string_literal) || !Next.hasUDSuffix())
      return;
    size_t First = Last + 1 - Next.getLength(), Quote = Text.rfind('"', Last);
    if (Text[First] != '"' || !startsWithReservedName(Text.substr(Quote + 1)))
      return;
    // The character before the first escape sequence, or before the quote.
    size_t Spare =
        std::min(Text.take_front(Quote).find('\\', First), Quote) - 1;
    if (Text.take_front(First).rtrim(" \t").ends_with("extern") &&
        isHorizontalWhitespace(Text[First - 1]))
      Spare = First - 1;
    else if (Spare == First)
      return;
    std::rotate(&Result[Spare], &Result[Spare + 1], &Result[Quote + 1]);
    Result[Quote] = ' ';
  });
  return Result == Text ? std::nullopt : std::optional(std::move(Result));
}

} // namespace xfer::driver
