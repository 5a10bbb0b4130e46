// Gets the IR of sources: from the cache, or else from workers that parse them.

#include "driver/session/Loader.h"
#include "checks/analysis/ir/Serialization.h"
#include "driver/config/ConfigFormat.h"
#include "driver/parse/IncludeScanner.h"
#include "driver/version/BuildInfo.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace llvm;

namespace xfer::driver {

/// With at most this many cache misses, the files are taken to be under edit,
/// and so likely to be parsed again.
constexpr size_t MaxEditedFiles = 2;

namespace {

/// A cache entry, and a worker's reply.
struct ParseEntry {
  ParseInputs Read;
  Language Lang = Language::Cuda;
  Dialect Reading;
  Lowered Result;
  /// Precompiling the system headers that it includes was tried, and failed.
  bool ResistsPrecompiling = false;
};

/// A source that must be parsed.
struct Miss {
  size_t Index;
  /// What the cache holds of its earlier text.
  std::optional<ParseEntry> Stale;

  /// An edit seldom changes the includes, and a parse has seen through their
  /// conditions, which the scanner cannot.
  bool goesByLastParse() const { return Stale && !Stale->ResistsPrecompiling; }
};

class Loader {
public:
  Loader(ArrayRef<const Source *> Sources, const LoadOptions &Opts,
         FileSystemRef FS, Validator *Judge, bool ListFiles)
      : Sources(Sources), Opts(Opts), FS(std::move(FS)), Judge(Judge),
        ListFiles(ListFiles) {
    assert(Opts.Cache.has_value() == (Judge != nullptr));
  }

  std::vector<Loaded> load();

private:
  std::vector<HeaderPlan> plan(ArrayRef<Miss> Misses) const;
  ParseEntry parse(const Miss &Which, const HeaderPlan &Plan) const;
  Loaded toLoaded(ParseEntry Done, bool FromCache);

  ArrayRef<const Source *> Sources;
  const LoadOptions &Opts;
  FileSystemRef FS;
  Validator *Judge;
  bool ListFiles;
};

} // namespace

static std::string cacheKey(const Source &File) {
  std::string Wrappers;
  raw_string_ostream Out(Wrappers);
  printWrappers(File.Rules->Wrappers, Out);
  return digest(encodeKey(ir::formatVersion(), build::LoweringDigest,
                          identityOf(File.Job), Wrappers));
}

std::vector<HeaderPlan> Loader::plan(ArrayRef<Miss> Misses) const {
  if (!Opts.Cache)
    return std::vector<HeaderPlan>(Misses.size());
  IncludeScanner Scanner(*FS);
  std::vector<const Command *> Jobs;
  std::vector<LibraryIncludes> Expected;
  for (const Miss &Each : Misses) {
    Jobs.push_back(&Sources[Each.Index]->Job);
    Expected.push_back(Each.goesByLastParse()
                           ? Each.Stale->Result.Included.Libraries
                           : Scanner.survey(*Jobs.back()).Libraries);
  }
  return planHeaders(Jobs, std::move(Expected), Jobs.size() <= MaxEditedFiles);
}

/// The precompiled header and delayed template parsing can cause false errors,
/// so any error but a missing header is checked by a plain parse.
static bool hasDoubtfulErrors(const Lowered &Result) {
  return !Result.Errors.empty() && !Result.Errors.front().isMissingHeader();
}

/// Runs in a worker.
ParseEntry Loader::parse(const Miss &Which, const HeaderPlan &Plan) const {
  const Source &File = *Sources[Which.Index];
  InputRecorder Recorder;
  FileSystemRef Observed = Recorder.observe(FS);
  auto Lower = [&](const Command &Job, StringRef Precompiled = "") {
    return lowerFile(Job, File.Rules->Wrappers, Observed,
                     {.Precompiled = Precompiled, .LeakAST = true});
  };

  ParseEntry Done{.Lang = File.Job.Lang, .Reading = File.Job.Reading};
  std::optional<PrecompiledHeader> Header =
      Opts.Cache ? obtainHeader(File.Job, Plan, *Opts.Cache, FS) : std::nullopt;
  if (Header) {
    Done.Result = Lower(File.Job, Header->Image.bytes());
    if (hasDoubtfulErrors(Done.Result) ||
        Header->fitting(Done.Result.Included.Libraries) != Header->Headers)
      Header.reset();
  }
  if (Header)
    Done.Read.Precompiled = Header->Keys;
  else
    Done.Result = Lower(File.Job);

  // Returns what to try after that.
  auto Try = [&](Language Lang, Dialect Reading) {
    Command Job = File.Job;
    Job.Lang = Lang;
    Job.Reading = Reading;
    Lowered Other = Lower(Job);
    std::optional<Dialect> Next = Other.Alternative;
    if (Other.Errors.size() < Done.Result.Errors.size())
      Done = {.Lang = Lang, .Reading = Reading, .Result = std::move(Other)};
    return Next;
  };
  if (!Done.Result.Errors.empty() && File.Job.MayBeCuda)
    Try(Language::Cuda, Done.Reading);
  for (std::optional<Dialect> Next = Done.Result.Alternative;
       Next && hasDoubtfulErrors(Done.Result);)
    Next = Try(Done.Lang, *Next);
  Done.Read.Own = Recorder.inputs();

  bool Failed = !Plan.Worthwhile.empty() &&
                (!Header || Header->Headers.empty()) &&
                !hasDoubtfulErrors(Done.Result);
  Done.ResistsPrecompiling = Which.Stale &&
                             (Failed || Which.Stale->ResistsPrecompiling) &&
                             Which.Stale->Result.Included.Libraries.Headers ==
                                 Done.Result.Included.Libraries.Headers;
  return Done;
}

Loaded Loader::toLoaded(ParseEntry Done, bool FromCache) {
  Loaded Result{.Parsed = std::move(Done.Result),
                .FromCache = FromCache,
                .Method = {Done.Lang, Done.Reading, Done.Read.Precompiled}};
  if (!ListFiles)
    return Result;
  if (!Judge)
    append_range(Result.Files, Done.Read.Own.files());
  else if (auto Files = Judge->files(Done.Read))
    Result.Files = std::move(*Files);
  else
    return {.Failure = "the cache was emptied during the run; run it again"};
  return Result;
}

/// Puts one user of each precompiled header first, so that workers build
/// different ones instead of waiting for the same.
static std::vector<size_t> parseOrder(ArrayRef<HeaderPlan> Plans) {
  std::vector<size_t> Order, Later;
  std::set<HeaderSet> Seen;
  for (auto [Index, Plan] : enumerate(Plans))
    (Seen.insert(Plan.Worthwhile).second ? Order : Later).push_back(Index);
  append_range(Order, Later);
  return Order;
}

std::vector<Loaded> Loader::load() {
  std::vector<Loaded> Results(Sources.size());
  std::vector<Miss> Misses;
  for (auto [Index, File] : enumerate(Sources)) {
    std::optional<ParseEntry> Known =
        Opts.Cache ? Opts.Cache->read<ParseEntry>(cacheKey(*File))
                   : std::nullopt;
    if (Known && Judge->isUpToDate(Known->Read, File->Job))
      Results[Index] = toLoaded(std::move(*Known), /*FromCache=*/true);
    else if (auto Text = readText(*FS, File->Job.File); !Text)
      Results[Index].Failure = toString(Text.takeError());
    else
      Misses.push_back({Index, std::move(Known)});
  }
  if (Misses.empty())
    return Results;

  std::vector<HeaderPlan> Plans = plan(Misses);
  std::vector<size_t> Order = parseOrder(Plans);
  size_t Finished = 0;
  auto Report = [&] {
    if (Opts.OnProgress)
      Opts.OnProgress(Finished, Misses.size());
  };
  auto Work = [&](size_t Turn) {
    const Miss &Which = Misses[Order[Turn]];
    ParseEntry Reply = parse(Which, Plans[Order[Turn]]);
    if (Opts.Cache)
      Opts.Cache->write(cacheKey(*Sources[Which.Index]), Reply);
    return Reply;
  };
  auto Receive = [&](size_t Turn, Expected<ParseEntry> Reply) {
    Loaded &Result = Results[Misses[Order[Turn]].Index];
    if (Reply)
      Result = toLoaded(std::move(*Reply), /*FromCache=*/false);
    else
      Result.Failure = toString(Reply.takeError());
    ++Finished;
    Report();
  };
  Report();
  runInWorkers<ParseEntry>(ParseJob, Misses.size(), Opts.Limits, Work, Receive);
  if (Opts.Cache)
    Opts.Cache->prune();
  return Results;
}

std::vector<Loaded> load(ArrayRef<const Source *> Sources,
                         const LoadOptions &Opts, const FileSystemRef &FS,
                         Validator *Judge, bool ListFiles) {
  return Loader(Sources, Opts, FS, Judge, ListFiles).load();
}

} // namespace xfer::driver
