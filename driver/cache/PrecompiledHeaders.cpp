// Shares precompiled system headers between files, and between runs. A header
// is built without the project's macros and include directories, so that it
// serves many, and built again with the macros that turn out to matter to it.

#include "driver/cache/PrecompiledHeaders.h"
#include "checks/analysis/ir/Encoding.h"
#include "driver/parse/Actions.h"
#include "driver/version/BuildInfo.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace llvm;

namespace xfer::driver {

/// More than Thrust takes. Building a header that cannot be kept is time lost.
constexpr uint64_t LargeImageBytes = 64 << 20;

/// Headers that parse quickly. Precompiling them would only keep files from
/// sharing one precompiled header.
static bool isCheap(StringRef Name, Language Lang) {
  if (Lang == Language::Cuda &&
      is_contained({"cuda_runtime.h", "cuda_runtime_api.h", "cmath", "math.h",
                    "device_launch_parameters.h", "vector_types.h", "utility"},
                   Name))
    return true;
  if (Name.starts_with("sys/"))
    return true;
  if (!Name.consume_back(".h") && !Name.consume_front("c"))
    return false;
  return is_contained({"assert", "ctype",    "errno",  "fcntl",  "float",
                       "getopt", "inttypes", "limits", "malloc", "memory",
                       "omp",    "pthread",  "signal", "stdarg", "stdbool",
                       "stddef", "stdint",   "stdio",  "stdlib", "string",
                       "time",   "unistd"},
                      Name);
}

/// Whether a header can be precompiled. Files such as `.inc` and `.def` depend
/// on where they are included.
static bool standsAlone(StringRef Name) {
  return !sys::path::is_absolute(Name) && !Name.contains('>') &&
         is_contained({"", ".h", ".hpp", ".cuh"}, sys::path::extension(Name));
}

/// \p Job without what belongs to the project.
static Command withoutProject(Command Job) {
  Flags &Options = Job.Options;
  Options.QuoteDirs = Options.IncludeDirs = Options.ForcedIncludes = {};
  Options.Macros = {};
  Options.Templates = {};
  return Job;
}

/// The rough time to parse a header, in units of the CUDA runtime's.
static size_t costOf(StringRef Name) {
  return StringSwitch<size_t>(Name.split('/').first)
      .Cases({"torch", "ATen"}, 30)
      .Cases({"thrust", "cub"}, 10)
      .Cases({"opencv2", "Eigen", "c10", "cuda", "cooperative_groups",
              "cooperative_groups.h"},
             4)
      .Default(1);
}

/// Whether it pays to precompile headers that cost \p Total, if that saves each
/// of \p Users files \p Saving. Writing them takes half as long as parsing
/// them.
static bool pays(size_t Total, size_t Users, size_t Saving) {
  return 2 * Users * Saving >= 3 * Total;
}

/// Finds headers for \p Files to share on top of \p Shared, which cost \p Base:
/// those that all include, and then, in smaller and smaller groups, those that
/// save most. Returns the files that are better off with \p Shared alone.
static std::vector<HeaderPlan *> share(std::vector<HeaderPlan *> Files,
                                       std::set<StringRef> Shared,
                                       size_t Base) {
  std::map<StringRef, size_t> Users;
  for (const HeaderPlan *File : Files)
    for (StringRef Name : File->All)
      ++Users[Name];
  size_t Total = Base;
  for (auto [Name, Count] : Users)
    if (Count == Files.size() && Shared.insert(Name).second)
      Total += costOf(Name);
  for (StringRef Name : Shared)
    Users.erase(Name);

  std::vector<HeaderPlan *> Unplaced;
  while (!Users.empty()) {
    auto [Next, Count] = *std::ranges::max_element(Users, {}, [](auto Each) {
      return Each.second > 1 ? Each.second * costOf(Each.first) : 0;
    });
    if (!pays(Total + costOf(Next), Count, costOf(Next)))
      break;
    auto With = std::ranges::partition(Files, [&](const HeaderPlan *File) {
      return !binary_search(File->All, Next);
    });
    std::vector<HeaderPlan *> Group(With.begin(), With.end());
    Files.erase(With.begin(), With.end());
    for (const HeaderPlan *File : Group)
      for (StringRef Name : File->All)
        if (!Shared.contains(Name))
          --Users[Name];
    append_range(Unplaced, share(std::move(Group), Shared, Total));
  }
  append_range(Unplaced, Files);
  if (!pays(Total, Unplaced.size(), Total - Base))
    return Unplaced;
  for (HeaderPlan *File : Unplaced)
    File->Worthwhile.assign(Shared.begin(), Shared.end());
  return {};
}

std::vector<HeaderPlan> planHeaders(ArrayRef<const Command *> Jobs,
                                    std::vector<LibraryIncludes> Expected,
                                    bool ExpectRepeat) {
  std::vector<HeaderPlan> Plans(Jobs.size());
  std::map<std::vector<std::string>, std::vector<HeaderPlan *>> Compatible;
  for (auto [Job, Included, Plan] : zip_equal(Jobs, Expected, Plans)) {
    for (const auto &[Name, MacrosBefore] : Included.Headers)
      if (standsAlone(Name) && !isCheap(Name, Job->Lang))
        Plan.All.push_back(Name);
    sort(Plan.All);
    Plan.Expected = std::move(Included);
    if (ExpectRepeat)
      Plan.Worthwhile = Plan.All;
    else
      Compatible[clangArguments(withoutProject(*Job))].push_back(&Plan);
  }
  for (auto &[Arguments, Files] : Compatible)
    share(std::move(Files), {}, /*Base=*/1);
  return Plans;
}

bool shadows(FileSystem &FS, StringRef Directory, const HeaderInputs &Sources) {
  StringSet<> Entries;
  std::error_code Failure;
  for (vfs::directory_iterator It = FS.dir_begin(Directory, Failure), End;
       !Failure && It != End; It.increment(Failure))
    Entries.insert(sys::path::filename(It->path()));
  for (StringRef File : Sources.Read.files())
    for (StringRef Searched : Sources.SearchPath)
      if (std::optional<StringRef> Name = pathBelow(Searched, File);
          Name && Entries.contains(Name->split('/').first) &&
          isFile(FS, Directory + "/" + *Name))
        return true;
  return false;
}

bool PrecompiledHeader::mentions(StringRef Macro) const {
  return binary_search(Identifiers, xxh3_64bits(Macro));
}

HeaderSet PrecompiledHeader::fitting(const LibraryIncludes &Source) const {
  size_t Harmless =
      find_if(Source.Macros, [&](StringRef Name) { return mentions(Name); }) -
      Source.Macros.begin();
  HeaderSet Result;
  for (const auto &[Name, MacrosBefore] : Source.Headers)
    if (MacrosBefore <= Harmless && binary_search(Headers, Name))
      Result.push_back(Name);
  sort(Result);
  return Result;
}

namespace {

/// The cache entry that leads to a precompiled header.
struct HeaderEntry {
  /// There is no image if the headers do not parse.
  HeaderKeys Keys;
  std::vector<uint64_t> Identifiers;
};

struct Candidate {
  HeaderInputs Sources;
  /// None if the headers do not parse.
  std::optional<PrecompiledHeader> Header;
};

class HeaderSource {
public:
  HeaderSource(const Store &Cache, FileSystemRef FS)
      : Cache(Cache), FS(std::move(FS)), Checker(*this->FS) {}

  /// The header that parses as \p Headers would under the flags of \p Job.
  std::optional<PrecompiledHeader>
  find(const Command &Job, const HeaderSet &Headers, bool MayBuild);

private:
  std::optional<Candidate> fetch(const Command &Job, const HeaderSet &Headers,
                                 bool MayBuild);
  std::optional<Candidate> load(StringRef Key, const HeaderSet &Headers);
  void build(StringRef Key, const Command &Job, const HeaderSet &Headers);

  const Store &Cache;
  FileSystemRef FS;
  InputChecker Checker;
};

} // namespace

std::optional<Candidate> HeaderSource::load(StringRef Key,
                                            const HeaderSet &Headers) {
  std::optional<HeaderEntry> Entry = Cache.read<HeaderEntry>(Key);
  if (!Entry)
    return std::nullopt;
  std::optional<HeaderInputs> Sources =
      Cache.read<HeaderInputs>(Entry->Keys.Inputs);
  if (!Sources || !Checker.unchanged(Sources->Read))
    return std::nullopt;
  if (Entry->Keys.empty())
    return Candidate{std::move(*Sources)};
  std::optional<Store::Entry> Image = Cache.get(Entry->Keys.Image);
  if (!Image)
    return std::nullopt;
  return Candidate{std::move(*Sources),
                   PrecompiledHeader{Entry->Keys, std::move(*Image), Headers,
                                     std::move(Entry->Identifiers)}};
}

void HeaderSource::build(StringRef Key, const Command &Job,
                         const HeaderSet &Headers) {
  InputRecorder Recorder;
  PrecompiledImage Image = precompile(Job, Headers, Recorder.observe(FS));
  HeaderInputs Sources{Recorder.inputs(), std::move(Image.SearchPath)};
  HeaderEntry Entry{{Cache.add(encode(Sources)),
                     Image.Bytes.empty() ? "" : Cache.add(Image.Bytes)}};
  for (StringRef Name : Image.Identifiers)
    Entry.Identifiers.push_back(xxh3_64bits(Name));
  sort(Entry.Identifiers);
  Cache.write(Key, Entry);
}

std::optional<Candidate> HeaderSource::fetch(const Command &Job,
                                             const HeaderSet &Headers,
                                             bool MayBuild) {
  std::string Key = digest(encodeKey(build::ParserDigest, clangIdentity(),
                                     clangArguments(Job), Headers));
  std::optional<Candidate> Found = load(Key, Headers);
  if (!Found && MayBuild && Cache.hasRoomFor(LargeImageBytes))
    Cache.exclusively(Key, [&] {
      // Another process may have built it in the meantime.
      Found = load(Key, Headers);
      if (Found)
        return;
      build(Key, Job, Headers);
      Found = load(Key, Headers);
    });
  return Found;
}

std::optional<PrecompiledHeader> HeaderSource::find(const Command &Job,
                                                    const HeaderSet &Headers,
                                                    bool MayBuild) {
  Command Basis = withoutProject(Job);
  std::set<StringRef> Macros;
  // No need to build a header to learn that these matter.
  for (StringRef Flag : Job.Options.Macros)
    if (is_contained({"NDEBUG", "CUDA_API_PER_THREAD_DEFAULT_STREAM",
                      "__CUDACC_EXTENDED_LAMBDA__", "__CUDACC_RDC__"},
                     macroName(Flag)))
      Macros.insert(macroName(Flag));
  while (true) {
    Basis.Options.Macros = Job.Options.Macros;
    erase_if(Basis.Options.Macros,
             [&](StringRef Flag) { return !Macros.contains(macroName(Flag)); });
    std::optional<Candidate> Found = fetch(Basis, Headers, MayBuild);
    if (!Found || !Found->Header ||
        any_of(projectDirectories(Job), [&](StringRef Directory) {
          return shadows(*FS, Directory, Found->Sources);
        }))
      return std::nullopt;
    size_t Known = Macros.size();
    for (StringRef Flag : Job.Options.Macros)
      if (Found->Header->mentions(macroName(Flag)))
        Macros.insert(macroName(Flag));
    if (Macros.size() == Known)
      return std::move(Found->Header);
  }
}

std::optional<PrecompiledHeader> obtainHeader(const Command &Job,
                                              const HeaderPlan &Plan,
                                              const Store &Cache,
                                              const FileSystemRef &FS) {
  HeaderSource Source(Cache, FS);
  auto Try = [&](HeaderSet Headers,
                 bool MayBuild) -> std::optional<PrecompiledHeader> {
    // CUDA always has the runtime's headers to precompile, and C is quick
    // anyway.
    while (Job.Lang == Language::Cuda ||
           (Job.Lang == Language::Cxx && !Headers.empty())) {
      std::optional<PrecompiledHeader> Found =
          Source.find(Job, Headers, MayBuild);
      if (!Found)
        break;
      Headers = Found->fitting(Plan.Expected);
      if (Headers == Found->Headers)
        return Found;
    }
    return std::nullopt;
  };
  if (Plan.All != Plan.Worthwhile)
    if (auto Earlier = Try(Plan.All, /*MayBuild=*/false))
      return Earlier;
  if (auto Planned = Try(Plan.Worthwhile, /*MayBuild=*/true))
    return Planned;
  return Try({}, /*MayBuild=*/true);
}

} // namespace xfer::driver
