// What a check reports.

#ifndef XFER_CHECKS_FINDING_H
#define XFER_CHECKS_FINDING_H

#include "checks/analysis/ir/Memory.h"
#include "checks/analysis/ir/Place.h"
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace xfer {

enum class Impact { Low, High };

struct Note {
  Place Where;
  std::string Text;
};

/// The parameters from which runtime-verify rebuilds the flagged pattern. What
/// is empty is not known, or does not apply.
struct Pattern {
  /// "runtime", "driver" or "library".
  std::string Api;
  /// The flagged function, such as "cudaMemcpyAsync".
  std::string Call;
  std::optional<Direction> Way;
  /// "pageable", "pinned", "registered", "managed" or "device".
  std::string Memory;
  std::optional<uint64_t> Bytes;
  std::optional<uint64_t> Iterations;
  std::optional<int> SourceDevice, DestinationDevice;
};

/// The fix that a check proposes. Checks see no AST, so the driver, which turns
/// this into edits, must still prove that they are complete.
struct FixRequest {
  enum class Kind {
    /// Subject: the `malloc` or `new[]`. Releases: all that were seen.
    PinBuffer,
    /// Subject: the async copy.
    MakeCopyBlocking,
    /// Subject: the allocation. Anchor: the outermost loop that repeats it.
    HoistAllocation,
    /// Subject: the registration. Anchor: the first write of a parallel fill.
    RegisterAfterFill,
    /// Subject: the copy. Replacement: the right kind.
    CorrectCopyKind,
    /// Subject: the release. Anchor: the allocation. Replacement: the function
    /// or operator that fits it.
    CorrectRelease,
  };

  Kind What;
  Place Subject;
  std::vector<Place> Releases;
  Place Anchor;
  std::string Replacement;
  /// A source file that holds the subject, or includes it.
  std::string Source;
};

struct Finding {
  std::string Check;
  Impact Weight = Impact::Low;
  Place Where;
  /// The function that holds `Where`.
  std::string Function;
  /// What is wrong and what it costs.
  std::string Message;
  /// The proof.
  std::vector<Note> Notes;
  /// What to do about it.
  std::string Advice;
  /// The CUDA calls that pay the cost, which may lie in callees of `Where`.
  std::vector<Place> Calls;
  /// If each way to `Where` goes through a macro there, its other end for each:
  /// the use if `Where` is in the definition, and else the call in the
  /// definition.
  std::vector<Place> AcrossMacros;
  Pattern Parameters;
  std::optional<FixRequest> RequestedFix;
};

} // namespace xfer

#endif
