// Finds what a source includes, from its directives alone.

#include "driver/parse/IncludeScanner.h"
#include "clang/Lex/DependencyDirectivesScanner.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
namespace scan = clang::dependency_directives_scan;

namespace xfer::driver {

/// Clang's own limit.
constexpr unsigned MaxIncludeDepth = 200;

struct IncludeScanner::Walk {
  const Flags &Options;
  IncludeSurvey Result;
  LibraryIncludesBuilder Libraries{Result.Libraries};
  unsigned Depth = 0;
  /// Some header could not be followed, and may have defined anything.
  bool Lost = false;
};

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

const std::vector<IncludeScanner::Directive> &
IncludeScanner::directives(StringRef File) {
  auto [Entry, IsNew] = Scanned.try_emplace(File);
  std::vector<Directive> &Result = Entry->second;
  if (!IsNew)
    return Result;
  std::string Text = expectedToOptional(readText(FS, File)).value_or("");
  SmallVector<scan::Token> Tokens;
  SmallVector<scan::Directive> Lines;
  if (clang::scanSourceForDependencyDirectives(Text, Tokens, Lines))
    return Result = {{Directive::Kind::Computed}};
  erase_if(Lines, [](const scan::Directive &Line) {
    return Line.Kind == scan::pp_pragma_once;
  });

  int Depth = 0, GuardDepth = opensIncludeGuard(Lines, Text);
  for (const scan::Directive &Line : Lines) {
    StringRef Name = operand(Line, Text);
    switch (Line.Kind) {
    case scan::pp_if:
    case scan::pp_ifdef:
    case scan::pp_ifndef:
      ++Depth;
      break;
    case scan::pp_else:
    case scan::pp_elif:
    case scan::pp_endif:
      if (Depth == 1)
        GuardDepth = 0;
      Depth -= Line.Kind == scan::pp_endif;
      break;
    case scan::pp_define:
    case scan::pp_undef:
      Result.push_back({Directive::Kind::Macro, Name.str()});
      break;
    case scan::pp_include:
      if (Name.size() > 2 && (Name[0] == '<' || Name[0] == '"'))
        Result.push_back(
            {Name[0] == '<' ? Directive::Kind::Angled : Directive::Kind::Quoted,
             Name.drop_front().drop_back().str(), Depth > GuardDepth});
      else
        Result.push_back({Directive::Kind::Computed});
      break;
    default:
      break;
    }
  }
  return Result;
}

void IncludeScanner::follow(const Directive &Step, StringRef Directory,
                            Walk &State) {
  SmallVector<StringRef> Path;
  if (Step.Is == Directive::Kind::Quoted) {
    Path.push_back(Directory);
    append_range(Path, State.Options.QuoteDirs);
  }
  append_range(Path, State.Options.IncludeDirs);
  for (StringRef Dir : Path) {
    std::string File = absolutePath(Dir, Step.Name);
    if (!isFile(FS, File))
      continue;
    if (State.Result.Headers.insert(realPath(FS, File)).second)
      visit(File, Step.Conditional, State);
    return;
  }
  if (!Step.Conditional && !State.Lost)
    State.Libraries.addHeader(Step.Name);
}

void IncludeScanner::visit(StringRef File, bool Conditional, Walk &State) {
  SaveAndRestore Deeper(State.Depth, State.Depth + 1);
  if (State.Depth > MaxIncludeDepth) {
    State.Lost = true;
    return;
  }
  for (const Directive &Step : directives(File)) {
    if (Step.Is == Directive::Kind::Macro)
      State.Libraries.addMacro(Step.Name);
    else if (Step.Is == Directive::Kind::Computed)
      State.Lost = true;
    else
      follow({Step.Is, Step.Name, Conditional || Step.Conditional},
             sys::path::parent_path(File), State);
  }
}

IncludeSurvey IncludeScanner::survey(const Command &Job) {
  Walk State{Job.Options};
  for (const std::string &Header : Job.Options.ForcedIncludes)
    follow({Directive::Kind::Quoted, Header}, "/", State);
  visit(Job.File, /*Conditional=*/false, State);
  return std::move(State.Result);
}

} // namespace xfer::driver
