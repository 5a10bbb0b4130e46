// Matches call stacks with findings, and judges each finding by its calls.

#include "runtime-verify/trace/Attribution.h"
#include "runtime-verify/plan/Patterns.h"
#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

using namespace xfer;

namespace fs = std::filesystem;
using SiteList = std::vector<const Site *>;

double xfer::secondsOf(const Totals &Sum) {
  return 1e-9 * double(std::max(Sum.CallNanoseconds + Sum.ReleaseNanoseconds,
                                Sum.transfers().DeviceNanoseconds));
}

static Totals sum(const SiteList &Sites) {
  Totals Sum{};
  for (const Site *S : Sites)
    Sum += S->Sum;
  return Sum;
}

namespace {

/// Finds the sites whose stack passes through a place.
class SiteIndex {
public:
  SiteIndex(const Trace &Run, const std::string &Directory)
      : Directory(Directory) {
    for (const Site &S : Run.Sites)
      for (const Frame &F : S.Stack)
        add(F, S);
  }

  std::set<const Site *> through(const Place &Where) const;

private:
  using SitesByLine = std::multimap<unsigned, const Site *>;

  void add(const Frame &F, const Site &S);
  std::vector<const SitesByLine *> findFile(const std::string &Name) const;
  unsigned firstLineOfStatement(const Place &Where) const;

  std::string Directory;
  std::map<std::string, SitesByLine> Files;
  /// By the stem of the source file that nvcc was given.
  std::map<std::string, SitesByLine> Intermediates;
};

} // namespace

/// For a file's first function, addr2line may give the right line but the name
/// of nvcc's intermediate file, tmpxft_00001a2b_00000000-6_STEM.cudafe1.cpp.
void SiteIndex::add(const Frame &F, const Site &S) {
  if (!F.Line)
    return;
  fs::path Path = fs::path(F.File).lexically_normal();
  if (!F.File.ends_with(".cudafe1.cpp")) {
    Files[Path].emplace(F.Line, &S);
    return;
  }
  std::string Stem = Path.stem().stem();
  if (Stem.starts_with("tmpxft_"))
    Stem.erase(0, Stem.find('_', Stem.find('-')) + 1);
  Intermediates[Stem].emplace(F.Line, &S);
}

static bool endsWithPath(const std::string &Path, const std::string &Tail) {
  return Path == Tail || Path.ends_with("/" + Tail);
}

std::vector<const SiteIndex::SitesByLine *>
SiteIndex::findFile(const std::string &Name) const {
  fs::path Whole = (fs::path(Directory) / Name).lexically_normal();
  if (auto Exact = Files.find(Whole); Exact != Files.end())
    return {&Exact->second};

  // The program was built in another checkout, or with its paths remapped.
  std::string Tail = Whole.lexically_relative(Directory);
  if (Tail.empty() || Tail.starts_with(".."))
    Tail = fs::path(Name).lexically_normal();
  while (Tail.starts_with("../"))
    Tail.erase(0, 3);
  std::vector<const SitesByLine *> Found;
  for (const auto &[Path, Lines] : Files) {
    // A file in this checkout that did not match exactly is a different file
    // with the same name.
    bool IsOurs = Directory.size() > 1 && Path.starts_with(Directory + "/");
    if (!IsOurs && (endsWithPath(Path, Tail) || endsWithPath(Whole, Path)))
      Found.push_back(&Lines);
  }
  return Found;
}

/// Debug information puts a call in a macro's argument on the macro's line.
unsigned SiteIndex::firstLineOfStatement(const Place &Where) const {
  std::vector<std::string> Source = readSource(Directory, Where.File);
  unsigned Line = Where.Line;
  while (Line > 1 && Line <= Source.size() &&
         (Source[Line - 2].ends_with('(') || Source[Line - 2].ends_with(',')))
    --Line;
  return Line;
}

std::set<const Site *> SiteIndex::through(const Place &Where) const {
  std::set<const Site *> Sites;
  std::vector<const SitesByLine *> Candidates = findFile(Where.File);
  if (auto It = Intermediates.find(fs::path(Where.File).stem());
      It != Intermediates.end())
    Candidates.push_back(&It->second);
  for (const SitesByLine *Lines : Candidates)
    for (auto It = Lines->lower_bound(firstLineOfStatement(Where));
         It != Lines->end() && It->first <= Where.EndLine; ++It)
      Sites.insert(It->second);
  return Sites;
}

static bool isRelevant(Check Id, const Site &S) {
  switch (Id) {
  case Check::RegisterUntouched:
    return S.Kind == CallKind::Register;
  case Check::AllocInLoop:
    return S.Kind == CallKind::Allocate || S.Kind == CallKind::Register;
  case Check::PinForOneCopy:
    return S.Allocates == Memory::Pinned || S.Allocates == Memory::Registered;
  case Check::SyncInPipeline:
    return S.Kind == CallKind::Copy || S.Kind == CallKind::Wait;
  default:
    return S.Kind == CallKind::Copy;
  }
}

static SiteList sitesOf(const Finding &F, Check Id, const SiteIndex &Index) {
  auto IsIrrelevant = [Id](const Site *S) { return !isRelevant(Id, *S); };
  std::set<const Site *> AtPlace = Index.through(F.Where), AtCalls;
  for (const Place &Call : F.Calls)
    AtCalls.merge(Index.through(Call));
  // The patterns of these two checks span several statements, and the finding's
  // place is only one of them.
  bool Spans = Id == Check::HostStagedCopy || Id == Check::PinForOneCopy;
  if (Spans && !AtPlace.empty()) {
    for (const Place &Call : F.Calls) {
      std::set<const Site *> Beside = Index.through(Call);
      if (std::ranges::none_of(
              Beside, [&](const Site *S) { return AtPlace.contains(S); }))
        AtPlace.merge(Beside);
    }
  }
  std::erase_if(AtPlace, IsIrrelevant);

  SiteList Named;
  std::ranges::set_intersection(AtPlace, AtCalls, std::back_inserter(Named));
  // The calls may lie in a library without debug information.
  return Named.empty() ? SiteList(AtPlace.begin(), AtPlace.end()) : Named;
}

static uint64_t count(const Totals &Sum, Route First, Route Second) {
  return Sum.on(First).Count + Sum.on(Second).Count;
}
static uint64_t pageable(const Totals &Sum) {
  return count(Sum, Route::FromPageable, Route::ToPageable);
}
static uint64_t pinned(const Totals &Sum) {
  return count(Sum, Route::FromPinned, Route::ToPinned);
}
static uint64_t uploads(const Totals &Sum) {
  return count(Sum, Route::FromPageable, Route::FromPinned);
}
static uint64_t downloads(const Totals &Sum) {
  return count(Sum, Route::ToPageable, Route::ToPinned);
}

namespace {
struct Refutation {
  TraceVerdict Status;
  const char *Reason;
};
} // namespace

/// Why the calls of a site contradict the finding, if they do.
static std::optional<Refutation> refute(Check Id, const Totals &Sum) {
  bool Moved = Sum.transfers().Count > 0;
  if (Id == Check::AsyncPageable && Moved && !pageable(Sum))
    return Refutation{TraceVerdict::Refuted,
                      pinned(Sum) ? "the memory was pinned"
                                  : "no side was pageable host memory"};
  if (Id == Check::RegisterUntouched && Sum.TouchedCalls == Sum.Calls)
    return Refutation{TraceVerdict::Refuted, "the pages had been touched"};
  if (Id == Check::MissingPeerAccess && Moved && !uploads(Sum) &&
      !downloads(Sum))
    return Sum.on(Route::Peer).Count
               ? Refutation{TraceVerdict::Refuted, "peer access was on"}
               : Refutation{TraceVerdict::NotReached,
                            "both sides were on one GPU"};
  return std::nullopt;
}

static Parameters observedParameters(Parameters Given, Check Id,
                                     const SiteList &Sites) {
  const Site &Costliest = **std::ranges::max_element(
      Sites, {}, [](const Site *S) { return secondsOf(S->Sum); });
  Totals Sum = sum(Sites);
  Given.Call = Costliest.Call;
  Given.Interface = Given.Call.starts_with("cuda") ? Api::Runtime : Api::Driver;
  Given.Iterations = Sum.Calls;
  uint64_t Bytes = bytesOf(Sum);

  if (Costliest.Kind == CallKind::Allocate ||
      Costliest.Kind == CallKind::Register)
    Given.Kind = Costliest.Allocates;
  if (uploads(Sum) || downloads(Sum)) {
    Given.Way = uploads(Sum) >= downloads(Sum) ? Direction::ToDevice
                                               : Direction::ToHost;
    Given.Kind =
        pageable(Sum) >= pinned(Sum) ? Memory::Pageable : Memory::Pinned;
    // Bytes that are staged cross twice, but the pattern is one round trip.
    if (patternFor(Id).isBetweenGpus() && uploads(Sum)) {
      Bytes =
          Sum.on(Route::FromPageable).Bytes + Sum.on(Route::FromPinned).Bytes;
      if (Id == Check::HostStagedCopy)
        Given.Iterations = uploads(Sum);
    }
  } else if (Sum.on(Route::WithinGpu).Count) {
    Given.Way = Direction::DeviceToDevice;
  }
  if (Bytes)
    Given.Bytes = std::max<uint64_t>(Bytes / *Given.Iterations, 1);
  return Given;
}

static Observation judge(const Finding &F, Check Id, const SiteList &Sites) {
  if (Sites.empty())
    return {};
  SiteList Guilty = Sites;
  std::erase_if(Guilty, [Id](const Site *S) { return refute(Id, S->Sum); });
  if (Guilty.empty()) {
    Totals Sum = sum(Sites);
    Refutation Why = *refute(Id, Sum);
    return {Why.Status, Why.Reason, Sum};
  }

  Totals Sum = sum(Guilty);
  bool NeedsLoop = Id == Check::AllocInLoop || Id == Check::SmallCopiesInLoop;
  if (NeedsLoop && Sum.Calls == Guilty.size())
    return {TraceVerdict::NotReached, "the loop did not repeat", Sum};
  if (Guilty.front()->Kind == CallKind::Copy && !Sum.transfers().Count)
    return {TraceVerdict::NotJudged,
            "it was called, but no transfer was seen: a graph capture, an "
            "empty copy, or a crash",
            Sum};
  return {TraceVerdict::Confirmed, "", Sum,
          observedParameters(F.Given, Id, Guilty)};
}

static const Frame *innermostUserFrame(const Site &S) {
  constexpr std::string_view Libraries[] = {
      "/include/c++/", "/include/cccl/", "/include/thrust/",
      "/include/cub/", "/include/cuda/", "/include/cuda_runtime.h"};
  for (const Frame &F : S.Stack)
    if (F.Line && std::ranges::none_of(Libraries, [&](std::string_view Part) {
          return F.File.find(Part) != std::string::npos;
        }))
      return &F;
  return nullptr;
}

static std::vector<UnflaggedSite>
findUnflagged(const Trace &Run, const std::set<const Site *> &Flagged,
              const std::string &Directory) {
  std::map<std::pair<Frame, std::string>, Totals> Lines;
  for (const Site &S : Run.Sites) {
    // Waits are left out: their time is that of the kernels, not of transfers.
    if (Flagged.contains(&S) || S.Kind == CallKind::Wait)
      continue;
    const Frame *User = innermostUserFrame(S);
    Frame Where = User ? *User : Frame();
    Where.File = fs::path(Where.File).lexically_normal();
    if (!Directory.empty() && Where.File.starts_with(Directory + "/"))
      Where.File.erase(0, Directory.size() + 1);
    Lines[{Where, S.Call}] += S.Sum;
  }
  std::vector<UnflaggedSite> Costly;
  for (const auto &[Key, Sum] : Lines)
    if (secondsOf(Sum) >= 0.01 * Run.Seconds)
      Costly.push_back({Key.first, Key.second, Sum});
  std::ranges::sort(Costly, std::greater(),
                    [](const UnflaggedSite &S) { return secondsOf(S.Sum); });
  return Costly;
}

Attribution xfer::attribute(const FindingsFile &Input, const Trace &Run) {
  Attribution Result;
  uint64_t Calls = 0;
  for (const Site &S : Run.Sites) {
    Calls += S.Sum.Calls;
    Result.CallsWithoutLines += innermostUserFrame(S) ? 0 : S.Sum.Calls;
  }
  Result.LacksDebugInfo = Calls && Calls == Result.CallsWithoutLines;
  bool IsBlind = Result.LacksDebugInfo || (!Calls && !Run.Problems.empty());

  SiteIndex Index(Run, Input.Directory);
  std::set<const Site *> Flagged;
  for (const Finding &F : Input.Findings) {
    std::optional<Check> Id =
        concernsCorrectness(F.Check) ? std::nullopt : fromWord<Check>(F.Check);
    if (!Id || IsBlind) {
      Result.Observations.push_back(
          {TraceVerdict::NotJudged,
           Id ? "the trace has no source lines"
              : "a trace tells nothing about this check"});
      continue;
    }
    SiteList Sites = sitesOf(F, *Id, Index);
    Flagged.insert(Sites.begin(), Sites.end());
    Result.Observations.push_back(judge(F, *Id, Sites));
  }
  Result.Unflagged = findUnflagged(Run, Flagged, Input.Directory);
  return Result;
}
