// Runs child processes, never by way of a shell.

#ifndef XFER_VERIFY_IO_PROCESS_H
#define XFER_VERIFY_IO_PROCESS_H

#include <optional>
#include <string>
#include <vector>

namespace xfer {

struct Exit {
  enum class Cause { Exited, Signalled, TimedOut };
  Cause Why = Cause::Exited;
  /// The exit status, or the signal.
  int Code = 0;

  bool succeeded() const { return Why == Cause::Exited && Code == 0; }
  /// Completes "the program ...".
  std::string describe() const;
};

struct Captured {
  Exit End;
  std::string Output, Errors;
};

/// The program, which is looked for on PATH, and its arguments.
using Command = std::vector<std::string>;

/// Searches PATH unless the name has a slash.
std::optional<std::string> findProgram(const std::string &Name);
/// Where the running program lies.
std::string ownDirectory();

/// Kills the child at the time limit, and keeps what it wrote until then.
Captured capture(const Command &Line, double LimitSeconds);
/// Leaves the child our standard error, and all the time it wants.
Captured captureOutput(const Command &Line);
/// Leaves the child our standard streams, and hands on the signals that we are
/// sent. `Variables` are added to its environment as NAME=VALUE.
Exit runInForeground(const Command &Line,
                     const std::vector<std::string> &Variables);

} // namespace xfer

#endif
