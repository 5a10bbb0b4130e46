// Reads the result of a parse, and reads and writes facts files.

#include "driver/session/Unit.h"
#include "checks/analysis/ir/Encoding.h"
#include "checks/analysis/ir/Serialization.h"
#include "driver/io/Digest.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace llvm;

namespace xfer::driver {

constexpr StringLiteral FactsMagic = "xfer-facts\n";

namespace {

/// What follows the magic word.
struct FactsFile {
  std::string Checksum;
  /// An encoded FactsBody.
  StringRef Body;
};

struct FactsBody {
  /// The working directory of the parse.
  std::string Directory;
  Lowered Result;
};

} // namespace

static uint64_t factsVersion() {
  return xxh3_64bits(encodeKey(versionOf<FactsFile>(), versionOf<FactsBody>(),
                               ir::formatVersion()));
}

Expected<Unit> readUnit(const Lowered &Parsed) {
  if (!Parsed.Fault.empty())
    return createStringError(Parsed.Fault);
  if (!Parsed.IR)
    return createStringError(Parsed.Errors.empty()
                                 ? "the parser did not start"
                                 : Parsed.Errors.front().Message);
  return Unit{.File = Parsed.IR->MainFile,
              .IR = Parsed.IR,
              .Errors = Parsed.Errors,
              .Headers = Parsed.Included.Project,
              .Wrappers = Parsed.Wrappers};
}

std::vector<const EncodedModule *> modulesOf(ArrayRef<Unit> Units) {
  std::vector<const EncodedModule *> Modules;
  for (const Unit &Each : Units)
    if (Each.IR)
      Modules.push_back(&*Each.IR);
  return Modules;
}

std::string toFactsFile(Lowered Result, StringRef Directory) {
  std::string Body = encode(FactsBody{Directory.str(), std::move(Result)});
  return FactsMagic.str() +
         encode(FactsFile{digest(Body), Body}, factsVersion());
}

/// Where \p File is after \p From has moved to \p To. Their parents are tried
/// too, since sources often lie beside the build directory.
static std::optional<std::string> moved(StringRef File, StringRef From,
                                        StringRef To) {
  for (; !From.empty() && !To.empty();
       From = sys::path::parent_path(From), To = sys::path::parent_path(To))
    if (std::optional<StringRef> Rest = pathBelow(From, File))
      return absolutePath(To, *Rest);
  return std::nullopt;
}

static void relocate(Lowered &Facts, ir::Module &Code, StringRef From,
                     StringRef To, FileSystem &FS) {
  auto Relocate = [&](std::string &File) {
    if (File.empty() || isFile(FS, File))
      return;
    if (auto Here = moved(File, From, To); Here && isFile(FS, *Here))
      File = realPath(FS, *Here);
  };
  std::set<ir::StringId> Files;
  for (const ir::Span &Each : Code.Spans)
    Files.insert(Each.File);
  for (ir::StringId File : Files)
    Relocate(Code.Strings[File]);
  for_each(Facts.Included.Project, Relocate);
  Relocate(Code.MainFile);
}

Expected<Unit> readFactsFile(FileSystem &FS, StringRef Path,
                             StringRef Directory) {
  auto File = FS.getBufferForFile(Path);
  if (!File)
    return errorCodeToError(File.getError());
  StringRef Bytes = (*File)->getBuffer();
  if (!Bytes.consume_front(FactsMagic))
    return createStringError("it was not written by --emit-facts");
  if (hasOtherVersion(Bytes, factsVersion()))
    return createStringError(
        "another version of xfer-tidy wrote it; emit it again");
  std::optional<FactsBody> Body;
  if (auto Stored = decode<FactsFile>(Bytes, factsVersion());
      Stored && Stored->Checksum == digest(Stored->Body))
    Body = decode<FactsBody>(Stored->Body);
  if (!Body)
    return createStringError("it is damaged; emit it again");
  // Anything may have written it, so its IR is verified at once.
  if (Lowered &Facts = Body->Result; Facts.IR) {
    Expected<ir::Module> Code = ir::read(Facts.IR->Bytes);
    if (!Code)
      return Code.takeError();
    if (Body->Directory != Directory)
      relocate(Facts, *Code, Body->Directory, Directory, FS);
    Facts.IR = cantFail(EncodedModule::of(*Code));
  }
  return readUnit(Body->Result);
}

static std::string escapeForMake(StringRef Path) {
  std::string Result;
  for (char C : Path) {
    if (C == ' ' || C == '\t' || C == '#')
      Result += '\\';
    else if (C == '$')
      Result += '$';
    Result += C;
  }
  return Result;
}

std::string toDepfile(StringRef Target, ArrayRef<std::string> Prerequisites) {
  std::string Rule = escapeForMake(Target) + ":";
  for (const std::string &File : Prerequisites)
    Rule += " \\\n  " + escapeForMake(File);
  return Rule + "\n";
}

} // namespace xfer::driver
