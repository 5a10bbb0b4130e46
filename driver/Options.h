// The command line of xfer-tidy.

#ifndef XFER_DRIVER_OPTIONS_H
#define XFER_DRIVER_OPTIONS_H

#include "driver/fix/Output.h"
#include "driver/scope/Scope.h"

namespace xfer::driver {

struct Options {
  enum class Task {
    Lint,
    WriteBaseline,
    Serve,
    DumpIR,
    DumpFacts,
    DumpState,
    EmitFacts,
    DumpConfig,
    Init,
    ListChecks,
    Explain,
    Help,
    Version,
  };
  enum class Format { Text, Json, Sarif, GitHub, GitLab };
  enum class Order { Place, Rank };

  Task Action = Task::Lint;
  std::vector<std::string> Paths;
  /// Without the cache and the progress bar, which `main` sets up.
  SessionOptions Session;
  Scope Limits;

  Format Output = Format::Text;
  Order Sort = Order::Place;
  /// How many warnings to keep, by rank.
  std::optional<unsigned> Top;
  std::string ReportFile, NewBaseline;
  /// None to go by whether the stream is a terminal.
  std::optional<bool> UseColor;
  bool Quiet = false, Stats = false, Coverage = false;
  bool ExitZero = false, AllowErrors = false, RequireComplete = false;

  FixOptions Fixing;

  bool NoCache = false;
  std::string CacheDir;
  uint64_t CacheBytes = uint64_t(2) << 30;

  std::string CheckToExplain;
  std::pair<std::string, unsigned> LineToDump;
  std::string FactsFile, Depfile;
};

/// \p Words come after the program's name. \p Directory is a real path.
llvm::Expected<Options> parseOptions(llvm::ArrayRef<const char *> Words,
                                     llvm::StringRef Directory);

void printHelp(llvm::raw_ostream &Out);

} // namespace xfer::driver

#endif
