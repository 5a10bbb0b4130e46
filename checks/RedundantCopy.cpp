// xfer-redundant-copy: a copy that changes nothing, or that nothing reads.

#include "checks/Checks.h"

using namespace llvm;

namespace xfer {

using namespace analysis;

constexpr uint64_t OneScalar = 16;

/// A loop that launches nothing tests or times its copies, and one more copy
/// in a whole run is no loss.
static bool isWaste(const Copy &C) {
  if (!C.Needless || !C.At.Where)
    return false;
  if (!C.Loops.empty())
    return C.Loops.front().In->Launches;
  return C.Needless->Is != Redundancy::Kind::AlreadyThere &&
         !C.Bytes.isAtMost(OneScalar) &&
         outermost(C.At.Where)->function() != "main";
}

/// The first iteration of a loop has a record of its own, which need not be
/// like the others. So those with the most loops decide, and must all agree.
CopiesBySite redundantCopies(const Facts &Program) {
  struct Verdict {
    const Copy *Deciding;
    bool IsWaste;
  };
  MapVector<const Site *, Verdict> Verdicts;
  for (const Copy *C : Program.all(&Records::Copies)) {
    Verdict Own{C, isWaste(*C)};
    Verdict &Known = Verdicts.try_emplace(C->At.Where, Own).first->second;
    if (C->Loops.size() > Known.Deciding->Loops.size())
      Known = Own;
    else if (C->Loops.size() == Known.Deciding->Loops.size())
      Known.IsWaste &= Own.IsWaste;
  }
  CopiesBySite Found;
  for (const auto &[Where, Each] : Verdicts)
    if (Each.IsWaste)
      Found[Where] = Each.Deciding;
  return Found;
}

namespace {
struct Words {
  StringRef Message, Note, Advice;
};
} // namespace

static Words wordsFor(const Copy &C) {
  bool IsItself = C.Needless->Other == C.At.Where;
  switch (C.Needless->Is) {
  case Redundancy::Kind::AlreadyThere:
    return {"sends what the device already has: neither side has changed since "
            "the last time",
            IsItself ? "" : "the same bytes are uploaded here",
            IsItself ? "upload once, before the loop" : "remove the copy"};
  case Redundancy::Kind::ComesBack:
    return {"sends bytes back to where they came from, and neither side has "
            "changed them",
            "they are downloaded here",
            "leave the data on the device, and upload only its first value"};
  case Redundancy::Kind::Overwritten:
    return {"is overwritten before anything reads it",
            IsItself ? "" : "it is overwritten here",
            C.Loops.empty() ? "remove the copy"
                            : "download only the result that is used"};
  case Redundancy::Kind::DiesUnread:
    return {"is never read", "", "remove the copy"};
  }
  llvm_unreachable("every kind is handled");
}

void checkRedundantCopy(const Facts &Program, const Settings &Config,
                        Findings &Out) {
  CodeShapes &Shapes = Out.workload().shapes();
  CopiesBySite Redundant = redundantCopies(Program);
  for (const Copy *C : Program.all(&Records::Copies))
    Out.approve(C->At);
  for (const Copy *C : Redundant.values()) {
    auto [Message, Note, Advice] = wordsFor(*C);
    bool IsUpload = C->Way == Direction::HostToDevice;
    Warning &W =
        Out.warn(C->At, Twine(IsUpload ? "this upload" : "this download") +
                            ofSize(C->Bytes) + " " + Message)
            .copy(*C)
            .note(Note.empty() ? nullptr : C->Needless->Other, Note)
            .repeats(C->Loops)
            .lowIf(C->Bytes.isAtMost(Config.SmallCopyBytes), "it is small")
            .advise(Advice + (C->Async
                                  ? ""
                                  : "; where the host relies on it to wait "
                                    "for the device, keep a wait"));
    if (C->hostSide().Origin)
      W.origin(C->hostSide(), "the host buffer");
    // One edit sees to the like copies of one function.
    const Site *User = C->At.Where;
    while (User->Caller && (User->InMacro || Shapes.isWrapper(*User->Owner)))
      User = User->Caller;
    W.shareCause(Advice + " in " + User->function() + " of " +
                 User->place().File);
  }
}

} // namespace xfer
