// Proves the checks' fix requests and groups them by source. Then it takes the
// answers from the cache, or has a worker parse the source to make the edits.

#include "driver/fix/Fixes.h"
#include "driver/fix/rewrite/Reparse.h"
#include "driver/io/FilteredFileSystem.h"
#include "driver/version/BuildInfo.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;
using xfer::rewrite::FixOrRefusal;

namespace xfer::driver {
namespace {

/// A cache entry, and a worker's reply.
struct FixEntry {
  ParseInputs Read;
  /// By the digest of the request.
  std::vector<std::pair<std::string, FixOrRefusal>> Answers;
};

struct Wish {
  Warning *Asker;
  xfer::rewrite::Repair Proved;
};

/// The warnings that want fixes from one source.
struct Task {
  Command Job;
  HeaderKeys Precompiled;
  std::vector<Wish> Wishes;
  /// Runs that filter the findings differently ask for different fixes, so the
  /// entry keeps all answers until the text changes.
  FixEntry Known;
};

} // namespace

static std::string keyOf(const Command &Job) {
  return digest(encodeKey(build::FixDigest, identityOf(Job)));
}

static std::string keyOf(const Wish &Which) {
  return digest(encode(Which.Proved));
}

/// Runs in a worker.
static FixEntry fixSource(const Task &Source, const Session &Run) {
  InputRecorder Recorder;
  StringMap<std::string> Digests;
  auto Observed = makeIntrusiveRefCnt<FilteredFileSystem>(
      Recorder.observe(Run.fileSystem()),
      [&](StringRef Path, StringRef, std::unique_ptr<MemoryBuffer> &Contents) {
        Digests[realPath(*Run.fileSystem(), Path)] =
            digest(Contents->getBuffer());
      });
  auto Requests = map_to_vector(Source.Wishes,
                                [](const Wish &Each) { return &Each.Proved; });
  auto Parse = [&](StringRef Precompiled = "") {
    return rewrite::reparse(Source.Job, Requests, Observed,
                            {.Precompiled = Precompiled, .LeakAST = true});
  };

  FixEntry Done;
  std::optional<std::vector<FixOrRefusal>> Results;
  if (!Source.Precompiled.empty())
    if (auto Image = Run.options().Loading.Cache->get(Source.Precompiled.Image))
      Results = Parse(Image->bytes());
  if (Results)
    Done.Read.Precompiled = Source.Precompiled;
  else
    Results = Parse();
  if (!Results)
    Results.emplace(Requests.size(),
                    FixOrRefusal{.Refusal = "the file has errors"});
  Done.Read.Own = Recorder.inputs();
  for (auto [Asked, Answer] : zip(Source.Wishes, *Results)) {
    for (Edit &Change : Answer.TheFix.Edits)
      Change.Basis = Digests.lookup(Change.Where.File);
    Done.Answers.emplace_back(keyOf(Asked), std::move(Answer));
  }
  return Done;
}

/// Takes the warnings that \p Entry answers off \p Source.
static void answer(Task &Source, const FixEntry &Entry) {
  StringMap<const FixOrRefusal *> ByRequest;
  for (const auto &[Request, Answer] : Entry.Answers)
    ByRequest[Request] = &Answer;
  erase_if(Source.Wishes, [&](const Wish &Each) {
    const FixOrRefusal *Answer = ByRequest.lookup(keyOf(Each));
    if (!Answer)
      return false;
    Each.Asker->WhyNoFix = Answer->Refusal;
    if (!Answer->TheFix.Edits.empty())
      Each.Asker->TheFix = Answer->TheFix;
    return true;
  });
}

/// The warnings with a request whose source can be edited.
static std::vector<Warning *> askersOf(Report &Result) {
  StringSet<> Broken;
  for (const Report::BrokenFile &Each : Result.Broken)
    Broken.insert(Each.File);
  std::vector<Warning *> Askers;
  for (Warning &Each : Result.Warnings) {
    if (Each.TheFix || !Each.WhyNoFix.empty())
      continue;
    const std::optional<FixRequest> &Request = Each.What.RequestedFix;
    if (!Request)
      Each.WhyNoFix = Each.What.WhyNoRequest;
    else if (!Result.Commands.contains(Request->Source))
      Each.WhyNoFix = "a facts file has no source to edit";
    else if (Broken.contains(Request->Source))
      Each.WhyNoFix = "the file has errors";
    else
      Askers.push_back(&Each);
  }
  return Askers;
}

static std::vector<Task> tasksOf(Report &Result, const Session &Run) {
  std::vector<Warning *> Askers = askersOf(Result);
  if (Askers.empty())
    return {};
  DecodedModules Decoded(modulesOf(Run.units()));
  proof::Sources Code{.Modules = Decoded.all(),
                      .IsPartial = any_of(Run.units(), [](const Unit &Each) {
                        return !Each.IR || !Each.Errors.empty();
                      })};
  auto Requests = map_to_vector(
      Askers, [](const Warning *Each) { return &*Each->What.RequestedFix; });
  std::map<std::string, std::vector<Wish>> BySource;
  for (auto [Asker, Request, Proof] :
       zip(Askers, Requests, proof::prove(Code, Requests))) {
    Asker->WhyNoFix = Proof.Refusal;
    if (Proof.Refusal.empty())
      BySource[Request->Source].push_back({Asker, {*Request, Proof}});
  }
  std::vector<Task> Tasks;
  for (auto &[File, Wishes] : BySource) {
    auto [Lang, Reading, Precompiled] = Run.methodFor(File);
    Tasks.push_back({Result.Commands.at(File), Precompiled, std::move(Wishes)});
    Tasks.back().Job.Lang = Lang;
    Tasks.back().Job.Reading = Reading;
  }
  return Tasks;
}

void findFixes(Report &Result, Session &Run) {
  std::vector<Task> Tasks = tasksOf(Result, Run);
  const std::optional<Store> &Cache = Run.options().Loading.Cache;
  for (Task &Each : Tasks)
    if (auto Entry =
            Cache ? Cache->read<FixEntry>(keyOf(Each.Job)) : std::nullopt;
        Entry && Run.validator()->isUpToDate(Entry->Read, Each.Job)) {
      answer(Each, *Entry);
      Each.Known = std::move(*Entry);
    }
  erase_if(Tasks, [](const Task &Each) { return Each.Wishes.empty(); });
  Result.Stats.ParsedForFixes += Tasks.size();

  auto Work = [&](size_t Index) { return fixSource(Tasks[Index], Run); };
  auto Receive = [&](size_t Index, Expected<FixEntry> Reply) {
    Task &Source = Tasks[Index];
    if (!Reply) {
      std::string Why = toString(Reply.takeError());
      for (const Wish &Each : Source.Wishes)
        Each.Asker->WhyNoFix = Why;
      return;
    }
    answer(Source, *Reply);
    // A file may have changed since the earlier answers were validated.
    if (encode(Reply->Read) == encode(Source.Known.Read))
      append_range(Reply->Answers, Source.Known.Answers);
    if (Cache)
      Cache->write(keyOf(Source.Job), *Reply);
  };
  runInWorkers<FixEntry>(ParseJob, Tasks.size(), Run.options().Loading.Limits,
                         Work, Receive);
  if (Cache && !Tasks.empty())
    Cache->prune();
}

} // namespace xfer::driver
