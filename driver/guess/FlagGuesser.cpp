// Follows every include, whatever test it stands under, and seeks in the tree
// what nothing else provides.

#include "driver/guess/FlagGuesser.h"
#include "driver/guess/Installed.h"
#include "driver/parse/Resources.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace xfer::driver {

constexpr size_t MostFlagsShown = 12;

std::vector<std::string> relativeFlags(const Guesses &Guessed,
                                       StringRef Directory) {
  std::vector<std::string> Flags;
  for (StringRef Flag : Guessed.Flags) {
    StringRef Path = Flag.drop_until([](char C) { return C == '/'; });
    Flags.push_back((Flag.drop_back(Path.size()) +
                     (Path == Directory ? "." : shortPath(Directory, Path)))
                        .str());
  }
  return Flags;
}

std::vector<std::string> describe(const Guesses &Guessed, StringRef Directory) {
  std::vector<std::string> Flags = relativeFlags(Guessed, Directory), Said;
  if (Flags.empty())
    return Said;
  std::string List = join(ArrayRef(Flags).take_front(MostFlagsShown), " ");
  if (Flags.size() > MostFlagsShown)
    List += " and " + utostr(Flags.size() - MostFlagsShown) + " more";
  Said.push_back("no flags were given, so these were guessed: " + List +
                 "; --init saves them in a config that you can edit");
  for (const std::string &Name : Guessed.Switches)
    Said.push_back(
        formatv("the macro '{0}' hides CUDA code, so -D{0} was assumed", Name));
  return Said;
}

struct FlagGuesser::Walk {
  const Command &Job;
  std::vector<std::string> QuoteDirs = Job.Options.QuoteDirs,
                           IncludeDirs = Job.Options.IncludeDirs;
  FlagList Flags;
  StringSet<> Visited;
};

bool FlagGuesser::isInSystem(StringRef Header) {
  // The headers of the C++ library have bare names.
  return Header.find_first_of("./") == StringRef::npos ||
         any_of(ArrayRef<std::string>{"/usr/include", "/usr/local/include",
                                      "/usr/include/x86_64-linux-gnu",
                                      "/usr/include/aarch64-linux-gnu",
                                      resourceDirectory() + "/include"},
                [&](StringRef Dir) {
                  return isFile(FS, absolutePath(Dir, Header));
                });
}

std::optional<std::string> FlagGuesser::resolve(const Directive &Include,
                                                StringRef Includer,
                                                Walk &State) {
  StringRef Header = Include.Name;
  auto In = [&](ArrayRef<std::string> Dirs) -> std::optional<std::string> {
    for (StringRef Dir : Dirs)
      if (std::string File = absolutePath(Dir, Header); isFile(FS, File))
        return realPath(FS, File);
    return std::nullopt;
  };
  bool IsQuoted = Include.Is == Directive::Kind::Quoted;
  if (IsQuoted) {
    if (auto Beside = In(sys::path::parent_path(Includer).str()))
      return Beside;
    if (auto Known = In(State.QuoteDirs))
      return Known;
  }
  if (auto Known = In(State.IncludeDirs))
    return Known;
  if (In(State.Job.Cuda.IncludeDirs))
    return std::nullopt;

  auto [Library, IsNew] = Installed.try_emplace(Header.split('/').first);
  if (IsNew)
    Library->second = flagsOfInstalled(FS, Root, Header);
  State.Flags.insert_range(Library->second);
  if (Header == "omp.h")
    State.Flags.insert("-fopenmp");
  if (!Library->second.empty() || (!IsQuoted && isInSystem(Header)))
    return std::nullopt;

  std::optional<std::string> Dir = Tree.directoryOf(Header, Includer);
  if (!Dir)
    return std::nullopt;
  // -iquote keeps the directory's other files from hiding system headers.
  (IsQuoted ? State.QuoteDirs : State.IncludeDirs).push_back(*Dir);
  State.Flags.insert((IsQuoted ? "-iquote" : "-I") + *Dir);
  return In(*Dir);
}

void FlagGuesser::visit(const std::string &File, Walk &State) {
  if (!State.Visited.insert(File).second)
    return;
  auto [Entry, IsNew] = Scanned.try_emplace(File);
  if (IsNew)
    Entry->second = readDirectives(FS, File);
  for (const Directive &Step : Entry->second)
    if (Step.Is == Directive::Kind::Quoted ||
        Step.Is == Directive::Kind::Angled)
      if (std::optional<std::string> Header = resolve(Step, File, State))
        visit(*Header, State);
}

FlagList FlagGuesser::searchPathOf(const Command &Job) {
  Walk State{Job};
  visit(Job.File, State);
  return std::move(State.Flags);
}

std::set<std::string> FlagGuesser::switches() const {
  Regex IsCudaHeader("cuda|cublas|gpu|\\.cuh$", Regex::IgnoreCase);
  // `PARTICLES_GPU` would choose a feature, and not CUDA as a whole.
  Regex TurnsOn(
      "^(([A-Z][A-Z0-9_]*_)?(CUDA|(USE|WITH|HAVE|HAS|ENABLE)_GPU)|GPU)"
      "(_ENABLED?|_SUPPORT)?$");
  Regex TurnsOff("(^|_)(NO|NOT|DISABLE|WITHOUT|FAKE|MPI)_");
  std::set<std::string> Wanted, Defined;
  for (const auto &[File, Steps] : Scanned)
    for (const Directive &Step : Steps) {
      if (Step.Is == Directive::Kind::Macro && isHeader(File))
        Defined.insert(Step.Name);
      else if (!Step.Guards.empty() && IsCudaHeader.match(Step.Name))
        Wanted.insert(Step.Guards.begin(), Step.Guards.end());
    }
  std::erase_if(Wanted, [&](const std::string &Name) {
    return Defined.contains(Name) || !TurnsOn.match(Name) ||
           TurnsOff.match(Name);
  });
  return Wanted;
}

std::optional<std::string> FlagGuesser::standard() const {
  return Tree.wantsCxx20() ? std::optional("-std=c++20") : std::nullopt;
}

} // namespace xfer::driver
