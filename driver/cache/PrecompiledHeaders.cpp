// Shares precompiled system headers between files, and between runs. A header
// is built without the project's macros and include directories, so that it
// serves many, and built again with the macros that turn out to matter to it.

#include "driver/cache/PrecompiledHeaders.h"
#include "checks/analysis/ir/Encoding.h"
#include "driver/parse/Actions.h"
#include "driver/version/BuildInfo.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace llvm;

namespace xfer::driver {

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
  return Job;
}

/// The rough time to parse a header, in units of the CUDA runtime's.
static size_t costOf(StringRef Name) {
  return is_contained({"thrust", "cub", "cuda"}, Name.split('/').first) ? 10
                                                                        : 1;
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
                                    FileSystem &FS, bool ExpectRepeat) {
  std::vector<HeaderPlan> Plans(Jobs.size());
  std::map<std::vector<std::string>, std::vector<HeaderPlan *>> Compatible;
  IncludeScanner Scanner(FS);
  for (auto [Job, Plan] : zip_equal(Jobs, Plans)) {
    IncludeSurvey Survey = Scanner.survey(*Job);
    for (const std::string &Name : make_first_range(Survey.Libraries))
      if (standsAlone(Name) && !isCheap(Name, Job->Lang))
        Plan.All.push_back(Name);
    Plan.Macros = std::move(Survey.Macros);
    Plan.MacrosBefore = std::move(Survey.Libraries);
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

namespace {

/// The cache entry that leads to a precompiled header.
struct HeaderEntry {
  std::string InputsKey;
  /// Empty if the headers do not parse.
  std::string ImageKey;
  std::string Identifiers;
};

/// A precompiled header. It has no image if its headers do not parse.
struct Candidate {
  std::string InputsKey;
  HeaderInputs Sources;
  /// The identifiers in the headers, each between two spaces.
  std::string Identifiers;
  std::optional<Store::Entry> Image;

  bool mentions(StringRef Macro) const {
    return StringRef(Identifiers).contains(" " + Macro.str() + " ");
  }
};

class HeaderSource {
public:
  HeaderSource(const Store &Cache, FileSystemRef FS)
      : Cache(Cache), FS(std::move(FS)), Checker(*this->FS) {}

  /// The header that parses as \p Headers would under the flags of \p Job.
  std::optional<Candidate> find(const Command &Job, const HeaderSet &Headers,
                                bool MayBuild);

private:
  std::optional<Candidate> fetch(const Command &Job, const HeaderSet &Headers,
                                 bool MayBuild);
  std::optional<Candidate> load(StringRef Key);
  void build(StringRef Key, const Command &Job, const HeaderSet &Headers);

  const Store &Cache;
  FileSystemRef FS;
  InputChecker Checker;
};

} // namespace

std::optional<Candidate> HeaderSource::load(StringRef Key) {
  std::optional<HeaderEntry> Entry = Cache.read<HeaderEntry>(Key);
  if (!Entry)
    return std::nullopt;
  std::optional<HeaderInputs> Sources =
      Cache.read<HeaderInputs>(Entry->InputsKey);
  if (!Sources || !Checker.unchanged(Sources->Read))
    return std::nullopt;
  Candidate Found{Entry->InputsKey, std::move(*Sources),
                  std::move(Entry->Identifiers)};
  if (Entry->ImageKey.empty())
    return Found;
  Found.Image = Cache.get(Entry->ImageKey);
  return Found.Image ? std::optional(std::move(Found)) : std::nullopt;
}

void HeaderSource::build(StringRef Key, const Command &Job,
                         const HeaderSet &Headers) {
  InputRecorder Recorder;
  PrecompiledImage Image = precompile(Job, Headers, Recorder.observe(FS));
  HeaderInputs Sources{Recorder.inputs(), std::move(Image.SearchPath)};
  Cache.write(Key,
              HeaderEntry{Cache.add(encode(Sources)),
                          Image.Bytes.empty() ? "" : Cache.add(Image.Bytes),
                          " " + join(Image.Identifiers, " ") + " "});
}

std::optional<Candidate> HeaderSource::fetch(const Command &Job,
                                             const HeaderSet &Headers,
                                             bool MayBuild) {
  std::string Key = digest(encodeKey(build::ParserDigest, clangIdentity(),
                                     clangArguments(Job), Headers));
  std::optional<Candidate> Found = load(Key);
  if (!Found && MayBuild)
    Cache.exclusively(Key, [&] {
      // Another process may have built it in the meantime.
      Found = load(Key);
      if (Found)
        return;
      build(Key, Job, Headers);
      Found = load(Key);
    });
  return Found;
}

std::optional<Candidate> HeaderSource::find(const Command &Job,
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
    if (!Found || !Found->Image ||
        any_of(projectDirectories(Job), [&](StringRef Directory) {
          return shadows(*FS, Directory, Found->Sources);
        }))
      return std::nullopt;
    size_t Known = Macros.size();
    for (StringRef Flag : Job.Options.Macros)
      if (Found->mentions(macroName(Flag)))
        Macros.insert(macroName(Flag));
    if (Macros.size() == Known)
      return Found;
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
      std::optional<Candidate> Found = Source.find(Job, Headers, MayBuild);
      if (!Found)
        break;
      auto Clash = find_if(
          Plan.Macros, [&](StringRef Name) { return Found->mentions(Name); });
      size_t Harmless = Clash - Plan.Macros.begin();
      if (std::erase_if(Headers, [&](const std::string &Name) {
            return Plan.MacrosBefore.at(Name) > Harmless;
          }) == 0)
        return PrecompiledHeader{std::move(*Found->Image), Found->InputsKey};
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
