// Reads a machine's profile, and quotes from it. No figure is interpolated.

#include "driver/report/Profile.h"
#include "checks/Wording.h"
#include "driver/io/Files.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace llvm;

namespace xfer::driver {

using Point = Profile::Point;
using Curve = Profile::Curve;

static constexpr int64_t ProfileVersion = 1;

static bool fromJSON(const json::Value &In, Point &Out, json::Path Where) {
  json::ObjectMapper Keys(In, Where);
  return Keys && Keys.map("bytes", Out.Bytes) &&
         Keys.map("pieces", Out.Pieces) && Keys.map("verdict", Out.Verdict) &&
         Keys.map("stalls", Out.Stalls) &&
         Keys.map("flagged_seconds", Out.FlaggedSeconds) &&
         Keys.map("remedy", Out.Remedy) &&
         Keys.map("remedy_seconds", Out.RemedySeconds);
}

/// A missing key gives null, so that the error names what should be there.
static const json::Value &member(const json::Value &In, StringRef Key) {
  static const json::Value Null = nullptr;
  const json::Object *Keys = In.getAsObject();
  const json::Value *Found = Keys ? Keys->get(Key) : nullptr;
  return Found ? *Found : Null;
}

static bool fromJSON(const json::Value &In, Curve &Out, json::Path Where) {
  json::ObjectMapper Keys(In, Where);
  if (!Keys || !Keys.map("points", Out.Points))
    return false;
  erase_if(Out.Points,
           [](const Point &P) { return !P.Remedy || !P.RemedySeconds; });
  json::ObjectMapper Settings(member(In, "pattern"), Where.field("pattern"));
  return Settings && Settings.map("check", Out.Check) &&
         Settings.map("direction", Out.Direction) &&
         Settings.map("memory", Out.Memory) &&
         Settings.map("devices", Out.Devices) &&
         Settings.map("variant", Out.Variant);
}

static Expected<Profile> parseProfile(StringRef Text) {
  Expected<json::Value> Document = json::parse(Text);
  if (!Document)
    return createStringError("it is not JSON: " +
                             toString(Document.takeError()));
  std::optional<int64_t> Version = member(*Document, "version").getAsInteger();
  if (!Version || member(*Document, "kind").getAsString() != "profile")
    return createStringError(
        "it is no profile; make one with 'runtime-verify profile -o FILE'");
  if (*Version > ProfileVersion)
    return createStringError(
        "its version " + Twine(*Version) +
        " is newer than this xfer-tidy, which reads version " +
        Twine(ProfileVersion));

  Profile Result;
  json::Path::Root Errors("profile");
  json::Path Top(Errors), Machine = Top.field("machine");
  if (!fromJSON(member(member(*Document, "machine"), "gpus"), Result.Gpus,
                Machine.field("gpus")) ||
      !fromJSON(member(*Document, "curves"), Result.Curves,
                Top.field("curves")))
    return Errors.getError();
  if (Result.Gpus.empty())
    return createStringError("it names no GPU");
  return Result;
}

Expected<Profile> Profile::load(StringRef Path) {
  Expected<std::string> Text = readText(*vfs::getRealFileSystem(), Path);
  Expected<Profile> Result = Text ? parseProfile(*Text) : Text.takeError();
  if (!Result)
    return createStringError("cannot use '" + Path +
                             "': " + toString(Result.takeError()));
  return Result;
}

static bool fits(const Curve &Measured, const Finding &What) {
  const Pattern &Given = What.Parameters;
  auto Agrees = [](const std::optional<std::string> &Setting,
                   StringRef Wanted) {
    return !Setting || Wanted.empty() || *Setting == Wanted;
  };
  StringRef Way = Given.Way == Direction::HostToDevice     ? "to-device"
                  : Given.Way == Direction::DeviceToHost   ? "to-host"
                  : Given.Way == Direction::DeviceToDevice ? "device-to-device"
                                                           : "";
  // To a copy, registered memory is pinned memory.
  bool AsPinned = Given.Memory == "registered" &&
                  !StringRef(Given.Call).contains("Register");
  bool OnOneGpu =
      Given.SourceDevice && Given.SourceDevice == Given.DestinationDevice;
  return Measured.Check == What.Check && !Measured.Points.empty() &&
         Measured.Variant.value_or("") == Given.Variant &&
         Agrees(Measured.Direction, Way) &&
         Agrees(Measured.Memory, AsPinned ? "pinned" : Given.Memory) &&
         (!Measured.Devices || all_equal(*Measured.Devices) == OnOneGpu);
}

static bool isConfirmed(const Point &P) { return P.Verdict == "confirmed"; }

/// The point at \p Bytes, or the two around it, or the one at the curve's end.
static ArrayRef<Point> pointsAround(ArrayRef<Point> Points, uint64_t Bytes) {
  size_t Above =
      count_if(Points, [&](const Point &P) { return P.Bytes < Bytes; });
  if (Above == Points.size())
    return Points.take_back();
  if (Above == 0 || Points[Above].Bytes == Bytes)
    return Points.slice(Above, 1);
  return Points.slice(Above - 1, 2);
}

static std::string describeTime(double Seconds) {
  auto [Value, Unit] = Seconds >= 1      ? std::pair(Seconds, "s")
                       : Seconds >= 1e-3 ? std::pair(Seconds * 1e3, "ms")
                                         : std::pair(Seconds * 1e6, "µs");
  return formatv(Value < 10 ? "{0:f1} {1}" : "{0:f0} {1}", Value, Unit);
}

static std::string describe(const Point &P) {
  std::string Size = describeBytes(P.Bytes);
  if (P.Pieces > 1)
    Size = formatv("{0} pieces of {1}", P.Pieces, Size);
  return formatv(
      "for {0}: {1} as written, {2} with the remedy ({3}){4}", Size,
      describeTime(P.FlaggedSeconds), describeTime(*P.RemedySeconds), *P.Remedy,
      P.Stalls ? "; as written, it also waits for earlier kernels" : "");
}

void Profile::apply(Finding &What) const {
  auto Measured =
      find_if(Curves, [&](const Curve &C) { return fits(C, What); });
  if (Measured == Curves.end())
    return;

  std::optional<uint64_t> Bytes = What.Parameters.Bytes;
  ArrayRef<Point> Candidates = Measured->Points;
  if (Bytes)
    Candidates = pointsAround(Candidates, *Bytes);
  const Point *Costly = find_if(Candidates, isConfirmed);
  bool IsFree = Costly == Candidates.end();
  const Point *Quoted = IsFree ? &Candidates.back() : Costly;
  // Measured sizes rise fourfold, so twice the lower one is the geometric mean.
  if (Bytes && (IsFree || all_of(Candidates, isConfirmed)))
    Quoted = *Bytes / 2 >= Candidates.front().Bytes ? &Candidates.back()
                                                    : &Candidates.front();

  std::string Text = "measured on " + Gpus.front() + " " + describe(*Quoted);
  double Gain = Quoted->FlaggedSeconds - *Quoted->RemedySeconds;
  // The smallest size with a gain says little of one that is not known.
  if (Bytes || IsFree)
    What.SecondsEach =
        IsFree ? 0 : Gain / double(std::max<uint64_t>(Quoted->Pieces, 1));
  else
    What.SecondsEach = std::max(What.SecondsEach, Gain);
  if (IsFree) {
    What.Weight = Impact::Low;
    What.Reason = "the profile shows no gain";
    Text += Bytes ? "; there is nothing to gain on that machine"
                  : "; there is nothing to gain at any size on that machine";
  } else if (!Bytes) {
    Text +=
        "; the size here is not known, and that is the smallest with a gain";
  }
  What.Notes.push_back({What.Where, std::move(Text)});
}

} // namespace xfer::driver
