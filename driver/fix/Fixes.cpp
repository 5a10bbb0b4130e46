// Sorts the repairs that checks suggest by source, and has a worker parse each
// source to make fixes of them.

#include "driver/fix/Fixes.h"
#include "driver/cache/PrecompiledHeaders.h"
#include "driver/fix/rewrite/Reparse.h"
#include "driver/io/FilteredFileSystem.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;
using xfer::rewrite::Verdict;

namespace xfer::driver {
namespace {

struct Task {
  const Command *Job;
  std::vector<Warning *> Warnings;
};

} // namespace

static void write(RecordWriter &Out, const Verdict &Result,
                  const StringMap<std::string> &Digests) {
  const Fix &Remedy = Result.Remedy;
  Out.text(Result.Refusal).text(Remedy.Title).number(Remedy.IsSafe);
  Out.number(Remedy.Edits.size());
  for (const Edit &Each : Remedy.Edits) {
    const Place &Where = Each.Where;
    Out.text(Where.File).text(Each.Text).text(Digests.lookup(Where.File));
    for (unsigned Number : {Where.Line, Where.Column, Where.EndLine,
                            Where.EndColumn, Each.Offset, Each.Length})
      Out.number(Number);
  }
}

static void read(RecordReader &In, Warning &Into) {
  Into.WhyNoRemedy = In.text();
  Fix Remedy{In.text().str(), In.number() != 0};
  Remedy.Edits.resize(In.count());
  for (Edit &Each : Remedy.Edits) {
    Place &Where = Each.Where;
    for (std::string *Text : {&Where.File, &Each.Text, &Each.Basis})
      *Text = In.text();
    for (unsigned *Number : {&Where.Line, &Where.Column, &Where.EndLine,
                             &Where.EndColumn, &Each.Offset, &Each.Length})
      *Number = In.number();
  }
  if (!Remedy.Edits.empty())
    Into.Remedy = std::move(Remedy);
}

/// Runs in a worker, and tries the ways to parse that the first parse tried.
static std::string repairSource(const Task &Source, const HeaderPlan &Plan,
                                const Session &Run) {
  StringMap<std::string> Digests;
  auto Observed = makeIntrusiveRefCnt<FilteredFileSystem>(
      Run.fileSystem(),
      [&](StringRef Path, StringRef, std::unique_ptr<MemoryBuffer> &Contents) {
        Digests[realPath(*Run.fileSystem(), Path)] =
            digest(Contents->getBuffer());
      });
  auto Hints = map_to_vector(Source.Warnings, [](const Warning *Each) {
    return &*Each->What.RequestedFix;
  });
  Command Job = *Source.Job;
  auto Parse = [&](StringRef Precompiled = "") {
    return rewrite::reparse(Job, Hints, Observed,
                            {.Precompiled = Precompiled, .LeakAST = true});
  };

  std::optional<std::vector<Verdict>> Verdicts;
  if (const std::optional<Store> &Cache = Run.options().Loading.Cache)
    if (auto Header = obtainHeader(Job, Plan, *Cache, Run.fileSystem()))
      Verdicts = Parse(Header->Image.bytes());
  if (!Verdicts)
    Verdicts = Parse();
  if (!Verdicts && Job.MayBeCuda) {
    Job.Lang = Language::Cuda;
    Verdicts = Parse();
  }
  if (!Verdicts)
    Verdicts.emplace(Hints.size(), Verdict{.Refusal = "the file has errors"});
  RecordWriter Out;
  for (const Verdict &Each : *Verdicts)
    write(Out, Each, Digests);
  return Out.take();
}

static std::vector<Task> tasksOf(Report &Result) {
  std::map<StringRef, Task> BySource;
  for (Warning &Each : Result.Warnings) {
    if (!Each.What.RequestedFix || Each.Remedy || !Each.WhyNoRemedy.empty())
      continue;
    const std::string &File = Each.What.RequestedFix->Source;
    auto Known = Result.Commands.find(File);
    if (Known == Result.Commands.end())
      Each.WhyNoRemedy = "a facts file has no source to edit";
    else if (is_contained(map_range(Result.Broken,
                                    std::mem_fn(&Report::BrokenFile::File)),
                          File))
      Each.WhyNoRemedy = "the file has errors";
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
    return repairSource(Tasks[Index], Plans[Index], Run);
  };
  auto Receive = [&](size_t Index, Expected<std::string> Reply) {
    if (!Reply) {
      std::string Why = toString(Reply.takeError());
      for (Warning *Each : Tasks[Index].Warnings)
        Each->WhyNoRemedy = Why;
      return;
    }
    RecordReader In(*Reply);
    for (Warning *Each : Tasks[Index].Warnings)
      read(In, *Each);
  };
  runInWorkers(Tasks.size(), Run.options().Loading.Limits, Work, Receive);
}

} // namespace xfer::driver
