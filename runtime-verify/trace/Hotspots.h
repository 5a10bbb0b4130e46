// Adds calls up by the user's line, and says which pattern each line follows.

#ifndef XFER_VERIFY_TRACE_HOTSPOTS_H
#define XFER_VERIFY_TRACE_HOTSPOTS_H

#include "runtime-verify/trace/Observation.h"
#include <map>
#include <set>

namespace xfer {

/// Chooses the frame at which a user would look for a call.
class Locator {
public:
  /// Learns from these call stacks which functions are mere wrappers.
  void study(const Trace &Run);

  /// The user's line above any wrapper. With no such line, the function that
  /// calls CUDA.
  Frame locate(const Site &S) const;

private:
  struct Function {
    /// Its own lines that lead to calls of one kind, and the lines that call
    /// it.
    std::set<unsigned> Lines;
    std::set<Frame> Callers;
  };
  using Key = std::tuple<std::string, std::string, CallKind>;

  bool isWrapper(const Frame &F, CallKind Kind) const;

  std::map<Key, Function> Functions;
};

struct Hotspot {
  Frame Where;
  /// The costliest of the CUDA functions that it calls.
  std::string Call;
  Totals Sum{};
  /// The check whose pattern the calls of that function follow, and those
  /// calls.
  std::optional<Check> Matches;
  Observation Matching;
};

/// The lines that take a notable share of the run with calls other than
/// \p Flagged, the costliest first. Files are named from \p Directory.
std::vector<Hotspot> findHotspots(const Trace &Run,
                                  const std::set<const Site *> &Flagged,
                                  const std::string &Directory);

} // namespace xfer

#endif
