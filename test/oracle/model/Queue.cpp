// Runs queued work as early as CUDA allows, or as late.

#include "test/oracle/model/Queue.h"
#include "test/oracle/model/Settings.h"

#include <list>
#include <utility>

namespace oracle {

namespace {
struct Operation {
  Agent As;
  Work Job;
  bool Started = false;
  bool AskedAbout = false;
};
} // namespace

/// In the order of submission, so each stands behind all that it follows.
static std::list<Operation> Pending;
static unsigned SpinsSinceSubmit;

static void runAll();

/// Starts the first operation that `Wanted` covers and nothing holds back.
static bool startOne(const Clock *Wanted) {
  for (auto It = Pending.begin(); It != Pending.end(); ++It) {
    auto HoldsBack = [&](const Operation &Earlier) {
      return It->As.Known.covers(Earlier.As.now());
    };
    if (It->Started || (Wanted && !Wanted->covers(It->As.now())) ||
        std::any_of(Pending.begin(), It, HoldsBack))
      continue;
    It->Started = true;
    auto Run = [It] {
      It->Job.Body(It->As);
      Pending.erase(It);
    };
    if (!It->Job.IsHostFunction) {
      Run();
      return true;
    }
    startHostFunction(It->As, [Run] {
      Run();
      if (!ThisRun.Latest)
        runAll();
    });
    yieldToOthers();
    return true;
  }
  return false;
}

static void runAll() {
  while (startOne(nullptr))
    continue;
}

static bool isOver(const Clock &Target) {
  return std::ranges::none_of(Pending, [&](const Operation &Each) {
    return Target.covers(Each.As.now());
  });
}

void submit(const Agent &As, Work Job) {
  SpinsSinceSubmit = 0;
  Pending.push_back({As, std::move(Job)});
  if (!ThisRun.Latest)
    runAll();
}

bool hasPendingWork() { return !Pending.empty(); }

void waitFor(const Clock &Target) {
  // Another thread may advance the caller's clock while this one waits.
  Clock Fixed = Target; // NOLINT(performance-unnecessary-copy-initialization)
  while (!isOver(Fixed))
    if (!startOne(&Fixed))
      spin();
  thisThread().Known.join(Fixed);
}

bool tryWaitFor(const Clock &Target) {
  bool AskedBefore = true;
  for (Operation &Each : Pending)
    if (Target.covers(Each.As.now()))
      AskedBefore &= std::exchange(Each.AskedAbout, true);
  if (!AskedBefore)
    return false;
  while (startOne(&Target))
    continue;
  if (!isOver(Target)) {
    spin();
    return false;
  }
  thisThread().Known.join(Target);
  return true;
}

void spin() {
  constexpr unsigned Patience = 64;
  if (++SpinsSinceSubmit % Patience == 0)
    runAll();
  yieldToOthers();
}

void drainAtExit() {
  // A host function would use objects that have been destroyed by now.
  std::erase_if(Pending,
                [](const Operation &Each) { return Each.Job.IsHostFunction; });
  runAll();
}

} // namespace oracle
