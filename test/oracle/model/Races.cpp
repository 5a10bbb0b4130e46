// Keeps the history of accesses, and compares each new one with it.

#include "test/oracle/model/Races.h"
#include "test/oracle/model/Faults.h"

namespace oracle {

namespace {
struct PastAccess : Access {
  Epoch When;
  Site Origin;
  std::vector<Site> Ordering;
};
} // namespace

static std::vector<PastAccess> History;

static bool conflicts(const Access &A, const Access &B) {
  bool Commute = A.How == B.How && (A.How == Use::Read || A.How == Use::Atomic);
  return !Commute && !(A.ByHost && B.ByHost) && A.Bytes.overlaps(B.Bytes);
}

static std::string describe(const Access &Made) {
  static const char *const Verbs[] = {"reads", "writes", "updates", "releases"};
  return std::string(Made.ByHost ? "the host " : "a stream ") +
         Verbs[static_cast<int>(Made.How)];
}

static void reportRace(const PastAccess &Earlier, const PastAccess &Later) {
  // The order must not depend on the schedule. A stream's access is the cause.
  auto Rank = [](const PastAccess &A) { return std::pair(A.ByHost, A.How); };
  bool Swap = Rank(Later) < Rank(Earlier);
  const PastAccess &First = Swap ? Later : Earlier;
  const PastAccess &Second = Swap ? Earlier : Later;
  Fault Race{Second.ByHost ? "xfer-use-in-flight" : "xfer-stream-race",
             describe(First) + " what " + describe(Second),
             {First.Origin, Second.Where, First.Where}};
  for (const PastAccess *Side : {&First, &Second})
    Race.Sites.insert(Race.Sites.end(), Side->Ordering.begin(),
                      Side->Ordering.end());
  report(Race);
  reportUnpredictable("a race");
}

void checkRaces(const Agent &By, const Access &Made) {
  PastAccess Now{Made, By.now(), By.Origin, By.Ordering};
  bool Merged = false;
  for (PastAccess &Past : History) {
    if (conflicts(Past, Now) && !By.Known.covers(Past.When))
      reportRace(Past, Now);
    if (Merged || Past.Where != Now.Where || Past.How != Now.How ||
        Past.When.Who != Now.When.Who)
      continue;
    // A loop or a kernel walks over a range. A repeat supersedes the access,
    // since what does not follow that one cannot follow this one.
    if (Past.When == Now.When && Past.Bytes.Begin <= Now.Bytes.Begin &&
        Now.Bytes.Begin <= Past.Bytes.End) {
      Past.Bytes.End = std::max(Past.Bytes.End, Now.Bytes.End);
      Merged = true;
    } else if (Past.Bytes == Now.Bytes) {
      Past = Now;
      Merged = true;
    }
  }
  if (!Merged)
    History.push_back(std::move(Now));
}

} // namespace oracle
