// The results of a run, independent of the output format.

#ifndef XFER_DRIVER_REPORT_REPORT_H
#define XFER_DRIVER_REPORT_REPORT_H

#include "checks/Coverage.h"
#include "driver/parse/Parser.h"
#include "driver/report/Fix.h"
#include <chrono>
#include <map>

namespace xfer::driver {

struct BaselineEntry {
  Link At;
  std::string Fingerprint;
};

struct Warning {
  Finding What;
  std::string Fingerprint;
  /// What a baseline lists for it: its own place, and each statement that pays.
  std::vector<BaselineEntry> Entries;
  /// Its position in the order in which to read the warnings, from 1.
  size_t Rank = 0;
  /// Only `findFixes` sets these, and at most one of them.
  std::optional<Fix> TheFix;
  std::string WhyNoFix;
};

struct RunStatistics {
  /// Files. Those parsed with a precompiled header count among the parsed.
  size_t Cached = 0, Parsed = 0, Precompiled = 0, ParsedForFixes = 0;
  std::chrono::duration<double> Loading{}, Analysis{};
  bool AnalysisCached = false;
  uint64_t PeakWorkerMemory = 0;
  std::vector<std::pair<std::string, uint64_t>> Flow;
};

struct Report {
  struct Failure {
    std::string File, Reason;
  };
  struct BrokenFile {
    std::string File;
    std::vector<ParseError> Errors;
  };

  /// What file names are shown relative to.
  std::string Directory;
  /// Ordered by place, unless the user asks for another order.
  std::vector<Warning> Warnings;
  /// Files that were not analysed at all.
  std::vector<Failure> Failures;
  /// Files that were analysed around their errors.
  std::vector<BrokenFile> Broken;
  /// NOLINTBEGIN and NOLINTEND comments that lack their other half.
  std::vector<ParseError> BadComments;
  Coverage Understood;
  /// The output lists all of that, too.
  bool ListsCoverage = false;
  /// What is amiss in the config, and leaves the exit status alone.
  std::vector<Note> ConfigRemarks;
  /// What was guessed in place of flags, as sentences.
  std::vector<std::string> Guessed;
  /// How each source is parsed, by its real path.
  std::map<std::string, Command> Commands;

  size_t Files = 0, Excluded = 0;
  /// Findings held back by an option or the config, and by a NOLINT comment.
  size_t Filtered = 0, Suppressed = 0;
  size_t InBaseline = 0;
  /// Warnings that `--top` leaves out.
  size_t BelowTop = 0;
  /// Files that `--whole-program` added and could not analyse in full.
  size_t BrokenElsewhere = 0;
  RunStatistics Stats;
};

void assignRanks(Report &Run);
std::vector<const Warning *> byRank(const Report &Run);
/// Puts the warnings in the order of their ranks, and keeps the first \p Most.
void sortByRank(Report &Run, size_t Most);

/// The notes for a person to read. Of the further places there are the first
/// few, and then a count that has no place.
std::vector<Note> abridgedNotes(const Finding &What);
/// A finding's last note: its impact, the reason for that, and what to do.
std::string adviceNote(const Finding &What);

/// Each reason not to trust the run. `Where` always has a file.
std::vector<ParseError> errorsOf(const Report &Run);

/// The top of the repository that was linted, or else `Run.Directory`.
std::string repositoryOf(const Report &Run, FileSystem &FS);

} // namespace xfer::driver

#endif
