// Finds what a source includes, from its directives alone.

#include "driver/parse/IncludeScanner.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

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

const std::vector<Directive> &IncludeScanner::directives(StringRef File) {
  auto [Entry, IsNew] = Scanned.try_emplace(File);
  if (IsNew)
    Entry->second = readDirectives(FS, File);
  return Entry->second;
}

std::optional<std::string> findInclude(FileSystem &FS, const Directive &Include,
                                       StringRef Includer,
                                       const Flags &Options) {
  SmallVector<StringRef> Path;
  if (Include.Is == Directive::Kind::Quoted) {
    Path.push_back(sys::path::parent_path(Includer));
    append_range(Path, Options.QuoteDirs);
  }
  append_range(Path, Options.IncludeDirs);
  for (StringRef Dir : Path)
    if (std::string File = absolutePath(Dir, Include.Name); isFile(FS, File))
      return File;
  if (auto Made = Options.Templates.find(Include.Name);
      Made != Options.Templates.end())
    return Made->second;
  return std::nullopt;
}

void IncludeScanner::follow(const Directive &Step, StringRef Includer,
                            Walk &State) {
  if (auto File = findInclude(FS, Step, Includer, State.Options)) {
    if (State.Result.Headers.insert(realPath(FS, *File)).second)
      visit(*File, Step.Conditional, State);
  } else if (!Step.Conditional && !State.Lost) {
    State.Libraries.addHeader(Step.Name);
  }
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
      follow({Step.Is, Step.Name, Conditional || Step.Conditional}, File,
             State);
  }
}

IncludeSurvey IncludeScanner::survey(const Command &Job) {
  Walk State{Job.Options};
  for (const std::string &Header : Job.Options.ForcedIncludes)
    follow({Directive::Kind::Quoted, Header}, "/<command line>", State);
  visit(Job.File, /*Conditional=*/false, State);
  return std::move(State.Result);
}

} // namespace xfer::driver
