// Digests of what the interpreter reads of each entity, without line numbers. A
// start's result holds as long as those that it read stay the same.

#ifndef XFER_CHECKS_ANALYSIS_LINK_DIGESTS_H
#define XFER_CHECKS_ANALYSIS_LINK_DIGESTS_H

#include "checks/analysis/link/Plan.h"
#include <atomic>

namespace xfer::analysis {

enum class Aspect : uint8_t {
  /// What it is, and whether a call of it is followed.
  Declaration,
  /// Its instructions, or the methods of a class table.
  Body,
  Summary,
};

class Digests {
public:
  Digests(const Program &Code, const CallGraph &Calls, const Summaries &Does,
          const Plan &Follows)
      : Code(Code), Calls(Calls), Does(Does), Follows(Follows),
        Known(Code.Entities.size()) {}

  /// Any thread may ask.
  uint64_t of(EntityId Id, Aspect Which) const;

private:
  uint64_t ofDeclaration(EntityId Id) const;
  uint64_t ofBody(EntityId Id) const;
  uint64_t ofSummary(EntityId Id) const;

  const Program &Code;
  const CallGraph &Calls;
  const Summaries &Does;
  const Plan &Follows;
  /// By entity and aspect; 0 until it is asked for.
  mutable std::vector<std::array<std::atomic<uint64_t>, 3>> Known;
};

/// The spans that an entity mentions, each once, in an order that does not
/// change when its lines move.
std::vector<ir::SpanId> spansOf(const Entity &Owner);

} // namespace xfer::analysis

#endif
