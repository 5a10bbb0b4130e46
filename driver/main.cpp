// xfer-tidy: carries out the task that the command line names.

#include "checks/analysis/ir/Printer.h"
#include "checks/analysis/starts/Analysis.h"
#include "checks/analysis/starts/FactsPrinter.h"
#include "driver/Options.h"
#include "driver/config/CheckFilter.h"
#include "driver/config/ConfigFormat.h"
#include "driver/fix/Fixes.h"
#include "driver/io/Writing.h"
#include "driver/lsp/Server.h"
#include "driver/report/Forges.h"
#include "driver/report/Json.h"
#include "driver/report/Sarif.h"
#include "driver/report/Text.h"
#include "driver/scope/Baseline.h"
#include "driver/version/BuildInfo.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace llvm;
using namespace xfer;
using namespace xfer::driver;

namespace {
enum ExitStatus { Clean = 0, HasFindings = 1, Untrusted = 2 };
} // namespace

static void setUpColour(raw_ostream &Stream, std::optional<bool> Asked) {
  bool Forbidden = !sys::Process::GetEnv("NO_COLOR").value_or("").empty();
  Stream.enable_colors(Asked.value_or(!Forbidden && Stream.has_colors()));
}

/// A cache that cannot be written only makes the run slower.
static std::optional<Store> openCache(const Options &Opts) {
  if (Opts.NoCache)
    return std::nullopt;
  SmallString<256> Directory(
      Opts.CacheDir.empty()
          ? sys::Process::GetEnv("XFER_TIDY_CACHE_DIR").value_or("")
          : Opts.CacheDir);
  bool WasNamed = !Directory.empty();
  if (!WasNamed) {
    if (!sys::path::cache_directory(Directory))
      return std::nullopt;
    sys::path::append(Directory, "xfer-tidy");
  }
  Expected<Store> Cache = Store::open(Directory, Opts.CacheBytes);
  if (Cache)
    return std::move(*Cache);
  std::string Why = toString(Cache.takeError());
  if (WasNamed)
    printRemark("running without the cache, since '" + Directory +
                    "' cannot be written: " + Why,
                errs());
  return std::nullopt;
}

static Expected<ExitStatus> showConfig(const Options &Opts, Session &Run) {
  FileSystem &FS = *Run.fileSystem();
  std::string Path =
      realPath(FS, absolutePath(Opts.Session.Project.Directory,
                                Opts.Paths.empty() ? "" : Opts.Paths.front()));
  ConfigFinder &Configs = Run.project().configs();
  Expected<const Config &> Rules = isDirectory(FS, Path)
                                       ? Configs.forDirectory(Path)
                                       : Configs.forFile(Path);
  if (!Rules)
    return Rules.takeError();
  if (Opts.Action == Options::Task::DumpConfig) {
    if (!Rules->Path.empty())
      outs() << "# From " << printable(Rules->Path) << '\n';
    printConfig(*Rules, outs());
    return Clean;
  }
  for (const Check &Each : allChecks())
    if (Rules->enables(Each))
      outs() << left_justify(Each.Name, 26) << ' ' << Each.Summary << '\n';
  return Clean;
}

static Expected<ExitStatus> writeFirstConfig(const Options &Opts,
                                             Session &Run) {
  StringRef Directory = Opts.Session.Project.Directory;
  if (Run.fileSystem()->exists(absolutePath(Directory, ConfigFileName)))
    return createStringError("'" + ConfigFileName +
                             "' exists already; edit it, or remove it first");
  Expected<Selection> Files = Run.project().select(
      Opts.Paths.empty() ? std::vector<std::string>{"."} : Opts.Paths);
  if (!Files)
    return Files.takeError();
  std::vector<std::string> Flags = relativeFlags(Files->Guessed, Directory);
  if (Error Failure = writeFile(ConfigFileName, [&](raw_ostream &Out) {
        printFlagsConfig(Flags, Out);
      }))
    return createStringError("cannot write '" + ConfigFileName +
                             "': " + toString(std::move(Failure)));
  if (!Opts.Quiet)
    printRemark("wrote " + ConfigFileName +
                    (Flags.empty() ? "; no flag had to be guessed"
                                   : ", with the flags that were guessed"),
                errs());
  return Clean;
}

static Expected<ExitStatus> explain(StringRef Name) {
  Expected<const Check &> Which = findCheck(Name);
  if (!Which)
    return Which.takeError();
  outs() << Which->manual();
  return Clean;
}

/// Prints what belongs on standard error.
static ExitStatus finishRun(const Options &Opts, Session &Run,
                            const Report &Result) {
  outs().flush();
  if (!Opts.Quiet)
    for (StringRef Guess : Result.Guessed)
      printRemark(Guess, errs());
  printErrors(Result, Run.texts(), errs());
  if (Opts.Stats)
    printStatistics(Result.Stats, errs());
  if (!Opts.Quiet && Opts.Action == Options::Task::Lint) {
    printSummary(Result, errs());
    printFirstToRead(Result, errs());
  }
  if (Opts.RequireComplete && !Result.Understood.Cuts.empty()) {
    printError("the analysis was cut short; --coverage says where, and "
               "--effort raises the budget",
               errs());
    return Untrusted;
  }
  if (!Result.Failures.empty() || !Result.BadComments.empty() ||
      (!Result.Broken.empty() && !Opts.AllowErrors))
    return Untrusted;
  return Result.Warnings.empty() || Opts.ExitZero ? Clean : HasFindings;
}

static void printReport(Options::Format Format, Session &Run,
                        const Report &Result, raw_ostream &Out) {
  std::string Repository = repositoryOf(Result, *Run.fileSystem());
  switch (Format) {
  case Options::Format::Text:
    return printWarnings(Result, Run.texts(), Out);
  case Options::Format::Json:
    return printJson(Result, Out);
  case Options::Format::Sarif:
    return printSarif(Result, Repository, Run.texts(), Out);
  case Options::Format::GitHub:
    return printGitHub(Result, Repository, Out);
  case Options::Format::GitLab:
    return printGitLab(Result, Repository, Out);
  }
}

static Error writeReport(const Options &Opts, Session &Run,
                         const Report &Result) {
  std::string Path = Opts.ReportFile.empty() ? "-" : Opts.ReportFile;
  if (Error Failure = writeFile(Path, [&](raw_ostream &Out) {
        setUpColour(Out, Opts.UseColor);
        printReport(Opts.Output, Run, Result, Out);
      }))
    return createStringError("cannot write the report to '" + Path +
                             "': " + toString(std::move(Failure)));
  if (Opts.Output == Options::Format::GitHub)
    return writeStepSummary(Result, repositoryOf(Result, *Run.fileSystem()));
  return Error::success();
}

static Expected<ExitStatus> lint(const Options &Opts, Session &Run) {
  Expected<Report> Result = lintInScope(Run, Opts.Paths, Opts.Limits);
  if (!Result)
    return Result.takeError();
  Result->ListsCoverage = Opts.Coverage;
  if (Opts.Top || Opts.Sort == Options::Order::Rank)
    sortByRank(*Result, Opts.Top.value_or(UINT_MAX));
  const FixOptions &Fixing = Opts.Fixing;
  if (Fixing.wantsFixes() || Opts.Output == Options::Format::Json ||
      Opts.Output == Options::Format::Sarif)
    findFixes(*Result, Run);
  if (!Fixing.takesOutput() || !Opts.ReportFile.empty())
    if (Error Failure = writeReport(Opts, Run, *Result))
      return Failure;
  ExitStatus Status = finishRun(Opts, Run, *Result);
  auto LintAll = [&](Session &Trial) {
    return lintInScope(Trial, Opts.Paths,
                       {.WholeProgram = Opts.Limits.WholeProgram});
  };
  if (Fixing.wantsFixes())
    if (Error Failure = outputFixes(*Result, Run, Fixing, Opts.Quiet, LintAll))
      return Failure;
  return Status;
}

static Expected<ExitStatus> acceptFindings(const Options &Opts, Session &Run) {
  Expected<Report> Result = lintInScope(Run, Opts.Paths, Opts.Limits);
  if (!Result)
    return Result.takeError();
  if (finishRun(Opts, Run, *Result) == Untrusted)
    return createStringError(
        "the baseline was not written, since it could lack findings");
  if (Error Failure =
          writeBaseline(*Result, *Run.fileSystem(), Opts.NewBaseline))
    return Failure;
  Result->InBaseline = std::exchange(Result->Warnings, {}).size();
  if (!Opts.Quiet)
    printSummary(*Result, errs());
  return Clean;
}

/// Prints what one stage of the analysis makes of the files.
static Expected<ExitStatus> dumpStage(const Options &Opts, Session &Run) {
  Expected<Selection> Files = Run.project().select(Opts.Paths);
  if (!Files)
    return Files.takeError();
  ArrayRef<Unit> Units = Run.load(*Files);
  DecodedModules Decoded(modulesOf(Units));
  std::vector<const ir::Module *> Modules = Decoded.all();

  std::string Text;
  raw_string_ostream Out(Text);
  if (Opts.Action == Options::Task::DumpIR) {
    for (const ir::Module *Each : Modules)
      ir::print(*Each, Out);
  } else if (Opts.Action == Options::Task::DumpFacts) {
    analysis::print(analysis::analyse(Modules, {.Effort = Opts.Session.Effort}),
                    Out);
  } else {
    const auto &[File, Line] = Opts.LineToDump;
    analysis::Probe Watch{realPath(*Run.fileSystem(), File), Line, Out};
    analysis::analyse(Modules,
                      {.Effort = Opts.Session.Effort, .Watch = &Watch});
    if (Text.empty())
      return createStringError("no path of the analysis runs code at " + File +
                               ":" + Twine(Line));
  }
  for (StringRef Rest = Text; !Rest.empty(); Rest = Rest.split('\n').second)
    outs() << printable(Rest.split('\n').first) << '\n';
  return finishRun(Opts, Run, Run.startReport(*Files, Units));
}

static Expected<ExitStatus> emitFacts(const Options &Opts, Session &Run) {
  Expected<Selection> Files = Run.project().select(Opts.Paths);
  if (!Files)
    return Files.takeError();
  Expected<Report> Result = Run.emitFacts(*Files, Opts.FactsFile, Opts.Depfile);
  if (!Result)
    return Result.takeError();
  return finishRun(Opts, Run, *Result);
}

static SessionOptions forParsing(const Options &Opts) {
  SessionOptions Result = Opts.Session;
  Result.Loading.Cache = openCache(Opts);
  if (!Opts.Quiet && errs().has_colors())
    Result.Loading.OnProgress = [](size_t Done, size_t Total) {
      printProgress(Done, Total, errs());
    };
  return Result;
}

static Expected<ExitStatus> run(ArrayRef<const char *> Words) {
  FileSystemRef FS = vfs::getRealFileSystem();
  SmallString<256> Directory;
  if (std::error_code Failure = FS->getRealPath(".", Directory))
    return createStringError("cannot find the working directory: " +
                             Failure.message());
  Expected<Options> Opts = parseOptions(Words, Directory);
  if (!Opts)
    return Opts.takeError();
  setUpColour(outs(), Opts->UseColor);
  setUpColour(errs(), Opts->UseColor);

  auto InSession = [&](auto Task, SessionOptions Setup) {
    Session Run(std::move(Setup), FS);
    return Task(*Opts, Run);
  };
  switch (Opts->Action) {
  case Options::Task::Lint:
    return InSession(lint, forParsing(*Opts));
  case Options::Task::WriteBaseline:
    return InSession(acceptFindings, forParsing(*Opts));
  case Options::Task::Serve:
    Opts->Session.Loading.Cache = openCache(*Opts);
    Opts->Session.WantsRemarks = false;
    // The protocol asks for status 1 after an `exit` with no `shutdown`.
    return serveEditor(Opts->Session, Opts->Limits) ? Clean : HasFindings;
  case Options::Task::DumpIR:
  case Options::Task::DumpFacts:
  case Options::Task::DumpState:
    return InSession(dumpStage, forParsing(*Opts));
  case Options::Task::EmitFacts:
    return InSession(emitFacts, forParsing(*Opts));
  case Options::Task::DumpConfig:
  case Options::Task::ListChecks:
    return InSession(showConfig, Opts->Session);
  case Options::Task::Init:
    return InSession(writeFirstConfig, Opts->Session);
  case Options::Task::Explain:
    return explain(Opts->CheckToExplain);
  case Options::Task::Help:
    printHelp(outs());
    return Clean;
  case Options::Task::Version:
    outs() << "xfer-tidy " << build::Version
           << " (LLVM " LLVM_VERSION_STRING ")\n";
    return Clean;
  }
  llvm_unreachable("every task is handled");
}

int main(int Argc, const char **Argv) {
  enlargeStack();
  surviveFileSizeLimit();
  setUpColour(errs(), std::nullopt);
  Expected<ExitStatus> Status = run(ArrayRef(Argv, Argc).drop_front());
  outs().flush();
  if (Status && outs().has_error())
    Status = createStringError("cannot write the report: " +
                               outs().error().message());
  outs().clear_error();
  ExitStatus Result = Untrusted;
  if (Error Failure = std::move(Status).moveInto(Result))
    printError(toString(std::move(Failure)), errs());
  // There is nowhere to report this, and LLVM would exit with 1 for it.
  errs().clear_error();
  return Result;
}
