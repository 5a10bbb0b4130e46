// What each command of runtime-verify does, from options to exit status.

#ifndef XFER_VERIFY_COMMANDS_H
#define XFER_VERIFY_COMMANDS_H

#include "runtime-verify/io/Process.h"
#include "runtime-verify/plan/Findings.h"

namespace xfer {

struct Invocation {
  /// A findings file, "-", or source files.
  std::vector<std::string> Inputs;
  /// What follows "--": compiler flags, or the program to trace.
  Command Rest;
  std::string BuildDirectory;
  /// A check to measure without a finding.
  std::string Pattern;
  /// Takes precedence over what the findings say.
  Parameters Overrides;

  std::string Format = "text", Output, Html;
  bool ExitZero = false;

  std::string Nvcc, Cache, Emit;
  bool CompileOnly = false;
  /// The time budget of an experiment.
  double Seconds = 1.5;
  double LimitSeconds = 120;

  std::string Cupti, SaveTrace, LoadTrace, EarlierTrace;
  bool SkipProjection = false;
};

int verifyFindings(const Invocation &Options);
int profileMachine(const Invocation &Options);
int traceProgram(const Invocation &Options);

void printError(std::string_view Message);

} // namespace xfer

#endif
