// Reads and writes baselines, in the format of docs/adoption.md.

#include "driver/scope/Baseline.h"
#include "driver/io/Writing.h"
#include "driver/report/Text.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace llvm;

namespace xfer::driver {

constexpr StringLiteral VersionKey = "xfer_tidy_baseline";
constexpr int64_t BaselineVersion = 1;

static Expected<StringSet<>> parseBaseline(StringRef Text) {
  Expected<json::Value> Parsed = json::parse(toStrictUtf8(Text));
  if (!Parsed)
    return createStringError("it is not JSON: " + toString(Parsed.takeError()));
  const json::Object *Top = Parsed->getAsObject();
  std::optional<int64_t> Version =
      Top ? Top->getInteger(VersionKey) : std::nullopt;
  if (Version > BaselineVersion)
    return createStringError("it has version " + Twine(*Version) +
                             ", and this xfer-tidy reads only version " +
                             Twine(BaselineVersion) + "; upgrade xfer-tidy");
  if (Version != BaselineVersion || !Top->getArray("findings"))
    return createStringError("it was not written by --write-baseline");

  StringSet<> Fingerprints;
  for (auto [Index, Entry] : enumerate(*Top->getArray("findings"))) {
    const json::Object *Fields = Entry.getAsObject();
    if (!Fields || !Fields->getString("fingerprint"))
      return createStringError("finding " + Twine(Index + 1) +
                               " has no fingerprint");
    Fingerprints.insert(*Fields->getString("fingerprint"));
  }
  return Fingerprints;
}

static Expected<StringSet<>> read(FileSystem &FS, StringRef Path) {
  Expected<std::string> Text = readText(FS, Path);
  if (!Text)
    return Text.takeError();
  return parseBaseline(*Text);
}

Expected<StringSet<>> readBaseline(FileSystem &FS, StringRef Path) {
  Expected<StringSet<>> Result = read(FS, Path);
  if (!Result)
    return createStringError("cannot read the baseline '" + Path +
                             "': " + toString(Result.takeError()));
  return Result;
}

/// One entry to a line, in an order that moved code leaves alone, so that
/// two branches that change the baseline mostly merge.
static void printBaseline(const Report &Run, StringRef Repository,
                          raw_ostream &Out) {
  std::set<std::array<std::string, 4>> Rows;
  for (const Warning &Each : Run.Warnings)
    for (const auto &[At, Fingerprint] : Each.Entries)
      Rows.insert({printable(shortPath(Repository, At.Where.File)),
                   printable(At.Function), Each.What.Check, Fingerprint});
  Out << "{\"" << VersionKey << "\": " << BaselineVersion
      << ", \"findings\": [";
  StringRef Separator = "\n";
  for (const auto &[File, Function, Check, Fingerprint] : Rows)
    Out << std::exchange(Separator, ",\n")
        << json::Value(json::Object{{"file", File},
                                    {"function", Function},
                                    {"check", Check},
                                    {"fingerprint", Fingerprint}});
  Out << "\n]}\n";
}

Error writeBaseline(const Report &Run, FileSystem &FS, StringRef Path) {
  if (FS.exists(Path))
    if (Error Failure = read(FS, Path).takeError())
      return createStringError("will not overwrite '" + Path +
                               "': " + toString(std::move(Failure)));
  if (Error Failure = writeFile(Path, [&](raw_ostream &Out) {
        printBaseline(Run, repositoryOf(Run, FS), Out);
      }))
    return createStringError("cannot write the baseline '" + Path +
                             "': " + toString(std::move(Failure)));
  return Error::success();
}

} // namespace xfer::driver
