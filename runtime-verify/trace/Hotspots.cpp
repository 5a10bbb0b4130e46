// With no source at hand, a wrapper is known by the call stacks that pass it.

#include "runtime-verify/trace/Hotspots.h"
#include "runtime-verify/trace/Chains.h"
#include <algorithm>
#include <filesystem>

using namespace xfer;

namespace fs = std::filesystem;

static std::vector<Frame> userFrames(const Site &S) {
  std::vector<Frame> Frames;
  std::ranges::copy_if(S.Stack, std::back_inserter(Frames), isUserFrame);
  return Frames;
}

void Locator::study(const Trace &Run) {
  for (const Site &S : Run.Sites) {
    std::vector<Frame> Frames = userFrames(S);
    for (size_t I = 0; I < Frames.size(); ++I) {
      Function &Known = Functions[{Frames[I].File, Frames[I].Function, S.Kind}];
      Known.Lines.insert(Frames[I].Line);
      if (I + 1 < Frames.size())
        Known.Callers.insert(Frames[I + 1]);
    }
  }
}

/// It makes one call, and lies in a header or serves several lines.
bool Locator::isWrapper(const Frame &F, CallKind Kind) const {
  const Function &Known = Functions.at({F.File, F.Function, Kind});
  std::string Extension = fs::path(F.File).extension();
  return Known.Lines.size() == 1 &&
         (Known.Callers.size() > 1 || Extension.starts_with(".h") ||
          Extension == ".cuh");
}

/// A program that links the runtime statically holds these frames itself.
static bool isOfCuda(const Frame &F, const Site &S) {
  return F.Function.empty() || F.Function.starts_with(S.Call) ||
         F.Function.find("cudart") != std::string::npos;
}

Frame Locator::locate(const Site &S) const {
  std::vector<Frame> Frames = userFrames(S);
  if (!Frames.empty())
    return *std::find_if(Frames.begin(), Frames.end() - 1,
                         [&](const Frame &F) { return !isWrapper(F, S.Kind); });
  for (const Frame &F : S.Stack)
    if (!isOfCuda(F, S))
      return {.Function = F.Function, .Module = F.Module};
  return {.Module = S.Stack.empty() ? "" : S.Stack.front().Module};
}

/// The thresholds are the linter's.
static std::optional<Check> patternOf(const Site &S) {
  const Totals &Sum = S.Sum;
  uint64_t MeanBytes = bytesOf(Sum) / Sum.Calls;
  bool IsAsync = S.Call.find("Async") != std::string::npos;
  if (S.Kind != CallKind::Copy) {
    if (Sum.Calls >= 3 && Sum.ReleaseNanoseconds && !IsAsync)
      return Check::AllocInLoop;
    if (S.Kind == CallKind::Register && !Sum.TouchedCalls && MeanBytes >= MiB)
      return Check::RegisterUntouched;
    return std::nullopt;
  }
  if (MeanBytes <= 4 * KiB && Sum.BackToBackCalls >= Sum.Calls / 16 * 15 &&
      Sum.Calls >= 16)
    return Check::SmallCopiesInLoop;
  if (MeanBytes >= 256 * KiB &&
      Observation{.Sum = Sum, .Sites = {&S}}.reusesBuffers() &&
      Sum.on(Route::FromPageable).Count + Sum.on(Route::ToPageable).Count)
    return IsAsync ? Check::AsyncPageable : Check::PageableInLoop;
  return std::nullopt;
}

static Hotspot describe(Frame Where, SiteList Sites) {
  const Site &Costliest = **std::ranges::max_element(
      Sites, {}, [](const Site *S) { return ownSecondsOf(S->Sum); });
  Hotspot Result{std::move(Where), Costliest.Call, {}, patternOf(Costliest)};
  for (const Site *S : Sites)
    Result.Sum += S->Sum;
  if (!Result.Matches)
    return Result;

  std::erase_if(Sites,
                [&](const Site *S) { return patternOf(*S) != Result.Matches; });
  Result.Matching = observe(*Result.Matches, {}, Sites);
  return Result;
}

std::vector<Hotspot> xfer::findHotspots(const Trace &Run,
                                        const std::set<const Site *> &Flagged,
                                        const std::string &Directory) {
  Locator Places;
  Places.study(Run);
  std::map<Frame, SiteList> Lines;
  for (const Site &S : Run.Sites) {
    if (Flagged.contains(&S) || S.Kind == CallKind::Wait)
      continue;
    Frame Where = Places.locate(S);
    // Templates and inlining give one line several names.
    if (Where.Line)
      Where = {fs::path(Where.File).lexically_normal(), Where.Line};
    if (!Directory.empty() && Where.File.starts_with(Directory + "/"))
      Where.File.erase(0, Directory.size() + 1);
    Lines[Where].push_back(&S);
  }

  std::vector<Hotspot> Costly;
  for (auto &[Where, Sites] : Lines)
    if (Hotspot Line = describe(Where, std::move(Sites));
        ownSecondsOf(Line.Sum) >= NotableShare * Run.Seconds)
      Costly.push_back(std::move(Line));
  std::ranges::sort(Costly, std::greater(),
                    [](const Hotspot &H) { return ownSecondsOf(H.Sum); });
  return Costly;
}
