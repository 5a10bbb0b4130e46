// Decides which files a run parses, and with what flags.

#include "driver/session/Project.h"
#include "driver/parse/IncludeScanner.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace llvm;
using llvm::sys::path::parent_path;

namespace xfer::driver {

constexpr StringLiteral DatabaseName = "compile_commands.json",
                        FlagsFileName = "compile_flags.txt";

Project::Project(ProjectOptions Options, FileSystem &FS)
    : Opts(std::move(Options)), FS(FS), Configs(FS, Opts.Overrides) {}

Expected<const Database *> Project::databaseFor(StringRef Directory) {
  std::string Path;
  if (!Opts.BuildDir.empty()) {
    Path = absolutePath(Opts.Directory, Opts.BuildDir);
    if (!isFile(FS, Path))
      Path = absolutePath(Path, DatabaseName);
    if (!FS.exists(Path))
      return createStringError(
          "no " + DatabaseName + " in '" + Opts.BuildDir +
          "'; configure with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, or build "
          "under Bear");
  } else if (!Opts.FixedFlags) {
    Path =
        findAbove(FS, Directory, {DatabaseName, "build/compile_commands.json"})
            .value_or("");
  }
  if (Path.empty())
    return nullptr;
  if (auto Known = Databases.find(Path); Known != Databases.end())
    return &Known->second;
  Expected<Database> Loaded = Database::load(FS, Path);
  if (!Loaded)
    return Loaded.takeError();
  return &(Databases[Path] = std::move(*Loaded));
}

Expected<Toolkit> Project::toolkitFor(const Flags &Options,
                                      const Database::Entry *Entry) {
  std::vector<std::string> Roots;
  if (Opts.CudaPath.empty()) {
    if (!Options.CudaPath.empty())
      Roots.push_back(Options.CudaPath);
    if (Entry && Entry->isNvcc() && StringRef(Entry->Compiler).contains('/'))
      Roots.emplace_back(parent_path(parent_path(
          realPath(FS, absolutePath(Entry->Directory, Entry->Compiler)))));
    // A host compiler's command names the toolkit only in an include path.
    for (StringRef Dir :
         concat<const std::string>(Options.IncludeDirs, Options.Other))
      if (Dir.consume_front("-isystem");
          Dir.consume_back("/include") && Dir != "/usr")
        Roots.emplace_back(Dir);
  }
  for (const std::string &Root : Roots) {
    auto [Known, IsNew] = Toolkits.try_emplace(Root);
    if (IsNew)
      Known->second = toolkitAt(FS, Root);
    if (Known->second)
      return *Known->second;
  }

  std::optional<Toolkit> &Default = Toolkits[""];
  if (!Default) {
    Expected<Toolkit> Found =
        Opts.CudaPath.empty()
            ? findToolkit(FS)
            : namedToolkit(FS, absolutePath(Opts.Directory, Opts.CudaPath),
                           "--cuda-path");
    if (Error Failure = std::move(Found).moveInto(Default))
      return Failure;
  }
  return *Default;
}

/// The toolkit and the system hold library code, however a build names them.
static void keepSystemHeadersApart(Command &Job) {
  erase_if(Job.Options.IncludeDirs, [&](const std::string &Dir) {
    if (Dir == "/usr/include" || is_contained(Job.Cuda.IncludeDirs, Dir))
      return true;
    if (!pathBelow(Job.Cuda.IncludeDirs.front(), Dir) &&
        !pathBelow("/usr/include", Dir))
      return false;
    Job.Options.Other.push_back("-isystem" + Dir);
    return true;
  });
}

/// Adds the flags that nvcc takes from the environment \p Variable.
static Error addNvccVariable(StringRef Variable, StringRef Directory,
                             FileSystem &FS, Flags &Options) {
  if (Error Failure = translateFlags(
          splitNvccVariable(sys::Process::GetEnv(Variable).value_or("")),
          FlagSyntax::Nvcc, Directory, FS, Options))
    return createStringError("in " + Variable + ": " +
                             toString(std::move(Failure)));
  return Error::success();
}

/// Adds the flags of the file at \p Path, which has one on each line.
static Error addFlagsFile(StringRef Path, FileSystem &FS, Flags &Options) {
  auto Blame = [&](Error Cause) {
    return createStringError("in '" + Path +
                             "': " + toString(std::move(Cause)));
  };
  Expected<std::string> Text = readText(FS, Path);
  if (!Text)
    return Blame(Text.takeError());
  StringRef Lines = *Text;
  Lines.consume_front(ByteOrderMark);
  std::vector<std::string> Words;
  for (StringRef Line : split(Lines, '\n'))
    if (!Line.trim().empty())
      Words.emplace_back(Line.trim());
  if (Error Failure = translateFlags(Words, FlagSyntax::Nvcc, parent_path(Path),
                                     FS, Options))
    return Blame(std::move(Failure));
  return Error::success();
}

Expected<Flags> Project::flagsFor(StringRef File, const Config &Rules,
                                  const Database::Entry *Entry, bool IsOwnEntry,
                                  bool RunsNvcc) {
  Flags Options;
  if (RunsNvcc)
    Options.HostCompiler =
        sys::path::filename(sys::Process::GetEnv("NVCC_CCBIN").value_or(""));
  else if (Entry)
    Options.HostCompiler = sys::path::filename(Entry->Compiler);
  auto Add = [&](ArrayRef<std::string> Words, StringRef Directory) {
    return translateFlags(Words, FlagSyntax::Nvcc, Directory, FS, Options);
  };
  auto AddVariable = [&](StringRef Name) {
    return RunsNvcc ? addNvccVariable(Name,
                                      Entry ? Entry->Directory : Opts.Directory,
                                      FS, Options)
                    : Error::success();
  };
  if (Error Failure = Add(Opts.ExtraArgsBefore, Opts.Directory))
    return Failure;
  if (Error Failure = AddVariable("NVCC_PREPEND_FLAGS"))
    return Failure;
  if (Entry) {
    std::optional<Language> Before = Options.Lang;
    if (Error Failure = translateFlags(Entry->Arguments,
                                       Entry->isNvcc() ? FlagSyntax::Nvcc
                                                       : FlagSyntax::Host,
                                       Entry->Directory, FS, Options))
      return Failure;
    // A C++ compiler takes a `.c` file for C++.
    if (!Options.Lang && languageOf(File) == Language::C &&
        sys::path::filename(Entry->Compiler).contains("++"))
      Options.Lang = Language::Cxx;
    if (!IsOwnEntry)
      Options.Lang = Before;
  } else if (!Opts.FixedFlags) {
    if (auto Path = findAbove(FS, parent_path(File), {FlagsFileName}))
      if (Error Failure = addFlagsFile(*Path, FS, Options))
        return Failure;
  }
  if (Error Failure = Add(Rules.Flags, Rules.directory()))
    return Failure;
  if (Opts.FixedFlags)
    if (Error Failure = Add(*Opts.FixedFlags, Opts.Directory))
      return Failure;
  if (Error Failure = AddVariable("NVCC_APPEND_FLAGS"))
    return Failure;
  if (Error Failure = Add(Opts.ExtraArgs, Opts.Directory))
    return Failure;
  return Options;
}

Expected<Command> Project::commandFor(StringRef File, const Config &Rules,
                                      const Database *Build) {
  std::string Real = realPath(FS, File);
  const Database::Entry *Entry = Build ? Build->closestTo(Real) : nullptr;
  bool IsOwnEntry = Entry && Build->entries().contains(Real);
  Command Job{.File = IsOwnEntry ? Entry->File : File.str(),
              .ByNvcc = Entry && Entry->isNvcc()};
  Flags &Options = Job.Options;
  auto LanguageOfJob = [&] {
    return Options.Lang.value_or(languageOf(File).value_or(Language::Cuda));
  };
  if (Error Failure = flagsFor(File, Rules, Entry, IsOwnEntry, Job.ByNvcc)
                          .moveInto(Options))
    return Failure;
  // With no command to say otherwise, nvcc builds what the flags make CUDA.
  if (!Entry && LanguageOfJob() == Language::Cuda)
    if (Error Failure =
            flagsFor(File, Rules, Entry, IsOwnEntry, /*RunsNvcc=*/true)
                .moveInto(Options))
      return Failure;
  Job.Reading.AsClang = StringRef(Options.HostCompiler).contains("clang");

  // Clang reads CPATH itself, but the include scanner and the cache must know
  // these directories too.
  std::string SearchPath = sys::Process::GetEnv("CPATH").value_or("");
  for (StringRef Dir : split(SearchPath, ':'))
    if (!Dir.empty())
      Options.IncludeDirs.push_back(
          realPath(FS, absolutePath(Opts.Directory, Dir)));

  Job.Lang = LanguageOfJob();
  Job.MayBeCuda = Job.Lang != Language::Cuda && !Options.Lang && !IsOwnEntry;
  for (const std::string &Name : Options.Implied)
    Options.Macros.push_back("-D" + Name);
  std::set<unsigned> Architectures = Options.OtherArchitectures;
  if (Options.Architecture)
    Architectures.insert(*Options.Architecture);
  if (!Architectures.empty() && (Job.Lang == Language::Cuda || Job.ByNvcc))
    Options.Macros.push_back(
        "-D__CUDA_ARCH_LIST__=" +
        join(map_range(Architectures,
                       [](unsigned Number) { return utostr(Number); }),
             ","));
  // A link to a source has the headers beside its target as well.
  if (realPath(FS, parent_path(Job.File)) != parent_path(Real))
    Options.QuoteDirs.emplace_back(parent_path(Real));
  return Job;
}

FlagGuesser &Project::guesserFor(StringRef File) {
  StringRef Root = parent_path(File);
  std::optional<std::string> Marker = findAbove(FS, Root, {".git"});
  if (Marker)
    Root = parent_path(*Marker);
  else if (pathBelow(Opts.Directory, File) && Opts.Directory != "/")
    Root = Opts.Directory;
  return Guessers.try_emplace(Root.str(), FS, Root).first->second;
}

Error Project::addGuess(const std::string &Flag, Command &Job,
                        Selection &Result) {
  Result.Guessed.Flags.insert(Flag);
  return translateFlags(Flag, FlagSyntax::Nvcc, Opts.Directory, FS,
                        Job.Options);
}

Error Project::addSharedGuesses(Selection &Result) {
  for (auto &[Root, Guesser] : Guessers) {
    std::set<std::string> Switches = Guesser.switches();
    std::optional<std::string> Standard = Guesser.standard();
    for (Source &Each : make_second_range(Result.Sources)) {
      if (Each.Guesser != &Guesser)
        continue;
      if (Standard && Each.Job.Options.Standard.empty())
        if (Error Failure = addGuess(*Standard, Each.Job, Result))
          return Failure;
      for (const std::string &Name : Switches) {
        if (is_contained(map_range(Each.Job.Options.Macros, macroName), Name))
          continue;
        Result.Guessed.Switches.insert(Name);
        if (Error Failure = addGuess("-D" + Name, Each.Job, Result))
          return Failure;
      }
    }
  }
  return Error::success();
}

Error Project::addSource(StringRef File, Selection &Result) {
  std::string Real = realPath(FS, File);
  if (Result.Sources.contains(Real))
    return Error::success();
  Expected<const Config &> Rules = Configs.forFile(Real);
  if (!Rules)
    return Rules.takeError();
  if (Rules->excludes(Real)) {
    ++Result.Excluded;
    return Error::success();
  }
  Expected<const Database *> Build = databaseFor(parent_path(Real));
  if (!Build)
    return Build.takeError();

  Expected<Command> Job = commandFor(File, *Rules, *Build);
  if (!Job) {
    Result.Unusable[Real] = toString(Job.takeError());
    return Error::success();
  }
  if (Error Failure =
          toolkitFor(Job->Options, *Build ? (*Build)->closestTo(Real) : nullptr)
              .moveInto(Job->Cuda))
    return Failure;
  bool IsGuessed = !*Build && !Opts.FixedFlags && Rules->Flags.empty() &&
                   !findAbove(FS, parent_path(File), {FlagsFileName});
  FlagGuesser *Guesser = IsGuessed ? &guesserFor(Real) : nullptr;
  if (Guesser)
    for (const std::string &Flag : Guesser->searchPathOf(*Job))
      if (Error Failure = addGuess(Flag, *Job, Result))
        return Failure;
  keepSystemHeadersApart(*Job);
  Result.Sources.emplace(
      Real,
      Source{.Job = std::move(*Job), .Rules = &*Rules, .Guesser = Guesser});
  return Error::success();
}

static std::vector<std::string> sourcesBelow(FileSystem &FS,
                                             StringRef Directory) {
  std::vector<std::string> Files;
  walkProject(FS, Directory, [&](StringRef File) {
    if (languageOf(File))
      Files.emplace_back(File);
    return true;
  });
  sort(Files);
  return Files;
}

Error Project::addDirectory(StringRef Directory, Selection &Result) {
  Expected<const Database *> Build = databaseFor(Directory);
  if (!Build)
    return Build.takeError();
  std::vector<std::string> Files;
  if (*Build)
    for (const auto &[File, Entry] : (*Build)->entries())
      if (pathBelow(Directory, File))
        Files.push_back(File);
  if (Files.empty())
    Files = sourcesBelow(FS, Directory);
  if (Files.empty())
    return createStringError("no C, C++ or CUDA source in '" +
                             shortPath(Opts.Directory, Directory) + "'");
  for (const std::string &File : Files)
    if (Error Failure = addSource(File, Result))
      return Failure;
  return Error::success();
}

Error Project::addPath(StringRef Path, Selection &Result) {
  std::string File = absolutePath(Opts.Directory, Path);
  ErrorOr<vfs::Status> Status = FS.status(File);
  if (!Status)
    return createStringError("cannot read '" + Path + "': " +
                             Status.getError().message() + "; check the path");
  if (Status->isDirectory())
    return addDirectory(realPath(FS, File), Result);
  if (Path.ends_with(".facts"))
    Result.FactsFiles.insert(realPath(FS, File));
  else if (isHeader(File))
    Result.Headers.insert(realPath(FS, File));
  else
    return addSource(File, Result);
  return Error::success();
}

/// The sources that may include \p Header, the likeliest first.
Expected<std::vector<std::string>> Project::sourcesAround(StringRef Header) {
  Expected<const Database *> Build = databaseFor(parent_path(Header));
  if (!Build)
    return Build.takeError();
  std::vector<std::string> Files;
  if (*Build)
    append_range(Files, make_first_range((*Build)->entries()));
  else
    Files = sourcesBelow(FS, pathBelow(Opts.Directory, Header) &&
                                     Opts.Directory != "/"
                                 ? StringRef(Opts.Directory)
                                 : parent_path(Header));
  auto Likeness = [&](StringRef File) {
    return std::tuple(sys::path::stem(File) == sys::path::stem(Header),
                      languageOf(File) == Language::Cuda,
                      std::ranges::mismatch(File, Header).in1 - File.begin(),
                      File);
  };
  std::ranges::sort(Files, std::greater(), Likeness);
  return Files;
}

Error Project::addHeaders(Selection &Result) {
  IncludeScanner Scanner(FS);
  std::set<std::string> Covered;
  for (const auto &[File, Known] : Result.Sources)
    Covered.merge(Scanner.survey(Known.Job).Headers);

  Selection Around;
  for (const std::string &Header : Result.Headers) {
    if (Covered.contains(Header))
      continue;
    Expected<std::vector<std::string>> Files = sourcesAround(Header);
    if (!Files)
      return Files.takeError();
    for (const std::string &File : *Files) {
      // Errors in a file that the user did not name are not reported.
      consumeError(addSource(File, Around));
      auto Candidate = Around.Sources.find(realPath(FS, File));
      if (Candidate == Around.Sources.end())
        continue;
      IncludeSurvey Survey = Scanner.survey(Candidate->second.Job);
      if (!Survey.Headers.contains(Header))
        continue;
      Covered.merge(Survey.Headers);
      Result.Sources.insert(*Candidate).first->second.OnlyForHeader = true;
      break;
    }
    if (!Covered.contains(Header))
      if (Error Failure = addSource(Header, Result))
        return Failure;
  }
  return Error::success();
}

Error Project::addDatabases(Selection &Result) {
  // Adding a source may load another database.
  std::vector<std::string> Files;
  for (const Database &Build : make_second_range(Databases))
    append_range(Files, make_first_range(Build.entries()));
  Result.IsWholeBuild = !Files.empty();
  for (const std::string &File : Files)
    if (Error Failure = addSource(File, Result))
      return Failure;
  return Error::success();
}

Expected<Selection> Project::select(ArrayRef<std::string> Paths) {
  Selection Result;
  if (Paths.empty()) {
    Expected<const Database *> Build = databaseFor(Opts.Directory);
    if (!Build)
      return Build.takeError();
    if (!*Build)
      return createStringError("nothing to lint; name some files, or a build "
                               "directory with -p (see --help)");
    if ((*Build)->entries().empty())
      return createStringError(
          "the compile database lists no C, C++ or CUDA source");
    Result.IsWholeBuild = true;
    // Its files may lie outside the directory that it was found from.
    if (Opts.BuildDir.empty())
      Opts.BuildDir = Databases.begin()->first();
    for (const auto &[File, Entry] : (*Build)->entries())
      if (Error Failure = addSource(File, Result))
        return Failure;
  }
  for (const std::string &Path : Paths)
    if (Error Failure = addPath(Path, Result))
      return Failure;
  if (!Result.Headers.empty())
    if (Error Failure = addHeaders(Result))
      return Failure;
  if (Error Failure = addSharedGuesses(Result))
    return Failure;
  return Result;
}

} // namespace xfer::driver
