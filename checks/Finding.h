// What a check reports.

#ifndef XFER_CHECKS_FINDING_H
#define XFER_CHECKS_FINDING_H

#include "checks/analysis/ir/Memory.h"
#include "checks/analysis/ir/Place.h"
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace xfer {

enum class Impact { Low, High };

struct Note {
  Place Where;
  std::string Text;
  /// It is no part of the proof, but another place with the same cause.
  bool IsFurther = false;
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
  /// Which of its check's patterns it is, if not the usual one.
  std::string Variant;
  /// The kinds of two operations that race, and of their streams.
  struct Pair {
    std::string First, Second, FirstStream, SecondStream;
  };
  std::optional<Pair> Race;
};

/// The fix that a check proposes. Checks see no AST, so the driver, which turns
/// this into edits, must still prove that they are complete.
struct FixRequest {
  enum class Kind {
    /// Subject: the `malloc` or `new[]`.
    PinBuffer,
    /// Subject: the async copy.
    MakeCopyBlocking,
    /// Subject: the allocation. Anchor: the outermost loop that repeats it.
    /// Via: the call in that loop, if the allocation is the callee's.
    HoistAllocation,
    /// Subject: the construction of an object that owns device memory. Anchor:
    /// as above.
    HoistObject,
    /// Subject: the registration. Anchor: the first write of a parallel fill.
    RegisterAfterFill,
    /// Subject: the copy. Replacement: the right kind.
    CorrectCopyKind,
    /// Subject: the release. Anchor: the allocation. Replacement: the function
    /// or operator that fits it.
    CorrectRelease,
    /// Subject: the work that goes to the default stream.
    PassStream,
    /// Subject: the wait for the device.
    WaitForStream,
    /// Subject: the copy of one row. Anchor: the loop over the rows.
    CopyRowsAtOnce,
  };

  Kind What;
  Place Subject;
  Place Anchor, Via;
  std::string Replacement;
  /// A source file that holds the subject, or includes it.
  std::string Source;

  bool hoists() const {
    return What == Kind::HoistAllocation || What == Kind::HoistObject;
  }
};

struct Finding {
  std::string Check;
  Impact Weight = Impact::Low;
  /// Why it has that impact, as a clause.
  std::string Reason;
  bool IsWrongResult = false;
  /// Estimates of how often it happens, and of the time that is lost by each.
  /// They serve only to rank it.
  double Times = 1, SecondsEach = 0;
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
  /// The ways to those calls, each from the call outwards.
  std::vector<std::vector<Place>> Chains;
  Pattern Parameters;
  std::optional<FixRequest> RequestedFix;
  /// Why it requests none.
  std::string WhyNoRequest =
      "the change takes a decision that no edit can make";
};

/// Which of two findings tells best of a cause that they share. A size that
/// varies is known in a first iteration only, so none is the largest.
inline bool isCostlier(const Finding &Left, const Finding &Right) {
  auto Cost = [](const Finding &What) {
    return std::tuple(What.Weight, What.Parameters.Bytes.value_or(UINT64_MAX),
                      What.Times);
  };
  return Cost(Left) > Cost(Right);
}

/// A place, and the function that holds it.
struct Link {
  Place Where;
  std::string Function;
};

/// Something that one could change.
struct Cause {
  /// Equal for the occurrences of one check that the change would end.
  std::string Key;
  /// Where it is made. With no place, at the costliest of those occurrences.
  Link Home;
  /// What the warning says there, if not what the occurrence says.
  std::string Message;
  /// Equal for causes that one edit cures, as the scratch buffers of a
  /// function.
  std::string Siblings;
};

/// One place that pays for a cause, by one way to one CUDA call. Filters,
/// NOLINT comments and baselines take these away singly, and then the rest are
/// grouped into findings.
struct Occurrence {
  /// The finding, were there no other occurrence. It stands at the statement
  /// that pays, which is what a baseline lists.
  Finding Alone;
  /// What that statement does, for a note there.
  std::string Action;
  /// That statement, or its caller if it is in a wrapper that all misuse.
  Place Payer;
  /// Those of the notes that are not calls on the way.
  std::vector<Note> Evidence;
  /// From the CUDA call outwards, for as far as all its contexts agree.
  std::vector<Link> Chain;
  /// Where a NOLINT comment silences it.
  std::vector<Place> Anchors;
  /// The most specific first. There is at least one.
  std::vector<Cause> Causes;
};

} // namespace xfer

#endif
