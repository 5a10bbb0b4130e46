// Vector clocks, which decide whether one action happens before another.

#ifndef XFER_TEST_ORACLE_MODEL_CLOCK_H
#define XFER_TEST_ORACLE_MODEL_CLOCK_H

#include <algorithm>
#include <vector>

namespace oracle {

/// What acts in sequence: a host thread, a stream, or a node of a graph.
using Actor = unsigned;

inline Actor newActor() {
  static Actor Next = 0;
  return Next++;
}

/// One step of an actor. Ticks count from 1.
struct Epoch {
  Actor Who = 0;
  unsigned Tick = 0;
  friend bool operator==(const Epoch &, const Epoch &) = default;
};

/// For each actor, the last step that is known to be over.
class Clock {
public:
  Epoch at(Actor Who) const {
    return {Who, Who < Ticks.size() ? Ticks[Who] : 0};
  }

  bool covers(Epoch Step) const { return at(Step.Who).Tick >= Step.Tick; }

  void add(Epoch Step) {
    if (Ticks.size() <= Step.Who)
      Ticks.resize(Step.Who + 1);
    Ticks[Step.Who] = std::max(Ticks[Step.Who], Step.Tick);
  }

  void join(const Clock &Other) {
    for (Actor Who = Other.Ticks.size(); Who-- > 0;)
      add(Other.at(Who));
  }

  Epoch advance(Actor Who) {
    add({Who, at(Who).Tick + 1});
    return at(Who);
  }

private:
  std::vector<unsigned> Ticks;
};

} // namespace oracle

#endif
