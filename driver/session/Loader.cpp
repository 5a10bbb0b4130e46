// Gets the IR of sources: from the cache, or else from workers that parse them.

#include "driver/session/Loader.h"
#include "checks/analysis/ir/Serialization.h"
#include "driver/cache/PrecompiledHeaders.h"
#include "driver/config/ConfigFormat.h"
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
  /// The key of the inputs of the precompiled header, if there was one.
  std::string SharedInputs;
  Inputs OwnInputs;
  Lowered Result;
};

class Loader {
public:
  Loader(const LoadOptions &Opts, FileSystemRef FS, bool ListFiles)
      : Opts(Opts), FS(std::move(FS)), Checker(*this->FS),
        ListFiles(ListFiles) {}

  std::vector<Loaded> load(ArrayRef<const Source *> Sources);

private:
  std::optional<ParseEntry> lookUp(const Source &File);
  bool isUpToDate(StringRef SharedKey, const Command &Job);
  const std::optional<HeaderInputs> &sharedInputs(StringRef Key);
  ParseEntry parse(const Source &File, const HeaderPlan &Plan) const;
  Loaded toLoaded(ParseEntry Done, Loaded::Origin From);

  const LoadOptions &Opts;
  FileSystemRef FS;
  InputChecker Checker;
  bool ListFiles;
  StringMap<std::optional<HeaderInputs>> Shared;
  /// By the key of shared inputs and an include directory: whether nothing
  /// there shadows them. With "" for the directory: whether they are unchanged.
  std::map<std::pair<std::string, std::string>, bool> UpToDate;
};

} // namespace

static std::string cacheKey(const Source &File) {
  std::string Wrappers;
  raw_string_ostream Out(Wrappers);
  printWrappers(File.Rules->Wrappers, Out);
  return digest(encodeKey(ir::formatVersion(), build::LoweringDigest,
                          clangIdentity(), File.Job.File, File.Job.MayBeCuda,
                          clangArguments(File.Job), Wrappers));
}

const std::optional<HeaderInputs> &Loader::sharedInputs(StringRef Key) {
  auto [Known, IsNew] = Shared.try_emplace(Key);
  if (IsNew)
    Known->second = Opts.Cache->read<HeaderInputs>(Key);
  return Known->second;
}

bool Loader::isUpToDate(StringRef SharedKey, const Command &Job) {
  const std::optional<HeaderInputs> &Headers = sharedInputs(SharedKey);
  auto IsCurrent = [&](const std::string &Directory) {
    auto [Known, IsNew] = UpToDate.try_emplace({SharedKey.str(), Directory});
    if (IsNew)
      Known->second = Directory.empty() ? Checker.unchanged(Headers->Read)
                                        : !shadows(*FS, Directory, *Headers);
    return Known->second;
  };
  return Headers && IsCurrent("") && all_of(projectDirectories(Job), IsCurrent);
}

std::optional<ParseEntry> Loader::lookUp(const Source &File) {
  std::optional<ParseEntry> Known =
      Opts.Cache ? Opts.Cache->read<ParseEntry>(cacheKey(File)) : std::nullopt;
  if (!Known || !Checker.unchanged(Known->OwnInputs) ||
      (!Known->SharedInputs.empty() &&
       !isUpToDate(Known->SharedInputs, File.Job)))
    return std::nullopt;
  return Known;
}

/// Runs in a worker.
ParseEntry Loader::parse(const Source &File, const HeaderPlan &Plan) const {
  ParseEntry Done;
  InputRecorder Recorder;
  FileSystemRef Observed = Recorder.observe(FS);
  auto Lower = [&](const Command &Job, StringRef Precompiled = "") {
    return lowerFile(Job, File.Rules->Wrappers, Observed,
                     {.Precompiled = Precompiled, .LeakAST = true});
  };

  std::optional<Lowered> Result;
  if (Opts.Cache)
    if (auto Header = obtainHeader(File.Job, Plan, *Opts.Cache, FS)) {
      // The precompiled header and delayed template parsing can cause false
      // errors, so any error but a missing header is checked by a plain parse.
      Result = Lower(File.Job, Header->Image.bytes());
      if (Result->Errors.empty() || Result->Errors.front().isMissingHeader())
        Done.SharedInputs = Header->InputsKey;
      else
        Result.reset();
    }
  if (!Result)
    Result = Lower(File.Job);
  if (!Result->Errors.empty() && File.Job.MayBeCuda) {
    Command AsCuda = File.Job;
    AsCuda.Lang = Language::Cuda;
    if (Lowered Second = Lower(AsCuda);
        Second.Errors.size() < Result->Errors.size())
      Result = std::move(Second);
  }
  Done.OwnInputs = Recorder.inputs();
  Done.Result = std::move(*Result);
  return Done;
}

Loaded Loader::toLoaded(ParseEntry Done, Loaded::Origin From) {
  Loaded Result{.Parsed = std::move(Done.Result), .From = From};
  if (!ListFiles)
    return Result;
  append_range(Result.Files, Done.OwnInputs.files());
  if (!Done.SharedInputs.empty()) {
    const std::optional<HeaderInputs> &Headers =
        sharedInputs(Done.SharedInputs);
    if (!Headers)
      return {.Failure = "the cache was emptied during the run; run it again"};
    append_range(Result.Files, Headers->Read.files());
  }
  sort(Result.Files);
  Result.Files.erase(unique(Result.Files), Result.Files.end());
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

std::vector<Loaded> Loader::load(ArrayRef<const Source *> Sources) {
  std::vector<Loaded> Results(Sources.size());
  std::vector<size_t> Pending;
  std::vector<const Command *> Jobs;
  for (auto [Index, File] : enumerate(Sources)) {
    if (std::optional<ParseEntry> Known = lookUp(*File)) {
      Results[Index] = toLoaded(std::move(*Known), Loaded::Origin::Cache);
    } else if (auto Text = readText(*FS, File->Job.File); !Text) {
      Results[Index].Failure = toString(Text.takeError());
    } else {
      Pending.push_back(Index);
      Jobs.push_back(&File->Job);
    }
  }
  if (Pending.empty())
    return Results;

  std::vector<HeaderPlan> Plans =
      Opts.Cache ? planHeaders(Jobs, *FS, Jobs.size() <= MaxEditedFiles)
                 : std::vector<HeaderPlan>(Jobs.size());
  std::vector<size_t> Order = parseOrder(Plans);
  size_t Finished = 0;
  auto Report = [&] {
    if (Opts.OnProgress)
      Opts.OnProgress(Finished, Pending.size());
  };
  auto Work = [&](size_t Turn) {
    const Source &File = *Sources[Pending[Order[Turn]]];
    ParseEntry Reply = parse(File, Plans[Order[Turn]]);
    if (Opts.Cache)
      Opts.Cache->write(cacheKey(File), Reply);
    return Reply;
  };
  auto Receive = [&](size_t Turn, Expected<ParseEntry> Reply) {
    Loaded &Result = Results[Pending[Order[Turn]]];
    if (Reply) {
      auto From = Reply->SharedInputs.empty()
                      ? Loaded::Origin::Parse
                      : Loaded::Origin::ParseWithPrecompiled;
      Result = toLoaded(std::move(*Reply), From);
    } else {
      Result.Failure = toString(Reply.takeError());
    }
    ++Finished;
    Report();
  };
  Report();
  runInWorkers<ParseEntry>(ParseJob, Pending.size(), Opts.Limits, Work,
                           Receive);
  if (Opts.Cache)
    Opts.Cache->prune();
  return Results;
}

std::vector<Loaded> load(ArrayRef<const Source *> Sources,
                         const LoadOptions &Opts, const FileSystemRef &FS,
                         bool ListFiles) {
  return Loader(Opts, FS, ListFiles).load(Sources);
}

} // namespace xfer::driver
