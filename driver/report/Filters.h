// Filters findings by their header, their line, or a NOLINT comment.

#ifndef XFER_DRIVER_REPORT_FILTERS_H
#define XFER_DRIVER_REPORT_FILTERS_H

#include "driver/parse/Parser.h"
#include "driver/report/SourceTexts.h"
#include "llvm/ADT/BitVector.h"
#include <map>
#include <set>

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
  Suppressions(SourceTexts &Texts, llvm::ArrayRef<Occurrence> All);

  /// Any comment at one of its anchors does. So does one on its way that names
  /// the check, and that stands on no other statement that pays.
  bool suppresses(const Occurrence &Each);

  /// The unmatched comments in the files that were asked about.
  std::vector<ParseError> takeErrors() { return std::move(Errors); }

private:
  struct Range {
    unsigned First, Last;
    llvm::StringRef Checks;
  };

  enum class Naming : uint8_t { Any, Explicit };

  bool isSilenced(const Place &Where, llvm::StringRef Check, Naming How);
  std::vector<Range> scan(llvm::StringRef File);

  SourceTexts &Texts;
  llvm::StringMap<std::vector<Range>> Ranges;
  /// By file, check and naming: the lines on which it is silenced.
  std::map<std::tuple<std::string, std::string, Naming>, llvm::BitVector>
      Silenced;
  /// The check, file and line of each statement that pays.
  std::set<std::tuple<llvm::StringRef, llvm::StringRef, unsigned>> Statements;
  std::vector<ParseError> Errors;
};

} // namespace xfer::driver

#endif
