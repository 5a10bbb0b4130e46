// A site prints as `file:line`, followed by `<line` for each call that led
// there.

#include "checks/analysis/starts/FactsPrinter.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace xfer::analysis {
namespace {

/// One record's line: a heading, and then what is known, apart by commas.
class Line {
public:
  Line(raw_ostream &Out, StringRef Kind, const Site *Where) : Out(Out) {
    Out << "  " << Kind << ' ' << text(Where);
  }
  Line(raw_ostream &Out, StringRef Kind, const Call &Made)
      : Line(Out, Kind, Made.Where) {
    Out << ' ' << Made.Name;
    if (Made.Guard)
      add(Made.Guard->Is == OpaqueGuard::Kind::StoredFlag
              ? "under a stored flag"
              : "under a computed test");
  }
  ~Line() { Out << '\n'; }

  Line &add(const Twine &Text) {
    Out << Separator << Text;
    Separator = ", ";
    return *this;
  }
  Line &flag(StringRef Text, bool Holds) { return Holds ? add(Text) : *this; }
  Line &site(StringRef Label, const Site *Where) {
    return Where ? add(Label + " " + text(Where)) : *this;
  }
  Line &amount(const Amount &Count, StringRef Unit) {
    if (!Count.AtMost)
      return *this;
    return add((Count.Exactly ? "" : "at most ") + Twine(*Count.AtMost) + " " +
               Unit);
  }
  Line &buffer(StringRef Label, const Buffer &Memory) {
    constexpr StringLiteral Residences[] = {"unknown", "pageable", "pinned",
                                            "managed", "device"};
    add(Label + " " + Residences[static_cast<size_t>(Memory.Lives)]);
    if (Memory.Device)
      Out << ' ' << *Memory.Device;
    if (Memory.Origin)
      Out << " (" << Memory.Name << ' ' << text(Memory.Origin) << ')';
    return *this;
  }
  Line &loops(ArrayRef<Recurrence> Loops) {
    for (const Recurrence &R : Loops)
      site(R.Periodic ? "periodic in"
           : R.Moves  ? "moves in"
                      : "recurs in",
           R.In->Where);
    return *this;
  }
  Line &devices(Relation How) {
    return flag("one device", How == Relation::Same)
        .flag("two devices", How == Relation::Different);
  }

private:
  static std::string text(const Site *Where) {
    if (!Where)
      return "nowhere";
    Place At = Where->place();
    std::string Text =
        (sys::path::filename(At.File) + ":" + Twine(At.Line)).str();
    while ((Where = Where->Caller))
      Text += "<" + utostr(Where->place().Line);
    return Text;
  }

  raw_ostream &Out;
  StringRef Separator = ": ";
};

} // namespace

static void print(const Copy &C, raw_ostream &Out) {
  constexpr StringLiteral Ways[] = {"on the host", "upload", "download",
                                    "between device buffers"};
  Line(Out, "copy", C.At)
      .add(C.Way ? Ways[static_cast<size_t>(*C.Way)] : "any direction")
      .buffer("to", C.To)
      .buffer("from", C.From)
      .amount(C.Bytes, "bytes")
      .flag("async", C.Async)
      .flag("captured", C.Captured)
      .flag("legacy stream", C.Legacy)
      .devices(C.Devices)
      .loops(C.Loops)
      .site("awaited at", C.After.Wait)
      .site("read at", C.After.HostRead)
      .site("written at", C.After.HostWrite)
      .site("overlaps", C.After.WorkOnOtherStream)
      .flag("overlaps the host", C.After.HostWork)
      .flag("never awaited", C.After.NeverAwaited)
      .flag("examined", C.Examined)
      .flag("redundant", C.Needless.has_value())
      .site("adjoins the scalars from", C.Run.First);
}

static void print(const Records &Start, raw_ostream &Out) {
  for (const Loop &L : Start.Loops)
    Line(Out, "loop", L.Where)
        .amount(L.Iterations, "iterations")
        .flag("geometric", L.Geometric)
        .flag("launches", L.Launches)
        .flag(L.OverDevices ? "over devices" : "changes device",
              L.ChangesDevice)
        .site("fans out at", L.FanOut);
  for (const Copy &C : Start.Copies)
    print(C, Out);
  for (const StagedCopy &S : Start.StagedCopies)
    Line(Out, "staged", S.Up->At)
        .site("downloaded at", S.Down->At.Where)
        .devices(S.Devices)
        .flag("peer access denied", S.PeerAccessDenied)
        .flag("examined", S.Examined);
  for (const Registration &R : Start.Registrations)
    Line(Out, "register", R.At)
        .buffer("of", R.Memory)
        .amount(R.Bytes, "bytes")
        .flag("untouched", R.Untouched)
        .site("filled in parallel at", R.ParallelFill)
        .loops(R.Loops);
  for (const Churn &C : Start.Churns)
    Line(Out, "churn", C.At)
        .amount(C.Bytes, "bytes")
        .flag("size varies", C.SizeVaries)
        .loops(C.Repeats)
        .site(C.Lingers ? "released in the next iteration at" : "released at",
              C.Release.Where);
  for (const Release &R : Start.Releases)
    Line(Out, "release", R.At)
        .buffer("of", R.Memory)
        .site("still registered at", R.Registered);
  for (const Race &R : Start.Races)
    Line(Out, "race", R.Where).site("with", R.With.At.Where);
  for (const StreamRace &R : Start.StreamRaces)
    Line(Out, "stream-race", R.Second.At)
        .site("with", R.First.At.Where)
        .buffer("on", R.Memory)
        .site("despite", R.FailedWait);
  for (const ForbiddenCall &F : Start.ForbiddenCalls)
    Line(Out, "forbidden", F.At).site("since", F.Since.Where);
  for (const DroppedStream &D : Start.DroppedStreams)
    Line(Out, "dropped-stream", D.At).site("given at", D.Parameter);
  for (const WrongSize &W : Start.WrongSizes)
    Line(Out, "wrong-size", W.At)
        .buffer("for", W.Memory)
        .amount(W.Actual, "bytes")
        .amount(W.Limit, "bytes of room");
  for (const WrongSpace &W : Start.WrongSpaces)
    Line(Out, "wrong-space", W.At).buffer("of", W.Memory);
  for (const DeviceWait &W : Start.DeviceWaits)
    Line(Out, "device-wait", W.At)
        .loops(W.Loops)
        .flag("needless", W.Needless.has_value());
  for (const Pinning &P : Start.Pinnings)
    Line(Out, "pinning", P.At)
        .amount(P.Bytes, "bytes")
        .site("only for", P.OnlyCopy ? P.OnlyCopy->At.Where : nullptr)
        .flag("shared", P.Shared);
}

void print(const Facts &Program, raw_ostream &Out) {
  for (const Records &Start : Program.Starts) {
    Out << "start " << Start.Function << '\n';
    print(Start, Out);
  }
}

} // namespace xfer::analysis
