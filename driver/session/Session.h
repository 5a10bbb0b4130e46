// One run of the linter, from the names of files to filtered findings.

#ifndef XFER_DRIVER_SESSION_SESSION_H
#define XFER_DRIVER_SESSION_SESSION_H

#include "driver/session/Loader.h"
#include "driver/session/Triage.h"
#include "driver/session/Unit.h"

namespace xfer::driver {

struct SessionOptions {
  ProjectOptions Project;
  LoadOptions Loading;
  /// The factor on the budgets of the analysis.
  unsigned Effort = 1;
  LineFilter Lines;
  Profile Costs;
  bool EachPlace = false;
  /// Whether the report has `ConfigRemarks`, which may take a search of the
  /// project.
  bool WantsRemarks = true;
};

/// Reads everything through one file system, which may overlay unsaved text,
/// and assumes that it does not change: after a change, make a new session.
/// That is cheap, since all that is worth keeping lies in the cache.
class Session {
public:
  Session(SessionOptions Opts, FileSystemRef FS);
  ~Session();

  /// `select`, `load` and `check` in one. An error means that nothing was
  /// analysed; trouble with single files is in the report.
  llvm::Expected<Report> lint(llvm::ArrayRef<std::string> Paths,
                              const llvm::StringSet<> &Accepted = {});

  const SessionOptions &options() const { return Opts; }
  Project &project() { return Sources; }
  SourceTexts &texts() { return Texts; }
  const FileSystemRef &fileSystem() const { return FS; }
  /// Null without a cache.
  Validator *validator() { return Judge ? &*Judge : nullptr; }
  /// How `load` came by the IR of the source with the real path \p File.
  ParseMethod methodFor(llvm::StringRef File) const {
    return Methods.lookup(File);
  }

  /// Ordered by file. They last until the next call.
  llvm::ArrayRef<Unit> load(const Selection &Files);
  llvm::ArrayRef<Unit> units() const { return Held; }
  /// \p Accepted holds the fingerprints of a baseline.
  llvm::Expected<Report> check(const Selection &Files,
                               llvm::ArrayRef<Unit> Units,
                               const llvm::StringSet<> &Accepted = {});

  /// Writes the IR of the one source in \p Files to \p Output, and what it
  /// depends on to \p Depfile. The report holds no findings.
  llvm::Expected<Report> emitFacts(const Selection &Files,
                                   llvm::StringRef Output,
                                   llvm::StringRef Depfile);

  /// A report that says only which of \p Units could not be parsed.
  Report startReport(const Selection &Files, llvm::ArrayRef<Unit> Units) const;

private:
  llvm::Expected<ConfigMap> configsOf(llvm::ArrayRef<Unit> Units);
  void addRemarks(const Selection &Files, llvm::ArrayRef<Unit> Units,
                  Report &Result);

  SessionOptions Opts;
  FileSystemRef FS;
  Project Sources;
  SourceTexts Texts;
  std::optional<Validator> Judge;
  llvm::StringMap<ParseMethod> Methods;
  std::vector<Unit> Held;
  RunStatistics Stats;
};

} // namespace xfer::driver

#endif
