// Filters findings by their header, their line, or a NOLINT comment.

#ifndef XFER_DRIVER_REPORT_FILTERS_H
#define XFER_DRIVER_REPORT_FILTERS_H

#include "driver/parse/Parser.h"
#include "driver/report/SourceTexts.h"
#include "llvm/ADT/BitVector.h"

namespace xfer::driver {

/// An empty \p Pattern passes nothing.
bool passesHeaderFilter(llvm::StringRef Pattern, llvm::StringRef File);

class LineFilter {
public:
  /// Reads clang-tidy's `[{"name": "a.cu", "lines": [[1, 3]]}]`.
  static llvm::Expected<LineFilter> parse(llvm::StringRef Text);

  /// As in clang-tidy, it is enough that one of the notes is on such a line.
  bool passes(const Finding &What) const;

private:
  struct File {
    std::string Name;
    std::vector<std::pair<int64_t, int64_t>> Ranges;
  };

  bool covers(const Place &Where) const;

  std::vector<File> Files;
};

class Suppressions {
public:
  explicit Suppressions(SourceTexts &Texts) : Texts(Texts) {}

  bool suppresses(const Finding &What);

  /// The unmatched comments in the files that were asked about.
  std::vector<ParseError> takeErrors() { return std::move(Errors); }

private:
  struct Range {
    unsigned First, Last;
    llvm::StringRef Checks;
  };

  bool isSilenced(const Place &Where, llvm::StringRef Check);
  std::vector<Range> scan(llvm::StringRef File);

  SourceTexts &Texts;
  llvm::StringMap<std::vector<Range>> Ranges;
  /// By file and check: the lines on which it is silenced.
  llvm::StringMap<llvm::StringMap<llvm::BitVector>> Silenced;
  std::vector<ParseError> Errors;
};

} // namespace xfer::driver

#endif
