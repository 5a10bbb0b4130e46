// What became of one source file, as bytes.

#include "driver/session/Unit.h"
#include "checks/analysis/ir/Serialization.h"
#include "driver/cache/FindingRecord.h"
#include "driver/io/Digest.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace llvm;

namespace xfer::driver {

constexpr StringLiteral FactsMagic = "xfer-facts\n";
constexpr unsigned FactsVersion = 1;

std::string encode(const Lowered &Result) {
  RecordWriter Out;
  writeValue(Out.text(Result.IR), Result.Errors);
  return Out.take();
}

Expected<Unit> decodeUnit(StringRef Bytes) {
  RecordReader In(Bytes);
  StringRef IR = In.text();
  Unit Result;
  readValue(In, Result.Errors);
  if (!In.complete())
    return createStringError("it is damaged");
  if (IR.empty())
    return createStringError(Result.Errors.empty()
                                 ? "the parser did not start"
                                 : Result.Errors.front().Message);
  if (Error Failure = ir::read(IR).moveInto(Result.IR))
    return Failure;
  Result.File = Result.IR->MainFile;
  return Result;
}

std::string toFactsFile(StringRef Result, StringRef Directory) {
  std::string Body = RecordWriter().text(Directory).text(Result).take();
  return FactsMagic.str() + RecordWriter()
                                .number(FactsVersion)
                                .number(ir::FormatVersion)
                                .text(digest(Body))
                                .text(Body)
                                .take();
}

/// Sources often lie beside the build directory rather than below it.
static std::optional<std::string> moved(StringRef File, StringRef From,
                                        StringRef To) {
  for (; !From.empty() && !To.empty();
       From = sys::path::parent_path(From), To = sys::path::parent_path(To))
    if (std::optional<StringRef> Rest = pathBelow(From, File))
      return absolutePath(To, *Rest);
  return std::nullopt;
}

static void relocate(Unit &Facts, StringRef From, StringRef To,
                     FileSystem &FS) {
  auto Relocate = [&](std::string &File) {
    if (File.empty() || isFile(FS, File))
      return;
    if (auto Here = moved(File, From, To); Here && isFile(FS, *Here))
      File = realPath(FS, *Here);
  };
  std::set<ir::StringId> Files;
  for (const ir::Span &Each : Facts.IR->Spans)
    Files.insert(Each.File);
  for (ir::StringId File : Files)
    Relocate(Facts.IR->Strings[File]);
  Relocate(Facts.IR->MainFile);
  Relocate(Facts.File);
}

Expected<Unit> readFactsFile(FileSystem &FS, StringRef Path,
                             StringRef Directory) {
  auto File = FS.getBufferForFile(Path);
  if (!File)
    return errorCodeToError(File.getError());
  StringRef Bytes = (*File)->getBuffer();
  if (!Bytes.consume_front(FactsMagic))
    return createStringError("it was not written by --emit-facts");
  RecordReader In(Bytes);
  if ((In.number() != FactsVersion || In.number() != ir::FormatVersion) &&
      In.good())
    return createStringError(
        "another version of xfer-tidy wrote it; emit it again");
  StringRef Checksum = In.text(), Body = In.text();
  if (!In.complete() || Checksum != digest(Body))
    return createStringError("it is damaged; emit it again");
  RecordReader Fields(Body);
  StringRef Origin = Fields.text();
  Expected<Unit> Facts = decodeUnit(Fields.text());
  if (Facts && Origin != Directory)
    relocate(*Facts, Origin, Directory, FS);
  return Facts;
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
