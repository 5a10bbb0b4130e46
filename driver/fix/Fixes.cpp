// Groups the checks' fix requests by source, and has a worker parse each source
// to turn them into fixes.

#include "driver/fix/Fixes.h"
#include "driver/cache/PrecompiledHeaders.h"
#include "driver/fix/rewrite/Reparse.h"
#include "driver/io/FilteredFileSystem.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;
using xfer::rewrite::FixOrRefusal;

namespace xfer::driver {
namespace {

struct Task {
  const Command *Job;
  std::vector<Warning *> Warnings;
};

} // namespace

/// Runs in a worker, and tries the ways to parse that the first parse tried.
static std::vector<FixOrRefusal>
fixSource(const Task &Source, const HeaderPlan &Plan, const Session &Run) {
  StringMap<std::string> Digests;
  auto Observed = makeIntrusiveRefCnt<FilteredFileSystem>(
      Run.fileSystem(),
      [&](StringRef Path, StringRef, std::unique_ptr<MemoryBuffer> &Contents) {
        Digests[realPath(*Run.fileSystem(), Path)] =
            digest(Contents->getBuffer());
      });
  auto Requests = map_to_vector(Source.Warnings, [](const Warning *Each) {
    return &*Each->What.RequestedFix;
  });
  Command Job = *Source.Job;
  auto Parse = [&](StringRef Precompiled = "") {
    return rewrite::reparse(Job, Requests, Observed,
                            {.Precompiled = Precompiled, .LeakAST = true});
  };

  std::optional<std::vector<FixOrRefusal>> Results;
  if (const std::optional<Store> &Cache = Run.options().Loading.Cache)
    if (auto Header = obtainHeader(Job, Plan, *Cache, Run.fileSystem()))
      Results = Parse(Header->Image.bytes());
  if (!Results)
    Results = Parse();
  if (!Results && Job.MayBeCuda) {
    Job.Lang = Language::Cuda;
    Results = Parse();
  }
  if (!Results)
    Results.emplace(Requests.size(),
                    FixOrRefusal{.Refusal = "the file has errors"});
  for (FixOrRefusal &Each : *Results)
    for (Edit &Change : Each.TheFix.Edits)
      Change.Basis = Digests.lookup(Change.Where.File);
  return std::move(*Results);
}

static std::vector<Task> tasksOf(Report &Result) {
  std::map<StringRef, Task> BySource;
  for (Warning &Each : Result.Warnings) {
    if (!Each.What.RequestedFix || Each.TheFix || !Each.WhyNoFix.empty())
      continue;
    const std::string &File = Each.What.RequestedFix->Source;
    auto Known = Result.Commands.find(File);
    if (Known == Result.Commands.end())
      Each.WhyNoFix = "a facts file has no source to edit";
    else if (is_contained(map_range(Result.Broken,
                                    std::mem_fn(&Report::BrokenFile::File)),
                          File))
      Each.WhyNoFix = "the file has errors";
    else
      BySource.try_emplace(File, &Known->second)
          .first->second.Warnings.push_back(&Each);
  }
  auto Tasks = make_second_range(BySource);
  return {Tasks.begin(), Tasks.end()};
}

void findFixes(Report &Result, const Session &Run) {
  std::vector<Task> Tasks = tasksOf(Result);
  if (Tasks.empty())
    return;
  std::vector<HeaderPlan> Plans =
      planHeaders(map_to_vector(Tasks, std::mem_fn(&Task::Job)),
                  *Run.fileSystem(), /*ExpectRepeat=*/false);
  auto Work = [&](size_t Index) {
    return fixSource(Tasks[Index], Plans[Index], Run);
  };
  auto Receive = [&](size_t Index, Expected<std::vector<FixOrRefusal>> Reply) {
    if (!Reply) {
      std::string Why = toString(Reply.takeError());
      for (Warning *Each : Tasks[Index].Warnings)
        Each->WhyNoFix = Why;
      return;
    }
    for (auto [Each, Answer] : zip(Tasks[Index].Warnings, *Reply)) {
      Each->WhyNoFix = std::move(Answer.Refusal);
      if (!Answer.TheFix.Edits.empty())
        Each->TheFix = std::move(Answer.TheFix);
    }
  };
  runInWorkers<std::vector<FixOrRefusal>>(
      ParseJob, Tasks.size(), Run.options().Loading.Limits, Work, Receive);
}

} // namespace xfer::driver
