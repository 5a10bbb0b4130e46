// The command line of runtime-verify.

#include "runtime-verify/Commands.h"
#include "runtime-verify/io/Files.h"
#include <CLI/CLI.hpp>

using namespace xfer;

template <typename Enum>
static void addWordOption(CLI::App &App, const char *Name,
                          std::optional<Enum> &Value, const char *Help) {
  auto Words = words(Enum());
  App.add_option_function<std::string>(
         Name,
         [&Value](const std::string &Word) { Value = fromWord<Enum>(Word); },
         Help)
      ->check(
          CLI::IsMember(std::vector<std::string>(Words.begin(), Words.end())));
}

/// CLI11's own ranges let "-1" wrap around, and print their ends in full.
static std::string checkPositive(const std::string &Text) {
  return std::strtod(Text.c_str(), nullptr) > 0
             ? ""
             : "'" + Text + "' is not a positive number";
}

static void addCommonOptions(CLI::App &App, Invocation &Options) {
  App.add_option("--format", Options.Format, "What to print")
      ->check(CLI::IsMember({"text", "json"}));
  App.add_option("-o,--output", Options.Output,
                 "Also write the results as JSON")
      ->type_name("FILE");
  App.add_option("--html", Options.Html, "Also write them as a web page")
      ->type_name("FILE");
  App.add_flag("--exit-zero", Options.ExitZero,
               "Exit with 0 even if a finding is confirmed");
  App.add_option("--budget", Options.Seconds,
                 "How long to sample each pattern (1.5)")
      ->type_name("SECONDS")
      ->check(checkPositive);
  App.add_option("--timeout", Options.LimitSeconds,
                 "When to give up on a pattern (120)")
      ->type_name("SECONDS")
      ->check(checkPositive);
  App.add_option("--nvcc", Options.Nvcc, "The CUDA compiler")
      ->type_name("PATH");
  App.add_option("--cache-dir", Options.Cache,
                 "Where compiled patterns are kept")
      ->type_name("DIR");
}

static void addVerifyOptions(CLI::App &App, Invocation &Options) {
  Parameters &Overrides = Options.Overrides;
  CLI::Option *Inputs = App.add_option("inputs", Options.Inputs,
                                       "FINDINGS.json, - for standard input, "
                                       "or FILE... [-- FLAGS] to lint first");
  CLI::Option *Build =
      App.add_option("-p", Options.BuildDirectory,
                     "Lint with this directory's compile commands")
          ->type_name("DIR");
  App.add_option("--pattern", Options.Pattern,
                 "Measure a check without a finding")
      ->type_name("CHECK")
      ->excludes(Inputs)
      ->excludes(Build);
  App.add_option("--bytes", Overrides.Bytes,
                 "Override the size: 4096, 64KiB, 1GiB")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false).description(""))
      ->transform(CLI::Validator(checkPositive, ""))
      ->type_name("SIZE");
  App.add_option("--iterations", Overrides.Iterations,
                 "Override the trip count")
      ->type_name("N")
      ->check(checkPositive);
  addWordOption(App, "--api", Overrides.Interface, "Override the API");
  addWordOption(App, "--direction", Overrides.Way, "Override the direction");
  addWordOption(App, "--memory", Overrides.Kind, "Override the kind of memory");
  addWordOption(App, "--variant", Overrides.Shape,
                "Override which of the check's patterns it is");
  addWordOption(App, "--first", Overrides.First,
                "Override a race's first operation");
  addWordOption(App, "--second", Overrides.Second,
                "Override its second operation");
  addWordOption(App, "--first-stream", Overrides.FirstStream,
                "Override the stream of the first");
  addWordOption(App, "--second-stream", Overrides.SecondStream,
                "Override the stream of the second");
  App.add_option("--emit", Options.Emit, "Write out the programs; run nothing")
      ->type_name("DIR");
  App.add_flag("--compile-only", Options.CompileOnly,
               "Compile the programs; run nothing");
}

static void addTraceOptions(CLI::App &App, Invocation &Options) {
  App.add_option("findings", Options.Inputs,
                 "[FINDINGS.json], then -- PROGRAM ARGS...")
      ->expected(1);
  App.add_option("--save", Options.SaveTrace, "Keep the trace")
      ->type_name("FILE");
  App.add_option("--load", Options.LoadTrace,
                 "Use a kept trace instead of a program")
      ->type_name("FILE");
  App.add_option("--against", Options.EarlierTrace, "Compare with a kept trace")
      ->type_name("FILE");
  App.add_flag("--no-projection", Options.SkipProjection,
               "Run no pattern, and so project no saving");
  App.add_option("--cupti", Options.Cupti, "The libcupti.so to use")
      ->type_name("PATH");
}

static int run(int Argc, char **Argv) {
  Invocation Options;
  char **End = Argv + Argc;
  char **Dashes = std::find(Argv, End, std::string_view("--"));
  if (Dashes != End)
    Options.Rest.assign(Dashes + 1, End);

  CLI::App App("Measures on this machine's GPU what xfer-tidy's findings cost.",
               "runtime-verify");
  App.set_version_flag("--version", "runtime-verify " XFER_VERSION);
  App.footer("Exit status: 0 nothing confirmed, 1 a finding confirmed, 2 the "
             "run is not to be trusted.");
  addVerifyOptions(App, Options);
  CLI::App *Profile = App.add_subcommand(
      "profile", "Sweep every pattern over its sizes, for xfer-tidy --profile");
  CLI::App *Trace = App.add_subcommand(
      "trace", "Run a program, and see what its transfers and findings cost");
  addTraceOptions(*Trace, Options);
  for (CLI::Option *ForFindings : App.get_options()) {
    Profile->excludes(ForFindings);
    Trace->excludes(ForFindings);
  }
  for (CLI::App *Command : {&App, Profile, Trace})
    addCommonOptions(*Command, Options);

  try {
    App.parse(Dashes - Argv, Argv);
  } catch (const CLI::Success &Request) {
    return App.exit(Request);
  }
  if (*Trace)
    return traceProgram(Options);
  return *Profile ? profileMachine(Options) : verifyFindings(Options);
}

int main(int Argc, char **Argv) {
  surviveFileSizeLimit();
  try {
    return run(Argc, Argv);
  } catch (const std::exception &Failure) {
    printError(Failure.what());
    return 2;
  }
}
