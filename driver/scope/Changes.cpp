// Asks git which lines have changed.

#include "driver/scope/Changes.h"
#include "driver/io/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace xfer::driver {

/// Git's standard output, or an error with its message.
static Expected<std::string> git(StringRef Directory,
                                 ArrayRef<StringRef> Arguments) {
  ErrorOr<std::string> Program = sys::findProgramByName("git");
  if (!Program)
    return createStringError("git is not on the PATH");
  std::array<SmallString<128>, 2> Paths;
  std::array<FileRemover, 2> Removers;
  for (auto [Path, Remover] : zip_equal(Paths, Removers)) {
    if (auto Failure = sys::fs::createTemporaryFile("xfer-tidy", "", Path))
      return createStringError("cannot make a temporary file: " +
                               Failure.message());
    Remover.setFile(Path);
  }
  SmallVector<StringRef> Words = {"git", "-C", Directory};
  append_range(Words, Arguments);
  int Status = sys::ExecuteAndWait(*Program, Words, /*Env=*/std::nullopt,
                                   {"", Paths[0].str(), Paths[1].str()});
  auto Output = MemoryBuffer::getFile(Paths[Status != 0]);
  if (!Output)
    return errorCodeToError(Output.getError());
  StringRef Text = (*Output)->getBuffer();
  if (Status == 0)
    return Text.str();
  return createStringError("git " + Arguments.front() + " failed" +
                           (Text.empty() ? "" : ": ") + Text.split('\n').first);
}

/// Removes git's quoting from a path in the header of a diff.
static std::string unquoted(StringRef Name) {
  Name.consume_back("\t");
  if (!Name.consume_front("\"") || !Name.consume_back("\""))
    return Name.str();
  constexpr StringLiteral Letters = "abfnrtv", Controls = "\a\b\f\n\r\t\v";
  std::string Result;
  while (!Name.empty()) {
    bool IsEscaped = Name.size() > 1 && Name.consume_front("\\");
    uint8_t Byte = Name.front();
    size_t Length = 1;
    if (IsEscaped && !Name.take_front(3).getAsInteger(8, Byte))
      Length = 3;
    else if (IsEscaped && Letters.contains(Byte))
      Byte = Controls[Letters.find(Byte)];
    Result += Byte;
    Name = Name.substr(Length);
  }
  return Result;
}

void Changes::addDiff(StringRef Diff, StringRef Root) {
  std::string File;
  // The next line of the new file, or 0 in a header. Only that tells the name
  // of a file from an added line that starts with "++".
  unsigned Next = 0;
  for (StringRef Line : split(Diff, '\n')) {
    if (Line.starts_with("diff "))
      Next = 0;
    else if (Line.starts_with("@@ "))
      Line.split(" +").second.consumeInteger(10, Next);
    else if (Next == 0 && Line.consume_front("+++ "))
      File = absolutePath(Root, StringRef(unquoted(Line)).substr(strlen("b/")));
    else if (Next != 0 && Line.starts_with("+"))
      Lines[File].insert(Next++);
    else if (Next != 0 && (Line.empty() || Line.starts_with(" ")))
      ++Next;
  }
}

Expected<Changes> Changes::since(StringRef Revision, StringRef Directory) {
  std::string Root, Base, Diff, Others;
  if (Error Failure =
          git(Directory, {"rev-parse", "--show-toplevel"}).moveInto(Root))
    return Failure;
  Root.pop_back();
  if (Error Failure =
          git(Root, {"merge-base", "--end-of-options", Revision, "HEAD"})
              .moveInto(Base))
    return createStringError("found no commit that HEAD shares with '" +
                             Revision + "' (" + toString(std::move(Failure)) +
                             "); a shallow clone must fetch it first");
  // These options override the user's git config for the format of a diff.
  if (Error Failure =
          git(Root, {"diff", "--unified=0", "--text", "--no-color",
                     "--no-ext-diff", "--no-textconv", "--find-renames",
                     "--submodule=diff", "--src-prefix=a/", "--dst-prefix=b/",
                     StringRef(Base).rtrim(), "--"})
              .moveInto(Diff))
    return Failure;
  if (Error Failure =
          git(Root, {"ls-files", "-z", "--others", "--exclude-standard"})
              .moveInto(Others))
    return Failure;

  Changes Result;
  Result.addDiff(Diff, Root);
  for (StringRef File : split(Others, '\0'))
    Result.Untracked.insert(absolutePath(Root, File));
  return Result;
}

bool Changes::touch(const Place &Where) const {
  auto File = Lines.find(Where.File);
  if (File == Lines.end())
    return Untracked.contains(Where.File);
  auto First = File->second.lower_bound(Where.Line);
  return First != File->second.end() && *First <= Where.EndLine;
}

} // namespace xfer::driver
