// Rewrites the kernel launches that nvcc accepts and Clang does not.

#include "driver/parse/Launches.h"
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

static std::vector<Piece> lex(StringRef Text) {
  LangOptions Cxx;
  Cxx.CPlusPlus = Cxx.CPlusPlus11 = Cxx.CPlusPlus14 = true;
  Cxx.LineComment = Cxx.RawStringLiterals = true;
  Lexer Raw(SourceLocation(), Cxx, Text.begin(), Text.begin(), Text.end());
  std::vector<Piece> Pieces;
  Token Next;
  for (Raw.LexFromRawLexer(Next); Next.isNot(tok::eof);
       Raw.LexFromRawLexer(Next)) {
    size_t Last = Raw.getCurrentBufferOffset() - 1;
    if (Next.isOneOf(tok::lessless, tok::greatergreater) &&
        !Next.needsCleaning()) {
      auto Half = Next.is(tok::lessless) ? tok::less : tok::greater;
      Pieces.insert(Pieces.end(), {{Half, Last - 1}, {Half, Last}});
    } else {
      Pieces.push_back({Next.getKind(), Last,
                        Next.is(tok::raw_identifier) &&
                            Next.getRawIdentifier() == "operator"});
    }
  }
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

} // namespace xfer::driver
