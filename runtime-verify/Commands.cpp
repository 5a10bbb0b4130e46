// Carries out the three commands.

#include "runtime-verify/Commands.h"
#include "runtime-verify/io/Error.h"
#include "runtime-verify/io/Files.h"
#include "runtime-verify/io/Text.h"
#include "runtime-verify/report/Report.h"
#include "runtime-verify/run/Bench.h"
#include <cstdio>
#include <cstring>
#include <filesystem>

using namespace xfer;

void xfer::printError(std::string_view Message) {
  std::fprintf(stderr, "runtime-verify: error: %s\n",
               printable(Message).c_str());
}

static bool isFindingsFile(const std::string &Input) {
  // A shell passes <(xfer-tidy ...) as a path in /dev.
  return Input == "-" || Input.ends_with(".json") || Input.starts_with("/dev/");
}

static FindingsFile readFindings(const std::string &Path) {
  return parseFindings(readFile(Path),
                       Path == "-" ? "standard input" : "'" + Path + "'");
}

static FindingsFile runLinter(const Invocation &Options) {
  std::optional<std::string> Linter =
      findProgram(ownDirectory() + "/xfer-tidy");
  if (!Linter)
    Linter = findProgram("xfer-tidy");
  if (!Linter)
    throw Error("source files need xfer-tidy, which is neither beside this "
                "program nor on PATH; a findings file must end in .json");
  Command Line{*Linter, "--format=json"};
  if (!Options.BuildDirectory.empty())
    Line.insert(Line.end(), {"-p", Options.BuildDirectory});
  Line.insert(Line.end(), Options.Inputs.begin(), Options.Inputs.end());
  if (!Options.Rest.empty())
    Line.emplace_back("--");
  Line.insert(Line.end(), Options.Rest.begin(), Options.Rest.end());

  Captured Result = captureOutput(Line);
  if (Result.End.Why != Exit::Cause::Exited || Result.Output.empty())
    throw Error("xfer-tidy " + Result.End.describe());
  return parseFindings(Result.Output, "xfer-tidy's output");
}

/// Stands for a check that was asked for by name.
static Finding typicalFinding(const std::string &Check) {
  constexpr Race Typical;
  return {.Check = Check,
          .Given = {.First = Typical.First,
                    .Second = Typical.Second,
                    .FirstStream = Typical.FirstStream,
                    .SecondStream = Typical.SecondStream}};
}

static FindingsFile gatherFindings(const Invocation &Options) {
  const std::vector<std::string> &Inputs = Options.Inputs;
  if (!Options.Pattern.empty()) {
    if (!fromWord<Check>(Options.Pattern) &&
        !concernsCorrectness(Options.Pattern)) {
      auto Names = words(Check());
      throw Error("no pattern '" + Options.Pattern + "'; there are " +
                  join({Names.begin(), Names.end()}, ", "));
    }
    return {.Findings = {typicalFinding(Options.Pattern)}};
  }
  if (std::ranges::any_of(Inputs, isFindingsFile)) {
    if (Inputs.size() > 1 || !Options.Rest.empty() ||
        !Options.BuildDirectory.empty())
      throw Error(
          "a findings file goes with no other input and no compiler flags");
    return readFindings(Inputs.front());
  }
  if (!Inputs.empty() || !Options.BuildDirectory.empty())
    return runLinter(Options);
  if (!Options.CompileOnly && Options.Emit.empty())
    throw Error("nothing to measure: give a findings file, source files or "
                "--pattern; see --help");
  FindingsFile Every;
  for (const char *Name : words(Check()))
    Every.Findings.push_back(typicalFinding(Name));
  return Every;
}

static void applyOverrides(Parameters &Given, const Parameters &Overrides) {
  auto Apply = [&](auto Member) {
    if (Overrides.*Member)
      Given.*Member = Overrides.*Member;
  };
  Apply(&Parameters::Interface);
  Apply(&Parameters::Way);
  Apply(&Parameters::Kind);
  Apply(&Parameters::Bytes);
  Apply(&Parameters::Iterations);
  Apply(&Parameters::Shape);
  Apply(&Parameters::First);
  Apply(&Parameters::Second);
  Apply(&Parameters::FirstStream);
  Apply(&Parameters::SecondStream);
}

static Report startReport(const FindingsFile &Input) {
  Report R{.Directory = Input.Directory};
  for (const Finding &F : Input.Findings)
    R.Entries.push_back({F});
  for (const std::string &File : Input.NotAnalysed)
    R.Problems.push_back("xfer-tidy could not analyse '" + File + "'");
  return R;
}

static Bench openBench(Report &R, const Invocation &Options) {
  Bench Gpu(Compiler(Options.Nvcc, Options.Cache), Options.LimitSeconds);
  R.Host = Gpu.machine();
  return Gpu;
}

static void addCurves(Report &R, std::vector<Plan> Plans) {
  for (Plan &P : Plans)
    R.Curves.push_back({std::move(P)});
}

/// Runs all that the report has plans for.
static void measure(Report &R, const Bench &Gpu) {
  std::vector<Benchmark *> Open;
  for (std::vector<Entry> *List : {&R.Entries, &R.Unflagged})
    for (Entry &E : *List)
      Open.insert(Open.end(), {&E.Timed, &E.Pinning});
  for (Benchmark &Curve : R.Curves)
    Open.push_back(&Curve);
  std::erase_if(Open, [](const Benchmark *B) { return !B->Planned.Run; });

  std::vector<Experiment> Experiments;
  Experiments.reserve(Open.size());
  for (const Benchmark *B : Open)
    Experiments.push_back(*B->Planned.Run);
  std::vector<Measurement> Results = Gpu.run(Experiments);
  for (size_t I = 0; I < Open.size(); ++I) {
    std::string Problem =
        toWord(Experiments[I].Id) + (": " + Results[I].Failure);
    if (!Results[I].Failure.empty() &&
        std::ranges::count(R.Problems, Problem) == 0)
      R.Problems.push_back(std::move(Problem));
    Open[I]->Measured = std::move(Results[I]);
  }
}

static void checkOutputs(const Invocation &Options) {
  for (const std::string &Path :
       {Options.Output, Options.Html, Options.SaveTrace}) {
    if (Path.empty())
      continue;
    checkWritable(Path);
    auto IsPath = [&](const std::string &Input) {
      return isSameFile(Path, Input);
    };
    if (IsPath(Options.LoadTrace) || IsPath(Options.EarlierTrace) ||
        std::ranges::any_of(Options.Inputs, IsPath))
      throw Error("'" + Path + "' is an input, and would be overwritten");
  }
}

static int writeReports(Report &R, const Invocation &Options) {
  R.rank();
  // If one output cannot be written, the others still are.
  auto Write = [&](const std::string &Path, const std::string &Contents) {
    try {
      writeFile(Path, Contents);
    } catch (const Error &Failure) {
      R.Problems.emplace_back(Failure.what());
    }
  };
  if (!Options.Html.empty())
    Write(Options.Html, renderHtml(R));
  if (!Options.Output.empty())
    Write(Options.Output, renderJson(R));
  std::string Text = Options.Format == "json" ? renderJson(R) : renderText(R);
  if (std::fputs(Text.c_str(), stdout) < 0 || std::fflush(stdout) != 0)
    R.Problems.push_back(
        std::string("cannot write the report to standard output: ") +
        std::strerror(errno));

  for (const std::string &Problem : R.Problems)
    printError(Problem);
  int Status = R.exitStatus();
  return Status == 1 && Options.ExitZero ? 0 : Status;
}

/// Emits or compiles the programs, and runs none.
static int prepare(const std::vector<Experiment> &Experiments,
                   const Invocation &Options) {
  if (!Options.Emit.empty()) {
    emitPrograms(Experiments, Options.Emit);
    std::printf("wrote %s/run.sh and its sources\n",
                printable(Options.Emit).c_str());
  }
  if (!Options.CompileOnly)
    return 0;
  Compiler Nvcc(Options.Nvcc, Options.Cache);
  Nvcc.build(MachineProgram, /*Architecture=*/0);
  std::vector<std::string> Failures =
      compileAll(Nvcc, Experiments, /*Architecture=*/0);
  for (const std::string &Failure : Failures)
    printError(Failure);
  if (!Failures.empty())
    return 2;
  std::printf("compiled the programs for %s\n",
              formatCount(Experiments.size(), "pattern").c_str());
  return 0;
}

int xfer::verifyFindings(const Invocation &Options) {
  checkOutputs(Options);
  Report R = startReport(gatherFindings(Options));
  std::vector<Experiment> OnAnyMachine;
  for (Entry &E : R.Entries) {
    applyOverrides(E.Subject.Given, Options.Overrides);
    E.Timed.Planned = planFinding(E.Subject, Machine(), Options.Seconds);
    if (E.Timed.Planned.Run)
      OnAnyMachine.push_back(*E.Timed.Planned.Run);
  }
  if (Options.CompileOnly || !Options.Emit.empty())
    return prepare(OnAnyMachine, Options);

  if (!OnAnyMachine.empty()) {
    Bench Gpu = openBench(R, Options);
    for (Entry &E : R.Entries)
      E.Timed.Planned = planFinding(E.Subject, *R.Host, Options.Seconds);
    if (!Options.Html.empty())
      addCurves(R, planBandwidth(*R.Host, Options.Seconds));
    measure(R, Gpu);
  }
  return writeReports(R, Options);
}

int xfer::profileMachine(const Invocation &Options) {
  checkOutputs(Options);
  Report R{.IsProfile = true};
  Bench Gpu = openBench(R, Options);
  addCurves(R, planProfile(*R.Host, Options.Seconds));
  measure(R, Gpu);
  return writeReports(R, Options);
}

static Trace loadTrace(const std::string &Path) {
  return parseTrace(readFile(Path), "'" + Path + "'");
}

static Trace obtainTrace(const Invocation &Options) {
  if (Options.LoadTrace.empty() == Options.Rest.empty())
    throw Error(
        "give either a program, after '--', or a saved trace with --load");
  if (Options.Rest.empty())
    return loadTrace(Options.LoadTrace);
  return recordTrace(Options.Rest, {Options.Cupti, Options.Nvcc});
}

static Entry entryFor(const Hotspot &Line) {
  const Frame &At = Line.Where;
  Entry E{.Subject = {.Where = {At.File, At.Line, At.Line}},
          .Traced = Line.Matching,
          .IsFlagged = false};
  if (!At.Line)
    E.Subject.Where.File =
        (At.Function.empty() ? "unknown code"
                             : At.Function.substr(0, At.Function.find('('))) +
        (At.Module.empty() ? "" : " in " + At.Module);
  if (Line.Matches) {
    E.Subject.Check = toWord(*Line.Matches);
    E.Subject.Advice = patternFor(*Line.Matches).Remedy;
  }
  return E;
}

/// Plans the pattern of \p E as the program has run it.
static void planAsRun(Entry &E, const Machine &Host, double Seconds) {
  Finding AsRun{.Check = E.Subject.Check, .Given = E.Traced->Seen};
  const Totals &Sum = E.Traced->Sum;
  // A loop that is entered many times can only be merged within each entry.
  uint64_t Entries =
      Sum.BackToBackCalls
          ? Sum.Calls - std::min(Sum.BackToBackCalls, Sum.Calls - 1)
          : 1;
  AsRun.Given.Iterations = std::min(
      E.Subject.Given.Iterations.value_or(Sum.Calls / Entries), Sum.Calls);
  // A wait costs the same behind a kernel of any size.
  if (AsRun.Given.Shape == Variant::InOrder)
    AsRun.Given.Bytes = 4 * KiB;
  E.Timed.Planned = planFinding(AsRun, Host, Seconds);
  E.Timed.Planned.Iterations = Sum.Calls;

  if (patternFor(*fromWord<Check>(AsRun.Check)).pinsBuffer())
    E.Pinning.Planned = planFinding(
        {.Check = toWord(Check::AllocInLoop),
         .Given = {.Kind = Memory::Registered, .Bytes = AsRun.Given.Bytes}},
        Host, Seconds / 3);
}

static void projectSavings(Report &R, const Invocation &Options) {
  Bench Gpu = openBench(R, Options);
  for (std::vector<Entry> *List : {&R.Entries, &R.Unflagged})
    for (Entry &E : *List)
      if (E.isConfirmed() && R.isNotable(E))
        planAsRun(E, *R.Host, Options.Seconds);
  R.Run->IsProjected = true;
  if (!Options.Html.empty())
    addCurves(R, planBandwidth(*R.Host, Options.Seconds));
  measure(R, Gpu);
}

int xfer::traceProgram(const Invocation &Options) {
  checkOutputs(Options);
  FindingsFile Input = Options.Inputs.empty()
                           ? FindingsFile{std::filesystem::current_path()}
                           : readFindings(Options.Inputs.front());
  std::optional<Trace> Earlier;
  if (!Options.EarlierTrace.empty())
    Earlier = loadTrace(Options.EarlierTrace);
  Report R = startReport(Input);
  Trace Recorded = obtainTrace(Options);
  Attribution Attributed = attribute(Input, Recorded);
  for (size_t I = 0; I < R.Entries.size(); ++I)
    R.Entries[I].Traced = Attributed.Observations[I];
  for (const Hotspot &Line : Attributed.Unflagged)
    R.Unflagged.push_back(entryFor(Line));

  if (!Recorded.End.succeeded())
    R.Problems.push_back("the program " + Recorded.End.describe() +
                         "; the report covers what it did until then");
  R.Problems.insert(R.Problems.end(), Recorded.Problems.begin(),
                    Recorded.Problems.end());
  if (Attributed.LacksDebugInfo && !Input.Findings.empty())
    R.Problems.emplace_back(
        "the program has no debug information; build it with "
        "-g (not -G, and keep its -O), and do not strip it");
  R.Run = {std::move(Recorded), std::move(Attributed)};
  if (Earlier)
    R.Run->Against = compare(*Earlier, R.Run->Recorded);

  // The run may have taken hours; nothing from here on may lose its report.
  try {
    if (!Options.SaveTrace.empty())
      writeFile(Options.SaveTrace, serializeTrace(R.Run->Recorded));
    if (!Options.SkipProjection && !R.Run->Recorded.Sites.empty())
      projectSavings(R, Options);
  } catch (const std::exception &Failure) {
    R.Problems.push_back(std::string(Failure.what()) +
                         "; no saving was projected");
  }
  return writeReports(R, Options);
}
