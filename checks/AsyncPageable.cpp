// xfer-async-pageable: an async copy whose host side is pageable.

#include "checks/Checks.h"
#include "checks/Roles.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace xfer {

using namespace analysis;

/// A small upload returns at once. A small download drains its stream, which
/// costs nothing only if the code waits for it anyway, and no other thread is
/// kept from its own copy meanwhile.
static bool isHarmless(const Copy &C, const Settings &Config) {
  if (!C.Bytes.isAtMost(Config.SmallAsyncBytes))
    return false;
  return C.Way == Direction::HostToDevice ||
         !(C.After.HostRead || C.After.WorkOnOtherStream ||
           C.After.NeverAwaited || C.AmongThreads);
}

/// A stored flag has sent the copy the way that is meant for pinned memory, so
/// the object is not one of those whose field is known to be pageable.
static bool isFlaggedAsPinned(const Copy &C) {
  if (C.At.Guard != OpaqueGuard{OpaqueGuard::Kind::StoredFlag})
    return false;
  for (const Site *At = C.At.Where; At; At = At->Caller)
    if (isForPinnedMemory(*At->Owner))
      return true;
  return false;
}

static bool losesOverlap(const Copy &C) {
  return C.After.WorkOnOtherStream || (C.After.HostWork && !C.Legacy) ||
         any_of(C.Loops, [](const Recurrence &R) { return R.In->FanOut; });
}

static bool holdsUpThreads(const Copy &C, const Settings &Config) {
  return C.AmongThreads && C.Bytes.isAtMost(Config.SmallAsyncBytes);
}

static std::string message(const Copy &C, const Settings &Config) {
  std::string Subject =
      "this async copy" + ofSize(C.Bytes) +
      (C.Way == Direction::HostToDevice ? " reads" : " writes") +
      " pageable memory, so the call ";
  if (holdsUpThreads(C, Config))
    return Subject + "waits for its stream inside the driver, and holds up the "
                     "copies of the other threads";
  if (C.Bytes.isAtMost(Config.SmallAsyncBytes))
    return Subject + "blocks the host until all earlier work in its stream is "
                     "done, and overlap is lost";
  if (losesOverlap(C))
    return Subject +
           "blocks the host: the overlap with other work is lost, and "
           "so is bandwidth";
  if (C.After.isAwaitedAtOnce())
    return Subject + "blocks like a plain copy; the code waits anyway, so only "
                     "bandwidth is lost";
  return Subject +
         "can block the host until the copy is done, and bandwidth is "
         "lost";
}

/// Whether a loop that repeats \p C allocates its host side anew, too.
static bool reallocates(const Copy &C) {
  return any_of(C.Loops, [&](const Recurrence &R) {
    return isAllocatedIn(C.hostSide(), *R.In);
  });
}

/// Whether the code may rely on \p C blocking.
static bool mayRace(const Copy &C) {
  return C.After.HostRead || C.After.HostWrite || !C.After.Wait;
}

namespace {

/// Chooses fixes, which must suit every calling context.
class FixChooser {
public:
  explicit FixChooser(const Facts &Program) {
    for (const Copy *C : Program.all(&Records::Copies)) {
      if (!C->Loops.empty())
        Repeated.insert(C->At.Where);
      if (const Site *Origin = C->hostSide().Origin; Origin && C->Async)
        if (mayRace(*C) || reallocates(*C))
          Obstacles[writtenAt(*Origin)] =
              mayRace(*C) ? "the code may rely on a copy of the buffer to block"
                          : "the buffer is allocated in the loop of its copy";
    }
  }

  Expected<FixRequest> choose(const Copy &C) {
    // The first iteration of a loop has a record of its own, with no loops.
    if (losesOverlap(C) || C.AmongThreads || Repeated.contains(C.At.Where))
      return pinning(C);
    if (!C.After.isAwaitedAtOnce())
      return createStringError("one copy does not repay pinning, and a "
                               "blocking one would hold up the work behind it");
    return FixRequest{.What = FixRequest::Kind::MakeCopyBlocking,
                      .Subject = C.At.Where->place()};
  }

private:
  /// A place, whatever calls lead to it.
  using Written = std::pair<const ir::Module *, ir::SpanId>;
  static Written writtenAt(const Site &At) { return {&At.unit(), At.Span}; }

  Expected<FixRequest> pinning(const Copy &C) {
    const Buffer &Host = C.hostSide();
    if (!Host.Origin || (Host.Memory != Allocator::Malloc &&
                         Host.Memory != Allocator::NewArray))
      return createStringError("only a plain malloc or new[] can be replaced");
    if (ir::familyOf(C.At.Name) == ir::ApiFamily::Driver)
      return createStringError(
          "the driver API can pin only once a context is current");
    if (StringRef Why = Obstacles.lookup(writtenAt(*Host.Origin)); !Why.empty())
      return createStringError(Why);
    return FixRequest{.What = FixRequest::Kind::PinBuffer,
                      .Subject = Host.Origin->place(),
                      .Source = Host.Origin->unit().MainFile};
  }

  DenseSet<const Site *> Repeated;
  /// Why the buffers from a place must stay pageable.
  DenseMap<Written, StringRef> Obstacles;
};

} // namespace

static void advise(Warning &W, const Copy &C) {
  if (C.Loops.empty() && C.After.isAwaitedAtOnce() && !C.AmongThreads) {
    W.advise(
        "if this copy runs once, use a plain blocking copy: pinning for one "
        "copy costs more than it saves, though registering may pay from "
        "tens of MiB");
    return;
  }
  const Site *Early = C.After.HostRead ? C.After.HostRead : C.After.HostWrite;
  W.note(Early, "the host uses the buffer here with no wait, which works only "
                "because the copy blocks")
      .advise("pin the buffer once, " + howToPin(C.hostSide()) +
              ", and reuse it" +
              (C.Loops.empty() && !losesOverlap(C)
                   ? "; for a buffer that is copied only once, pinning costs "
                     "more than it saves"
                   : "") +
              (Early || C.After.NeverAwaited
                   ? "; add a wait first, or pinning will expose a race"
                   : ""));
}

/// Whether \p C gives its first contents to a device buffer that was made just
/// for that, and that lasts. \p Scratch are the allocations that do not.
static bool initialises(const Copy &C, const DenseSet<const Site *> &Scratch) {
  const Site *Made = C.To.Origin;
  if (C.To.Memory != Allocator::Device || !Made || !C.At.Where ||
      Scratch.contains(Made))
    return false;
  const Site *Beside = statementBeside(C.At.Where, Made);
  return Beside->Caller && (Beside == C.At.Where || C.At.Where->InMacro) &&
         none_of(C.Loops, [&](const Recurrence &R) {
           return isUnder(R.In->Where, Beside->Caller);
         });
}

void checkAsyncPageable(const Facts &Program, const Settings &Config,
                        Findings &Out) {
  FixChooser Fixes(Program);
  DenseSet<const Site *> Scratch;
  for (auto Kind : {&Records::Churns, &Records::ChurnsOfCalls})
    for (const Churn *C : Program.all(Kind))
      if (!C->Lingers)
        Scratch.insert(C->At.Where);
  for (const Copy *C : Program.all(&Records::Copies)) {
    if (!C->Async || !C->crossesBus() ||
        C->hostMemory() != Residence::Pageable || isHarmless(*C, Config) ||
        isFlaggedAsPinned(*C)) {
      Out.approve(C->At);
      continue;
    }
    Warning &W =
        Out.warn(C->At, message(*C, Config))
            .copy(*C)
            .variant(holdsUpThreads(*C, Config) ? "threads" : "")
            .origin(C->hostSide(), "the host buffer")
            .note(C->After.WorkOnOtherStream,
                  "this work on another stream is queued only once "
                  "the copy returns")
            .repeats(C->Loops)
            .lowIf(C->Way == Direction::HostToDevice && C->hostSide().Origin &&
                       reallocates(*C),
                   "the buffer is made anew for each upload, so pinning it "
                   "would cost more")
            .lowIf(initialises(*C, Scratch), "it fills a new buffer that lasts")
            .lowIf(C->Way == Direction::HostToDevice && C->At.Where &&
                       !C->Bytes.Exactly && copiesPointers(*C->At.Where),
                   "a table of pointers is likely small")
            .blameBuffer("this buffer is pageable, so its async "
                         "copies can block the host, and lose "
                         "bandwidth");
    advise(W.requestFix(Fixes.choose(*C)), *C);
  }
}

} // namespace xfer
