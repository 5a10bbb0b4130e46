// One run of the linter, from the names of files to filtered findings.

#include "driver/session/Session.h"
#include "driver/io/Writing.h"
#include "driver/session/WrapperReview.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace llvm;
using Clock = std::chrono::steady_clock;

namespace xfer::driver {

Session::Session(SessionOptions Options, FileSystemRef Files)
    : Opts(std::move(Options)), FS(std::move(Files)),
      Sources(Opts.Project, *FS), Texts(*FS) {
  if (Opts.Loading.Cache)
    Judge.emplace(*Opts.Loading.Cache, *FS);
}

Session::~Session() = default;

Expected<Report> Session::lint(ArrayRef<std::string> Paths,
                               const StringSet<> &Accepted) {
  Expected<Selection> Files = Sources.select(Paths);
  if (!Files)
    return Files.takeError();
  return check(*Files, load(*Files), Accepted);
}

static Unit orFailure(StringRef File, Expected<Unit> Decoded) {
  if (Decoded)
    return std::move(*Decoded);
  return {.File = File.str(), .Failure = toString(Decoded.takeError())};
}

static Unit toUnit(StringRef File, const Loaded &Result) {
  if (!Result.Failure.empty())
    return {.File = File.str(), .Failure = Result.Failure};
  return orFailure(File, readUnit(Result.Parsed));
}

/// A `kernels.cu` that only parses where `main.cu` includes it is analysed
/// there, and any true error in it shows there too.
static void dropFragmentErrors(MutableArrayRef<Unit> Units) {
  StringSet<> Included, Fragments;
  for (const Unit &Each : Units)
    Included.insert_range(Each.Headers);
  // Only a file that nothing includes makes others fragments, or two files that
  // include each other would both lose their errors.
  for (const Unit &Each : Units)
    if (!Included.contains(Each.File))
      Fragments.insert_range(Each.Headers);
  for (Unit &Each : Units)
    if (!Each.Errors.empty() && Fragments.contains(Each.File))
      Each = {.File = Each.File,
              .IR = cantFail(EncodedModule::of({.MainFile = Each.File})),
              .Wrappers = Each.Wrappers};
}

ArrayRef<Unit> Session::load(const Selection &Files) {
  Clock::time_point Start = Clock::now();
  SmallVector<const Source *> Jobs;
  for (const auto &[File, Job] : Files.Sources)
    Jobs.push_back(&Job);
  std::vector<Loaded> Results =
      driver::load(Jobs, Opts.Loading, FS, validator());

  std::vector<Unit> Units;
  for (auto [File, Result] : zip(make_first_range(Files.Sources), Results)) {
    Units.push_back(toUnit(File, Result));
    Result.Parsed = {};
    ++(Result.FromCache ? Stats.Cached : Stats.Parsed);
    Stats.Precompiled +=
        !Result.FromCache && !Result.Method.Precompiled.empty();
    Methods[File] = std::move(Result.Method);
  }
  dropFragmentErrors(Units);
  for (const std::string &File : Files.FactsFiles)
    Units.push_back(
        orFailure(File, readFactsFile(*FS, File, Opts.Project.Directory)));
  for (const auto &[File, Why] : Files.Unusable)
    Units.push_back({.File = File, .Failure = Why});
  std::ranges::sort(Units, {}, &Unit::File);
  Stats.Loading = Clock::now() - Start;
  Stats.PeakWorkerMemory = peakWorkerMemory();
  return Held = std::move(Units);
}

Report Session::startReport(const Selection &Files,
                            ArrayRef<Unit> Units) const {
  Report Result{.Directory = Opts.Project.Directory,
                .Files = Units.size(),
                .Excluded = Files.Excluded,
                .Stats = Stats};
  for (const Unit &Each : Units) {
    if (!Each.IR)
      Result.Failures.push_back({Each.File, Each.Failure});
    else if (!Each.Errors.empty())
      Result.Broken.push_back({Each.File, Each.Errors});
  }
  for (const auto &[File, Each] : Files.Sources)
    Result.Commands.emplace(File, Each.Job);
  Result.Guessed = describe(Files.Guessed, Result.Directory);
  return Result;
}

/// A header with no config above it follows the first source that includes it.
Expected<ConfigMap> Session::configsOf(ArrayRef<Unit> Units) {
  ConfigMap Result;
  for (const Unit &Each : Units) {
    if (!Each.IR)
      continue;
    Expected<const Config &> Includer = Sources.configs().forFile(Each.File);
    if (!Includer)
      return Includer.takeError();
    Result[Each.File] = &*Includer;
    for (StringRef File : Each.IR->Files) {
      if (Result.contains(File))
        continue;
      Expected<const Config &> Own = Sources.configs().forFile(File);
      if (!Own)
        return Own.takeError();
      Result[File] = Own->Path.empty() ? &*Includer : &*Own;
    }
  }
  return Result;
}

void Session::addRemarks(const Selection &Files, ArrayRef<Unit> Units,
                         Report &Result) {
  MapVector<const Config *, std::vector<const Unit *>> ByConfig;
  for (const Unit &Each : Units) {
    // A config that cannot be read has stopped the run, unless its file has no
    // IR.
    if (Expected<const Config &> Rules = Sources.configs().forFile(Each.File))
      ByConfig[&*Rules].push_back(&Each);
    else
      consumeError(Rules.takeError());
  }
  for (const auto &[Rules, Followers] : ByConfig) {
    if (Rules->Wrappers.empty())
      continue;
    std::string Root;
    // `--config-file` may name a file that lies anywhere.
    if (!Files.IsWholeBuild)
      Root = Opts.Project.Overrides.File.empty() ? Rules->directory().str()
                                                 : repositoryOf(Result, *FS);
    append_range(Result.ConfigRemarks,
                 reviewWrappers(*Rules, Followers, *FS, Root));
  }
}

Expected<Report> Session::check(const Selection &Files, ArrayRef<Unit> Units,
                                const StringSet<> &Accepted) {
  Expected<ConfigMap> Configs = configsOf(Units);
  if (!Configs)
    return Configs.takeError();
  if (!Configs->empty() && none_of(*Configs, [](const auto &Each) {
        return any_of(allChecks(), [&](const Check &Which) {
          return Each.second->enables(Which);
        });
      }))
    return createStringError("no check is enabled; add one to --checks, or to "
                             "'checks' in the config");

  Report Result = startReport(Files, Units);
  if (Opts.WantsRemarks)
    addRemarks(Files, Units, Result);
  Clock::time_point Start = Clock::now();
  StringSet<> Named(from_range, Files.Headers);
  bool WantsHeaders = false;
  for (const Unit &Each : Units) {
    if (!Each.IR)
      continue;
    auto Parsed = Files.Sources.find(Each.File);
    if (Parsed == Files.Sources.end() || !Parsed->second.OnlyForHeader) {
      Named.insert(Each.File);
      WantsHeaders = true;
    }
  }
  Analysis Found;
  if (Error Failure =
          analyse(modulesOf(Units), *Configs, Opts.Loading, Opts.Effort)
              .moveInto(Found))
    return Failure;
  Result.Stats.PeakWorkerMemory = peakWorkerMemory();
  Result.Stats.Analysis = Clock::now() - Start;
  Result.Stats.AnalysisCached = Found.FromCache;
  Result.Stats.Flow = std::move(Found.Counts);

  auto IsWanted = [&](const std::string &File) {
    const Config &Rules = *Configs->lookup(File);
    return !Rules.excludes(File) &&
           (Named.contains(File) ||
            (WantsHeaders && !Files.Sources.contains(File) &&
             passesHeaderFilter(Rules.HeaderFilter, File)));
  };
  Result.Understood = std::move(Found.Understood);
  erase_if(Result.Understood.Calls,
           [&](const CoveredCall &Each) { return !IsWanted(Each.Where.File); });

  triage(std::move(Found.Occurrences),
         {*Configs, IsWanted, Opts.Lines, Opts.Costs, Accepted, Opts.EachPlace},
         *FS, Texts, Result);
  return Result;
}

/// Replaces none of \p Files until all are written. Each is a path and a text.
static Error writeTogether(ArrayRef<std::pair<StringRef, std::string>> Files) {
  auto Refuse = [](StringRef Path, Error Cause) {
    return createStringError("cannot write '" + Path +
                             "': " + toString(std::move(Cause)));
  };
  std::vector<Draft> Drafts;
  for (const auto &[Path, Text] : Files) {
    Expected<Draft> Next =
        Draft::write(Path, [&](raw_ostream &Out) { Out << Text; });
    if (!Next)
      return Refuse(Path, Next.takeError());
    Drafts.push_back(std::move(*Next));
  }
  for (auto [Path, Each] : zip_equal(make_first_range(Files), Drafts))
    if (Error Failure = Each.commit())
      return Refuse(Path, std::move(Failure));
  return Error::success();
}

Expected<Report> Session::emitFacts(const Selection &Files, StringRef Output,
                                    StringRef Depfile) {
  if (Files.Sources.size() + Files.Unusable.size() + Files.Excluded != 1 ||
      !Files.FactsFiles.empty())
    return createStringError("--emit-facts takes exactly one source file");
  if (Files.Excluded != 0)
    return createStringError(
        "the config excludes this file; leave it out of the build step too");
  if (Files.Sources.empty())
    return startReport(Files, load(Files));

  const auto &[File, Job] = *Files.Sources.begin();
  Loaded Result = std::move(
      driver::load(&Job, Opts.Loading, FS, validator(), /*ListFiles=*/true)[0]);
  Unit Parsed = toUnit(File, Result);
  if (!Parsed.IR)
    return startReport(Files, Parsed);
  if (!Job.Rules->Path.empty())
    Result.Files.push_back(Job.Rules->Path);
  if (Error Failure =
          writeTogether({{Depfile, toDepfile(Output, Result.Files)},
                         {Output, toFactsFile(std::move(Result.Parsed),
                                              Opts.Project.Directory)}}))
    return Failure;
  return startReport(Files, Parsed);
}

} // namespace xfer::driver
