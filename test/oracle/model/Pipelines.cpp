// A loop shows as one site that is met again, so these patterns are told from
// what happens between two visits of a site.

#include "test/oracle/model/Pipelines.h"
#include "test/oracle/model/Faults.h"
#include "test/oracle/model/GivenStreams.h"
#include "test/oracle/model/Memory.h"

#include <map>

namespace oracle {

namespace {
/// A call that holds up several streams.
struct Barrier {
  Site Where;
  int Device;
  /// A copy on the legacy stream, which holds up only the blocking streams.
  bool IsCopy;

  bool holdsUp(const Stream &On) const {
    return On.Device == Device &&
           !(IsCopy && On.Sync == Stream::Kind::NonBlocking);
  }
};

/// A site that gives work to a stream.
struct Dealer {
  const Stream *Last = nullptr;
  size_t BarriersSeen = 0;
  unsigned Changes = 0;
  /// For each barrier, how many of the latest changes of stream it came
  /// between.
  std::map<Site, unsigned> Streaks;
};

struct CopyRun {
  const char *To = nullptr, *From = nullptr;
  size_t Bytes = 0, Launches = 0, Length = 0;
  Site Where = nullptr;
};
} // namespace

static std::vector<Barrier> Barriers;
static std::map<Site, Dealer> Dealers;
static std::map<Site, CopyRun> CopyRuns;
static CopyRun AdjacentCopies;
static size_t Launches;

static void reportBarrier(Site Wait, Site Work) {
  report({"xfer-sync-in-pipeline",
          "a barrier between the turns of the streams",
          {Wait, Work}});
}

static void deal(const Stream &On, Site Where) {
  Dealer &Self = Dealers[Where];
  if (Self.Last && Self.Last != &On) {
    std::map<Site, unsigned> Streaks;
    for (size_t I = Self.BarriersSeen; I < Barriers.size(); ++I)
      if (Barriers[I].holdsUp(*Self.Last) && Barriers[I].holdsUp(On))
        Streaks[Barriers[I].Where] = Self.Streaks[Barriers[I].Where] + 1;
    Self.Streaks = std::move(Streaks);
    ++Self.Changes;
    // One change proves nothing: a wait in an outer loop comes between the
    // last stream of one round and the first of the next.
    for (auto [Wait, Streak] : Self.Streaks)
      if (Streak > 1)
        reportBarrier(Wait, Where);
  }
  Self.Last = &On;
  Self.BarriersSeen = Barriers.size();
}

void noteWork(const Stream &On, Site Where, WorkKind Kind) {
  checkGivenStreams(On, Where);
  Launches += Kind == WorkKind::Launch;
  if (On.Sync != Stream::Kind::Legacy)
    deal(On, Where);
  else if (Kind == WorkKind::Transfer)
    Barriers.push_back({Where, On.Device, /*IsCopy=*/true});
}

void noteDeviceWait(int Device, Site Where) {
  Barriers.push_back({Where, Device, /*IsCopy=*/false});
}

/// A buffer that replaces a released one has not moved on.
static bool hasMoved(const void *Before, const void *Now) {
  const Block *Old = allocationAt(Before);
  return Before != Now && !(Old && Old->Released);
}

static void extendRun(CopyRun &Run, CopyRun Next, bool Continues) {
  if (Run.Where && Continues && Run.Launches == Launches) {
    Next.Length = Run.Length + 1;
    report({"xfer-small-copies-in-loop",
            "a copy of the next piece",
            {Next.Where, Run.Where},
            Next.Bytes,
            Next.Length});
  }
  Run = Next;
}

void noteCopy(const void *To, const void *From, size_t Bytes, Site Where) {
  CopyRun Next{static_cast<const char *>(To),
               static_cast<const char *>(From),
               Bytes,
               Launches,
               1,
               Where};
  CopyRun &Run = CopyRuns[Where];
  extendRun(Run, Next, hasMoved(Run.To, To) || hasMoved(Run.From, From));
  // The same, written out as one statement for each piece.
  const CopyRun &Last = AdjacentCopies;
  extendRun(AdjacentCopies, Next,
            Last.To + Last.Bytes == To || Last.From + Last.Bytes == From);
}

void finishPipelines() {
  for (const auto &[Where, Each] : Dealers)
    for (auto [Wait, Streak] : Each.Streaks)
      if (Streak == Each.Changes)
        reportBarrier(Wait, Where);
}

} // namespace oracle
