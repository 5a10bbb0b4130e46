// The command line of xfer-tidy. It does without llvm::cl, whose one registry
// the shared libLLVM fills with options of its own, `--stats` among them.

#include "driver/Options.h"
#include "driver/config/CheckFilter.h"
#include "llvm/Support/Format.h"

using namespace llvm;

namespace xfer::driver {
namespace {

using Task = Options::Task;

struct Option {
  StringRef Name;
  /// What the help calls its value. A switch has none, but may be given
  /// `=false`.
  StringRef Value;
  StringRef Help;
  /// Null for the heading of a group.
  std::function<Error(StringRef)> Apply;
};

constexpr Choice<Options::Format> FormatNames[] = {
    {"text", Options::Format::Text},
    {"json", Options::Format::Json},
    {"sarif", Options::Format::Sarif},
    {"github", Options::Format::GitHub},
    {"gitlab", Options::Format::GitLab}};

constexpr Choice<bool> SwitchValues[] = {
    {"true", true}, {"false", false}, {"True", true}, {"False", false},
    {"TRUE", true}, {"FALSE", false}, {"1", true},    {"0", false}};

} // namespace

static Option heading(StringRef Title) { return {.Help = Title}; }

template <typename T, typename Parser>
static auto parsed(T &Result, Parser Parse) {
  return [&, Parse](StringRef Word) { return Parse(Word).moveInto(Result); };
}

template <typename T, typename V, size_t N>
static auto oneOf(T &Result, const Choice<V> (&Choices)[N]) {
  return parsed(Result,
                [&](StringRef Word) { return parseChoice(Choices, Word); });
}

template <typename T> static auto toggle(T &Result) {
  return oneOf(Result, SwitchValues);
}

static auto text(std::string &Result) {
  return [&](StringRef Word) -> Error {
    if (Word.empty())
      return createStringError("the value is empty");
    Result = Word;
    return Error::success();
  };
}

constexpr Choice<Options::Order> OrderNames[] = {
    {"place", Options::Order::Place}, {"rank", Options::Order::Rank}};

static auto list(std::vector<std::string> &Result) {
  return [&](StringRef Word) {
    Result.emplace_back(Word);
    return Error::success();
  };
}

static auto task(Options &Result, Task Which, std::string *Subject = nullptr) {
  return [&Result, Which, Subject](StringRef Word) -> Error {
    Result.Action = Which;
    if (Subject)
      return text(*Subject)(Word);
    return Error::success();
  };
}

static Expected<unsigned> parsePositive(StringRef Word) {
  Expected<unsigned> Count = parseCount(Word);
  if (Count && *Count == 0)
    return createStringError("it must be at least 1");
  return Count;
}

static std::vector<Option> optionTable(Options &O) {
  ProjectOptions &Project = O.Session.Project;
  ConfigOverrides &Rules = Project.Overrides;
  WorkerLimits &Limits = O.Session.Loading.Limits;
  auto Checks = [&](StringRef Globs) {
    Rules.Checks += (Rules.Checks.empty() ? "" : ",") + Globs.str();
    return validateCheckGlobs(Globs);
  };
  auto HeaderFilter = [&](StringRef Pattern) {
    Rules.HeaderFilter = Pattern;
    return validateRegex(Pattern);
  };
  auto Seconds = [](StringRef Word) -> Expected<std::chrono::seconds> {
    Expected<unsigned> Count = parsePositive(Word);
    if (!Count)
      return Count.takeError();
    return std::chrono::seconds(*Count);
  };

  auto DumpState = [&](StringRef Word) {
    auto [File, Line] = Word.rsplit(':');
    O.Action = Task::DumpState;
    O.LineToDump.first = File;
    return Line.empty() ? createStringError("'" + Word + "' is not FILE:LINE")
                        : parseCount(Line).moveInto(O.LineToDump.second);
  };

  return {
      heading("What to parse"),
      {"-p", "DIR",
       "take flags, and by default files, from its compile database",
       text(Project.BuildDir)},
      {"--extra-arg", "FLAG", "add a compiler flag after the others",
       list(Project.ExtraArgs)},
      {"--extra-arg-before", "FLAG", "add a compiler flag before the others",
       list(Project.ExtraArgsBefore)},
      {"--cuda-path", "DIR", "use this CUDA toolkit", text(Project.CudaPath)},
      {"--config-file", "FILE", "use it in place of the nearest .xfer-tidy",
       text(Rules.File)},
      {"--whole-program", "",
       "analyse all of the database, and report on FILEs",
       toggle(O.Limits.WholeProgram)},

      heading("What to report"),
      {"--checks", "GLOBS",
       "turn checks on, or off with '-': '-*,xfer-alloc-*'", Checks},
      {"--min-impact", "LEVEL", "low (the default) or high",
       oneOf(Rules.MinImpact, ImpactNames)},
      {"--profile", "FILE", "add the costs that runtime-verify measured",
       parsed(O.Session.Costs, Profile::load)},
      {"--header-filter", "REGEX", "report only in headers that match",
       HeaderFilter},
      {"--line-filter", "JSON",
       R"(report only on lines: [{"name":"a.cu","lines":[[1,9]]}])",
       parsed(O.Session.Lines, LineFilter::parse)},
      {"--changed-since", "REV",
       "report only on lines changed since a git revision",
       text(O.Limits.ChangedSince)},
      {"--baseline", "FILE", "report only the findings that it does not list",
       text(O.Limits.Baseline)},
      {"--write-baseline", "FILE",
       "list the findings there instead of reporting them",
       task(O, Task::WriteBaseline, &O.NewBaseline)},
      {"--peer-access-enabled", "",
       "code that is not linted enables peer access",
       toggle(Rules.PeerAccessEnabled)},

      heading("How to report"),
      {"--format", "FORMAT",
       "text (the default), json, sarif, github or gitlab",
       oneOf(O.Output, FormatNames)},
      {"--sort", "ORDER", "place (the default), or rank: the worst first",
       oneOf(O.Sort, OrderNames)},
      {"--top", "N", "report only the first N by rank",
       parsed(O.Top, parsePositive)},
      {"-o", "FILE", "write the report there", text(O.ReportFile)},
      {"--use-color", "", "colour even off a terminal; =false for never",
       toggle(O.UseColor)},
      {"--quiet", "", "print no progress and no summary", toggle(O.Quiet)},
      {"--stats", "", "print times and counts of the work done",
       toggle(O.Stats)},
      {"--each-place", "", "warn at each place that pays, not once for a cause",
       toggle(O.Session.EachPlace)},
      {"--coverage", "", "list what is known of each transfer, and each cut",
       toggle(O.Coverage)},
      {"--require-complete", "", "exit with 2 if the analysis cut anything",
       toggle(O.RequireComplete)},
      {"--exit-zero", "", "exit with 0 despite findings", toggle(O.ExitZero)},
      {"--allow-errors", "", "do not exit with 2 for errors in the code",
       toggle(O.AllowErrors)},

      heading("Fixes"),
      {"--fix", "", "apply the safe fixes", toggle(O.Fixing.Apply)},
      {"--unsafe-fixes", "", "also those that need judgement",
       toggle(O.Fixing.Unsafe)},
      {"--diff", "", "print the fixes as a patch, and change nothing",
       toggle(O.Fixing.ShowDiff)},
      {"--export-fixes", "FILE", "write them for clang-apply-replacements",
       text(O.Fixing.ExportFile)},

      heading("Speed"),
      {"-j", "N", "use N cores (default: all)",
       parsed(Limits.Jobs, parseCount)},
      {"--timeout", "SECONDS",
       "limit on a file, and on the analysis (default: 300 or more)",
       parsed(Limits.Timeout, Seconds)},
      {"--effort", "N", "give the analysis N times its budget (default: 1)",
       parsed(O.Session.Effort, parsePositive)},
      {"--no-cache", "", "neither read nor write the cache", toggle(O.NoCache)},
      {"--cache-dir", "DIR",
       "keep the cache here (default: ~/.cache/xfer-tidy)", text(O.CacheDir)},
      {"--cache-size", "SIZE", "keep it below this (default: 2GiB)",
       parsed(O.CacheBytes, parseSize)},
      {"--emit-facts", "FILE", "write one source's IR, to be linted later",
       task(O, Task::EmitFacts, &O.FactsFile)},
      {"--depfile", "FILE",
       "where --emit-facts lists its inputs (default: FILE.d)",
       text(O.Depfile)},

      heading("Instead of linting"),
      {"--lsp", "", "be a language server for an editor", task(O, Task::Serve)},
      {"--list-checks", "", "list the enabled checks",
       task(O, Task::ListChecks)},
      {"--explain", "CHECK", "print a check's page of the manual",
       task(O, Task::Explain, &O.CheckToExplain)},
      {"--init", "", "write the flags that are guessed to .xfer-tidy",
       task(O, Task::Init)},
      {"--dump-config", "", "print the config in force",
       task(O, Task::DumpConfig)},
      {"--dump-ir", "", "print what the analysis sees", task(O, Task::DumpIR)},
      {"--dump-facts", "", "print what it tells the checks",
       task(O, Task::DumpFacts)},
      {"--dump-state", "FILE:LINE", "print what it knows at a line", DumpState},
      {"--help", "", "print this", task(O, Task::Help)},
      {"--version", "", "print the version", task(O, Task::Version)},
  };
}

static Error unknownOption(ArrayRef<Option> Table, StringRef Word) {
  StringRef Name = Word.split('=').first, Nearest = nearestName(Table, Name);
  bool LooksLikeFlag = !Word.starts_with("--") || Name == "--std";
  if (!LooksLikeFlag && Name.edit_distance(Nearest) <= Name.size() / 3)
    return createStringError("unknown option '" + Name + "'; did you mean '" +
                             Nearest + "'?");
  return createStringError("unknown option '" + Word +
                           "'; see --help, and put compiler flags after --");
}

static Error validate(Options &Result) {
  if (Result.Fixing.wantsFixes() && Result.Action != Task::Lint &&
      Result.Action != Task::Help)
    return createStringError("fixes are made only while linting");
  bool PrintsReport =
      Result.ReportFile == "-" ||
      (Result.ReportFile.empty() && Result.Output != Options::Format::Text);
  if (Error Failure = Result.Fixing.validate(PrintsReport))
    return Failure;
  if (Result.Action == Task::EmitFacts) {
    // It also keeps `--emit-facts a.cu` from overwriting the source.
    if (!StringRef(Result.FactsFile).ends_with(".facts"))
      return createStringError("--emit-facts takes the name of its output, "
                               "which must end in '.facts', not '" +
                               Result.FactsFile + "'");
    if (Result.Depfile.empty())
      Result.Depfile = Result.FactsFile + ".d";
  } else if (!Result.Depfile.empty()) {
    return createStringError("--depfile needs --emit-facts");
  }
  if (Result.Action == Task::WriteBaseline &&
      !(Result.Limits.Baseline.empty() && Result.Limits.ChangedSince.empty()))
    return createStringError("--write-baseline lists every finding, so it goes "
                             "with neither --baseline nor --changed-since");
  if (Result.Top && Result.Action == Task::WriteBaseline)
    return createStringError(
        "--write-baseline lists every finding, so it does not go with --top");
  if (Result.Coverage && (Result.Output == Options::Format::GitHub ||
                          Result.Output == Options::Format::GitLab))
    return createStringError("--coverage needs the format text, json or sarif");
  if (Result.Action == Task::Serve && !Result.Paths.empty())
    return createStringError("--lsp takes no files; the editor names them");
  if (!Result.ReportFile.empty() && Result.Action != Task::Lint)
    return createStringError("-o takes a report, and this run writes none");
  if (languageOf(Result.ReportFile) || isHeader(Result.ReportFile))
    return createStringError(
        "-o takes the name of the report, and will not overwrite the source '" +
        Result.ReportFile + "'");
  ProjectOptions &Project = Result.Session.Project;
  if (!Project.Overrides.File.empty())
    Project.Overrides.File =
        absolutePath(Project.Directory, Project.Overrides.File);
  return Error::success();
}

Expected<Options> parseOptions(ArrayRef<const char *> Words,
                               StringRef Directory) {
  Options Result;
  Result.Session.Project.Directory = Directory;
  std::vector<Option> Table = optionTable(Result);
  erase_if(Table, [](const Option &Each) { return !Each.Apply; });

  while (!Words.empty()) {
    StringRef Word = Words.consume_front();
    if (Word == "--") {
      Result.Session.Project.FixedFlags.emplace(Words.begin(), Words.end());
      break;
    }
    if (!Word.starts_with("-")) {
      Result.Paths.emplace_back(Word);
      continue;
    }
    auto [Name, Value] = (Word == "-h" ? "--help" : Word).split('=');
    bool HasValue = Word.contains('=');
    if (Word.starts_with("-j") && !HasValue && Word.size() > 2) {
      Name = "-j";
      Value = Word.drop_front(2);
      HasValue = true;
    }
    // As with clang-tidy, one dash serves as well as two.
    auto Known = find_if(Table, [&](const Option &Each) {
      return Each.Name.ltrim('-') == Name.ltrim('-');
    });
    if (Known == Table.end())
      return unknownOption(Table, Word);
    if (!HasValue && Known->Value.empty())
      Value = "true";
    else if (!HasValue && (Words.empty() || StringRef(Words.front()) == "--"))
      return createStringError(Known->Name + " needs a value: " + Known->Name +
                               " " + Known->Value);
    else if (!HasValue)
      Value = Words.consume_front();
    if (Error Failure = Known->Apply(Value))
      return createStringError(Known->Name + ": " +
                               toString(std::move(Failure)));
  }
  if (Error Failure = validate(Result))
    return Failure;
  return Result;
}

void printHelp(raw_ostream &Out) {
  Out << R"(Finds slow and wrong CUDA transfers in source code.

Usage: xfer-tidy [options] FILE... [-- COMPILER-FLAGS]
       xfer-tidy [options] -p BUILD-DIR [FILE...]

A FILE is a source, a header, a directory or a .facts file. Together they are
analysed as one program. The flags may be those of nvcc, GCC or Clang.
)";
  Options Unused;
  for (const Option &Each : optionTable(Unused)) {
    if (!Each.Apply) {
      Out << '\n' << Each.Help << ":\n";
      continue;
    }
    std::string Usage = Each.Name.str();
    if (!Each.Value.empty())
      Usage += (Each.Name.starts_with("--") ? "=" : " ") + Each.Value.str();
    Out << "  " << left_justify(Usage, 24) << ' ' << Each.Help << '\n';
  }
  Out << "\nExit status: 0 nothing found, 1 findings, 2 the run is not to be "
         "trusted.\n";
}

} // namespace xfer::driver
