// Matches the call stacks of a trace with the places that a finding names.

#ifndef XFER_VERIFY_TRACE_CHAINS_H
#define XFER_VERIFY_TRACE_CHAINS_H

#include "runtime-verify/plan/Findings.h"
#include "runtime-verify/trace/Trace.h"
#include <map>

namespace xfer {

/// Whether it is a line of the program's own, and no library's.
bool isUserFrame(const Frame &F);

class ChainMatcher {
public:
  /// \p Directory is what the names of places are relative to.
  explicit ChainMatcher(std::string Directory)
      : Directory(std::move(Directory)) {}

  /// Whether the calls of \p S come by way of \p Chain, whose innermost place
  /// is its first. A place may lack a frame, as a macro or a tail call does,
  /// unless another frame stands where it should.
  bool cameThrough(const Site &S, const Chain &Way);

private:
  bool isAt(const Frame &F, const Place &Where);
  bool isSameFile(const std::string &Traced, const std::string &Named) const;
  unsigned firstLineOfStatement(const Place &Where);

  std::string Directory;
  std::map<std::string, std::vector<std::string>> Sources;
};

/// The ways to the calls that pay for \p F, each only as far out as it tells
/// them to the user.
std::vector<Chain> chainsOf(const Finding &F);

} // namespace xfer

#endif
