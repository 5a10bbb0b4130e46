// Runs the pattern programs in child processes.

#include "runtime-verify/run/Bench.h"
#include "runtime-verify/io/Error.h"
#include "runtime-verify/io/Process.h"
#include "runtime-verify/io/Text.h"
#include "runtime-verify/run/Probe.h"
#include "runtime-verify/run/ProgressBar.h"
#include <atomic>
#include <thread>

using namespace xfer;

template <typename T>
static size_t indexOf(const std::vector<T> &In, const T &Item) {
  return std::find(In.begin(), In.end(), Item) - In.begin();
}

std::vector<std::string>
xfer::compileAll(const Compiler &Nvcc,
                 const std::vector<Experiment> &Experiments,
                 unsigned Architecture) {
  std::vector<std::string> Programs;
  for (const Experiment &E : Experiments)
    if (std::string Name = patternFor(E.Id).program();
        indexOf(Programs, Name) == Programs.size())
      Programs.push_back(std::move(Name));

  ProgressBar Progress(Programs.size());
  Progress.show(0, "compiling");
  std::vector<std::string> Failures(Programs.size());
  std::atomic<size_t> Next = 0, Done = 0;
  auto Work = [&] {
    for (size_t I = Next++; I < Programs.size(); I = Next++) {
      try {
        Nvcc.build(Programs[I], Architecture);
      } catch (const std::exception &Failure) {
        Failures[I] = Failure.what();
      }
      Progress.show(++Done, "compiling");
    }
  };
  std::vector<std::thread> Workers(
      std::clamp(std::thread::hardware_concurrency(), 1u, 16u));
  for (std::thread &Worker : Workers)
    Worker = std::thread(Work);
  for (std::thread &Worker : Workers)
    Worker.join();
  std::erase(Failures, "");
  return Failures;
}

static std::string explain(const Captured &Child, double LimitSeconds) {
  std::string Said = join(split(Child.Errors, '\n'), "; ");
  if (Child.End.Why == Exit::Cause::Exited && !Said.empty())
    return Said;
  std::string Reason = "the pattern program " + Child.End.describe();
  if (Child.End.Why == Exit::Cause::TimedOut)
    Reason += " of " + formatSeconds(LimitSeconds) + " (--timeout)";
  return Said.empty() ? Reason : Reason + ": " + Said;
}

Bench::Bench(Compiler TheNvcc, double LimitSeconds)
    : Nvcc(std::move(TheNvcc)), LimitSeconds(LimitSeconds) {
  ProgressBar Progress(1);
  Progress.show(0, "looking for GPUs");
  Captured Probe = capture({Nvcc.build(MachineProgram, 0)}, LimitSeconds);
  if (!Probe.End.succeeded())
    throw Error(explain(Probe, LimitSeconds));
  Host = describeMachine(Probe.Output);
}

Measurement Bench::measure(const Experiment &E) const {
  try {
    Command Line = E.arguments();
    Line.insert(Line.begin(),
                Nvcc.build(patternFor(E.Id).program(), Host.Architecture));
    Captured Child = capture(Line, LimitSeconds);
    Measurement Result = parseMeasurement(Child.Output);
    if (!Child.End.succeeded())
      Result.Failure = explain(Child, LimitSeconds);
    else if (Result.Failure.empty() &&
             Result.Points.size() + Result.Tallies.size() < E.Sizes.size())
      Result.Failure = "the pattern program ended before it was done";
    return Result;
  } catch (const std::exception &Failure) {
    return {.Failure = Failure.what()};
  }
}

std::vector<Measurement>
Bench::run(const std::vector<Experiment> &Experiments) const {
  // Compile first, so that no compiler disturbs a measurement. `measure`
  // reports the failures.
  compileAll(Nvcc, Experiments, Host.Architecture);

  ProgressBar Progress(Experiments.size());
  std::vector<Measurement> Results;
  Results.reserve(Experiments.size());
  for (const Experiment &E : Experiments) {
    Progress.show(Results.size(), toWord(E.Id));
    size_t First = indexOf(Experiments, E);
    Results.push_back(First < Results.size() ? Results[First] : measure(E));
  }
  return Results;
}
