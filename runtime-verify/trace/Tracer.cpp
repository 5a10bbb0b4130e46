// Runs a program under the trace library and merges what its processes
// recorded.

#include "runtime-verify/io/Error.h"
#include "runtime-verify/io/Files.h"
#include "runtime-verify/io/Text.h"
#include "runtime-verify/run/Programs.h"
#include "runtime-verify/trace/Symbolizer.h"
#include <algorithm>
#include <chrono>
#include <cstring>
#include <dlfcn.h>
#include <filesystem>
#include <span>

using namespace xfer;

namespace fs = std::filesystem;

static constexpr const char *InjectionVariable = "CUDA_INJECTION64_PATH";

static std::string findTraceLibrary() {
  // The build tree and the installed tree differ only in the directory's name.
  for (const char *Directory : {XFER_INSTALLED_LIBRARY_DIR, "../lib"}) {
    fs::path Path = fs::path(ownDirectory()) / Directory / "libxfer-trace.so";
    if (fs::exists(Path))
      return fs::canonical(Path);
  }
  throw Error("libxfer-trace.so is missing; it is built only where the CUDA "
              "toolkit has CUPTI's headers, so install those and build again");
}

static std::string findCupti(const TraceTools &Tools) {
  if (!Tools.Cupti.empty()) {
    if (!fs::is_regular_file(Tools.Cupti))
      throw Error("no CUPTI at '" + Tools.Cupti +
                  "'; --cupti takes the path of a libcupti.so");
    return fs::absolute(Tools.Cupti);
  }
  if (std::optional<std::string> Nvcc = findNvcc(Tools.Nvcc)) {
    fs::path Toolkit = toolkitOf(*Nvcc);
    for (const char *Directory : {"lib64", "lib", "extras/CUPTI/lib64"})
      if (fs::path Path = Toolkit / Directory / "libcupti.so"; fs::exists(Path))
        return Path;
  }
  if (dlopen("libcupti.so", RTLD_LAZY))
    return "libcupti.so";
  throw Error("no CUPTI: install it from the CUDA toolkit, or name a "
              "libcupti.so with --cupti");
}

/// Libraries whose frames say nothing about the user's code.
static bool isSystemLibrary(const std::string &Module) {
  constexpr std::string_view Names[] = {
      "libxfer-trace.", "libcupti.",  "libcuda.", "libcudart.", "libc.",
      "libpthread.",    "libstdc++.", "libgomp.", "libomp.",    "ld-linux"};
  std::string File = fs::path(Module).filename();
  return std::ranges::any_of(
      Names, [&](std::string_view Name) { return File.starts_with(Name); });
}

namespace {

/// The traced program could have corrupted its recording, so no length or index
/// in it is trusted.
class Collector {
public:
  explicit Collector(Trace &Result) : Result(Result) {}

  void read(const std::string &Path);
  void merge();

private:
  struct RawSite {
    Site Known;
    std::vector<std::pair<std::string, uint64_t>> Stack;
  };

  void addSite(const Recording &File, const Recording::Site &Recorded);
  void addProblem(std::string Text);

  Trace &Result;
  std::vector<RawSite> Sites;
  std::map<std::string, FramesByAddress> Modules;
};

} // namespace

template <size_t N> static std::string toString(const char (&Text)[N]) {
  return {Text, strnlen(Text, N)};
}

void Collector::addProblem(std::string Text) {
  if (std::ranges::count(Result.Problems, Text) == 0)
    Result.Problems.push_back(std::move(Text));
}

void Collector::addSite(const Recording &File,
                        const Recording::Site &Recorded) {
  if (!Recorded.Sum.Calls || Recorded.Depth > Recording::MaxFrames ||
      size_t(Recorded.Kind) >= words(CallKind()).size() ||
      size_t(Recorded.Allocates) >= words(Memory()).size())
    return;
  RawSite Raw{{toString(Recorded.Call),
               Recorded.Kind,
               Recorded.Allocates,
               {},
               Recorded.Sum}};
  for (Recording::Frame Return : std::span(Recorded.Stack, Recorded.Depth)) {
    std::string Module =
        toString(File.Modules[Return.Module % Recording::MaxModules]);
    uint64_t Address = Return.Address;
    if (isSystemLibrary(Module))
      continue;
    Modules[Module].try_emplace(Address);
    Raw.Stack.emplace_back(std::move(Module), Address);
  }
  Sites.push_back(std::move(Raw));
}

void Collector::read(const std::string &Path) {
  std::string Bytes = readFile(Path);
  auto File = std::make_unique<Recording>();
  if (Bytes.size() == sizeof(Recording))
    std::memcpy(File.get(), Bytes.data(), Bytes.size());
  if (File->Version != Recording::CurrentVersion)
    return addProblem("a process left no usable recording: TMPDIR is full, or "
                      "libxfer-trace.so is from another version");
  if (*File->Failure)
    return addProblem(toString(File->Failure));
  if (File->DroppedCalls)
    addProblem(formatCount(File->DroppedCalls, "call") +
               " went unrecorded, beyond the limit of " +
               formatCount(Recording::MaxSites, "call stack") +
               " in a process");
  Result.EndedAbruptly |= !File->Finished;
  for (size_t I = 0; I < std::min<size_t>(File->SiteCount, Recording::MaxSites);
       ++I)
    addSite(*File, File->Sites[I]);
}

void Collector::merge() {
  for (auto &[Module, Addresses] : Modules) {
    try {
      symbolize(Module, Addresses);
    } catch (const Error &Failure) {
      addProblem(Failure.what());
    }
  }
  // Unrolled loops and several processes reach one line by many addresses.
  std::map<std::pair<std::vector<Frame>, std::string>, Site> Merged;
  for (auto &[Known, Stack] : Sites) {
    for (const auto &[Module, Address] : Stack)
      for (Frame F : Modules[Module][Address]) {
        F.Module = fs::path(Module).filename();
        if (Known.Stack.empty() || F.Line || F != Known.Stack.back())
          Known.Stack.push_back(std::move(F));
      }
    auto [It, IsNew] = Merged.try_emplace({Known.Stack, Known.Call}, Known);
    if (!IsNew)
      It->second.Sum += Known.Sum;
  }
  for (auto &[Key, Whole] : Merged)
    Result.Sites.push_back(std::move(Whole));
}

Trace xfer::recordTrace(const Command &Line, const TraceTools &Tools) {
  if (const char *Other = std::getenv(InjectionVariable); Other && *Other)
    throw Error(std::string("another profiler is attached: ") +
                InjectionVariable + " names '" + Other +
                "'; run outside it, or unset the variable");
  checkSymbolizer();
  TemporaryDirectory Recordings;
  std::vector<std::string> Variables{
      InjectionVariable + ("=" + findTraceLibrary()),
      CuptiVariable + ("=" + findCupti(Tools)),
      RecordingsVariable + ("=" + Recordings.path())};

  using Clock = std::chrono::steady_clock;
  Clock::time_point Start = Clock::now();
  Trace Result{Line, runInForeground(Line, Variables)};
  Result.Seconds = std::chrono::duration<double>(Clock::now() - Start).count();

  if (fs::is_empty(Recordings.path()))
    Result.Problems.emplace_back(
        "nothing was recorded: the program did not start CUDA, found no GPU, "
        "or cleared its environment");
  Collector Sites(Result);
  for (const fs::path &File : fs::directory_iterator(Recordings.path()))
    Sites.read(File);
  Sites.merge();
  return Result;
}
