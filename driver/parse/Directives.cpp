// Clang's scanner for dependencies finds the directives.

#include "driver/parse/Directives.h"
#include "clang/Lex/DependencyDirectivesScanner.h"

using namespace llvm;

namespace xfer::driver {

namespace scan = clang::dependency_directives_scan;

/// The text of the token after the directive's name.
static StringRef operand(const scan::Directive &Line, StringRef Text) {
  if (Line.Tokens.size() < 3)
    return "";
  return Text.substr(Line.Tokens[2].Offset, Line.Tokens[2].Length);
}

static bool opensIncludeGuard(ArrayRef<scan::Directive> Lines, StringRef Text) {
  return Lines.size() >= 2 && Lines[0].Kind == scan::pp_ifndef &&
         Lines[1].Kind == scan::pp_define &&
         operand(Lines[0], Text) == operand(Lines[1], Text);
}

/// The names in a test, unless it negates anything.
static std::vector<std::string> wantedBy(const scan::Directive &Test,
                                         StringRef Text) {
  std::vector<std::string> Names;
  for (const scan::Token &Each : Test.Tokens.drop_front(2)) {
    if (Each.is(clang::tok::exclaim) || Test.Kind == scan::pp_ifndef)
      return {};
    if (Each.is(clang::tok::raw_identifier))
      Names.emplace_back(Text.substr(Each.Offset, Each.Length));
  }
  return Names;
}

std::vector<Directive> readDirectives(FileSystem &FS, StringRef File) {
  std::string Text = textOrEmpty(FS, File);
  SmallVector<scan::Token> Tokens;
  SmallVector<scan::Directive> Lines;
  if (clang::scanSourceForDependencyDirectives(Text, Tokens, Lines))
    return {{Directive::Kind::Computed}};
  erase_if(Lines, [](const scan::Directive &Line) {
    return Line.Kind == scan::pp_pragma_once;
  });

  std::vector<Directive> Result;
  std::vector<std::vector<std::string>> Tests;
  size_t GuardDepth = opensIncludeGuard(Lines, Text);
  for (const scan::Directive &Line : Lines) {
    StringRef Name = operand(Line, Text);
    switch (Line.Kind) {
    case scan::pp_if:
    case scan::pp_ifdef:
    case scan::pp_ifndef:
      Tests.push_back(wantedBy(Line, Text));
      break;
    case scan::pp_else:
    case scan::pp_elif:
    case scan::pp_endif:
      if (Tests.size() == 1)
        GuardDepth = 0;
      if (!Tests.empty())
        Tests.pop_back();
      if (Line.Kind != scan::pp_endif)
        Tests.push_back(wantedBy(Line, Text));
      break;
    case scan::pp_define:
    case scan::pp_undef:
      Result.push_back({Directive::Kind::Macro, Name.str()});
      break;
    case scan::pp_include:
      if (Name.size() <= 2 || (Name[0] != '<' && Name[0] != '"')) {
        Result.push_back({Directive::Kind::Computed});
        break;
      }
      Result.push_back(
          {Name[0] == '<' ? Directive::Kind::Angled : Directive::Kind::Quoted,
           Name.drop_front().drop_back().str(), Tests.size() > GuardDepth});
      for (const std::vector<std::string> &Wanted : Tests)
        append_range(Result.back().Guards, Wanted);
      break;
    default:
      break;
    }
  }
  return Result;
}

} // namespace xfer::driver
