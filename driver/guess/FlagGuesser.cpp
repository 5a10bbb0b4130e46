// Follows every include, whatever test it stands under, and seeks in the tree
// what nothing else provides.

#include "driver/guess/FlagGuesser.h"
#include "driver/guess/Installed.h"
#include "driver/parse/IncludeScanner.h"
#include "driver/parse/Resources.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace xfer::driver {

constexpr size_t MostFlagsShown = 12;
constexpr StringLiteral TemplateFlag = "--header-template=";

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
  for (StringRef Flag : Flags)
    if (Flag.starts_with(TemplateFlag))
      Said.push_back(
          formatv("'{0}' is not generated yet, so it was made from its "
                  "template, with every option off and every value 0",
                  Flag.rsplit('=').second));
  return Said;
}

struct FlagGuesser::Walk {
  const Command &Job;
  /// Those of `Job`, with what was guessed.
  Flags Options = Job.Options;
  FlagList Guessed;
  StringSet<> Visited;
};

bool FlagGuesser::isInAny(ArrayRef<std::string> Directories,
                          StringRef Header) const {
  return any_of(Directories, [&](StringRef Dir) {
    return isFile(FS, absolutePath(Dir, Header));
  });
}

bool FlagGuesser::isInSystem(StringRef Header) const {
  // The headers of the C++ library have bare names.
  return Header.find_first_of("./") == StringRef::npos ||
         isInAny({"/usr/include", "/usr/local/include",
                  "/usr/include/x86_64-linux-gnu",
                  "/usr/include/aarch64-linux-gnu",
                  resourceDirectory() + "/include"},
                 Header);
}

std::optional<std::string> FlagGuesser::resolve(const Directive &Include,
                                                StringRef Includer,
                                                Walk &State) {
  StringRef Header = Include.Name;
  if (auto Known = findInclude(FS, Include, Includer, State.Options))
    return Known;
  if (isInAny(State.Job.Cuda.IncludeDirs, Header))
    return std::nullopt;

  auto [Library, IsNew] = Installed.try_emplace(Header.split('/').first);
  if (IsNew)
    Library->second = flagsOfInstalled(FS, Root, Header);
  State.Guessed.insert_range(Library->second);
  if (Header == "omp.h")
    State.Guessed.insert("-fopenmp");
  bool IsQuoted = Include.Is == Directive::Kind::Quoted;
  if (!Library->second.empty() || (!IsQuoted && isInSystem(Header)))
    return std::nullopt;

  if (std::optional<std::string> Dir = Tree.directoryOf(Header, Includer)) {
    // -iquote keeps the directory's other files from hiding system headers.
    (IsQuoted ? State.Options.QuoteDirs : State.Options.IncludeDirs)
        .push_back(*Dir);
    State.Guessed.insert((IsQuoted ? "-iquote" : "-I") + *Dir);
  } else if (auto Template = Tree.templateOf(Header, Includer);
             Template && !isInSystem(Header)) {
    State.Options.Templates[Header.str()] = *Template;
    State.Guessed.insert((TemplateFlag + *Template + "=" + Header).str());
  }
  return findInclude(FS, Include, Includer, State.Options);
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
        visit(realPath(FS, *Header), State);
}

FlagList FlagGuesser::searchPathOf(const Command &Job) {
  Walk State{Job};
  visit(Job.File, State);
  return std::move(State.Guessed);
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
