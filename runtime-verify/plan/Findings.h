// The linter's findings, as docs/findings-format.md describes them.

#ifndef XFER_VERIFY_PLAN_FINDINGS_H
#define XFER_VERIFY_PLAN_FINDINGS_H

#include "runtime-verify/patterns/Race.h"
#include <cstdint>
#include <string>
#include <vector>

namespace xfer {

struct Place {
  std::string File;
  unsigned Line = 0, EndLine = 0;

  bool operator==(const Place &) const = default;
  std::string str() const { return File + ":" + std::to_string(Line); }
};

/// A call of CUDA, and then the calls that lead to it.
using Chain = std::vector<Place>;

/// Replaces a range of text, whose end is exclusive. Columns count bytes
/// from 1.
struct Edit {
  Place Where;
  unsigned Column = 1, EndColumn = 1;
  std::string Text;
};

struct Note {
  std::string Message;
  Place Where;
};

/// What is known of the flagged code.
struct Parameters {
  std::optional<Api> Interface;
  std::string Call;
  std::optional<Direction> Way;
  std::optional<Memory> Kind;
  std::optional<uint64_t> Bytes, Iterations;
  std::optional<unsigned> Source, Destination;
  /// The two operations of a race, and their streams.
  std::optional<Operation> First, Second;
  std::optional<StreamKind> FirstStream, SecondStream;
  std::optional<Variant> Shape;
};

struct Finding {
  std::string Check;
  /// Has no file if the finding stands for a pattern that was asked for by
  /// name.
  Place Where;
  std::string Message, Advice, Fingerprint;
  std::vector<Note> Notes;
  std::vector<Place> Calls;
  Parameters Given;
  std::vector<Chain> Chains;
  /// Those of its fix, all in one file.
  std::vector<Edit> Edits;
};

struct FindingsFile {
  std::string Directory;
  std::vector<Finding> Findings;
  std::vector<std::string> NotAnalysed;
};

/// `Name` is what errors call the text.
FindingsFile parseFindings(std::string_view Text, const std::string &Name);

/// The lines of a file that a finding names; none if it cannot be read.
std::vector<std::string> readSource(const std::string &Directory,
                                    const std::string &File);

} // namespace xfer

#endif
