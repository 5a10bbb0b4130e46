// Records all that a parse learnt from the file system, and tells whether it
// still holds.

#include "driver/cache/Inputs.h"
#include "driver/io/Digest.h"
#include "driver/io/FilteredFileSystem.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace xfer::driver {

using Query = Inputs::Query;

static std::string kindOf(const ErrorOr<vfs::Status> &Status) {
  return !Status ? "" : Status->isDirectory() ? "d" : "f";
}

/// Findings name real paths, so a link that leads elsewhere is a change.
static std::string contentsOf(StringRef RealPath, StringRef Text) {
  return digest(RealPath.str() + digest(Text));
}

static std::string listingOf(FileSystem &FS, const Twine &Directory) {
  std::vector<std::string> Names;
  std::error_code Failure;
  for (vfs::directory_iterator It = FS.dir_begin(Directory, Failure), End;
       !Failure && It != End; It.increment(Failure))
    Names.emplace_back(It->path());
  sort(Names);
  return digest(join(Names, "\n"));
}

static std::string ask(FileSystem &FS, Query What, StringRef Path) {
  if (What == Query::Kind)
    return kindOf(FS.status(Path));
  if (What == Query::Listing)
    return listingOf(FS, Path);
  // Only regular files are opened, since opening a pipe may block.
  if (!isFile(FS, Path))
    return "unknown";
  auto File = FS.openFileForRead(Path);
  if (!File)
    return "";
  auto Text = (*File)->getBuffer(Path, -1, /*RequiresNullTerminator=*/false);
  ErrorOr<std::string> RealPath = (*File)->getName();
  return Text && RealPath ? contentsOf(*RealPath, (*Text)->getBuffer()) : "";
}

class InputRecorder::Observer : public FilteredFileSystem {
public:
  Observer(FileSystemRef Base, InputRecorder &Log)
      : FilteredFileSystem(std::move(Base),
                           [this](StringRef Path, StringRef RealPath,
                                  std::unique_ptr<MemoryBuffer> &Text) {
                             record(Query::Contents, Path,
                                    contentsOf(RealPath, Text->getBuffer()));
                           }),
        Log(Log) {}

  ErrorOr<vfs::Status> status(const Twine &Path) override {
    ErrorOr<vfs::Status> Status = FilteredFileSystem::status(Path);
    record(Query::Kind, Path, kindOf(Status));
    return Status;
  }

  bool exists(const Twine &Path) override {
    return static_cast<bool>(status(Path));
  }

  ErrorOr<std::unique_ptr<vfs::File>>
  openFileForRead(const Twine &Path) override {
    auto File = FilteredFileSystem::openFileForRead(Path);
    if (File)
      record(Query::Kind, Path, kindOf((*File)->status()));
    else if (status(Path))
      record(Query::Contents, Path, "");
    return File;
  }

  vfs::directory_iterator dir_begin(const Twine &Directory,
                                    std::error_code &Failure) override {
    record(Query::Listing, Directory, listingOf(getUnderlyingFS(), Directory));
    return FilteredFileSystem::dir_begin(Directory, Failure);
  }

private:
  /// The first answer stays: if a later one differs, the record is out of date.
  void record(Query What, const Twine &Path, StringRef Answer) {
    Log.Answers.try_emplace({What, Path.str()}, Answer);
  }

  InputRecorder &Log;
};

FileSystemRef InputRecorder::observe(FileSystemRef Base) {
  return makeIntrusiveRefCnt<Observer>(std::move(Base), *this);
}

Inputs InputRecorder::inputs() const {
  Inputs Result;
  for (const auto &[Asked, Answer] : Answers) {
    const auto &[What, Path] = Asked;
    // The entry for a file's contents implies that it is a file.
    if (What != Query::Kind || Answer != "f" ||
        !Answers.contains({Query::Contents, Path}))
      Result.Entries.push_back({What, Path, Answer});
  }
  return Result;
}

std::vector<StringRef> Inputs::files() const {
  std::vector<StringRef> Files;
  for (const Entry &Each : Entries)
    if (Each.What == Query::Contents)
      Files.push_back(Each.Path);
  return Files;
}

bool InputChecker::unchanged(const Inputs &Recorded) {
  return all_of(Recorded.Entries, [&](const Inputs::Entry &Each) {
    const auto &[What, Path, Answer] = Each;
    if (What > Query::Listing)
      return false;
    auto [Now, IsNew] = Answers[static_cast<uint8_t>(What)].try_emplace(Path);
    if (IsNew)
      Now->second = ask(FS, What, Path);
    return Now->second == Answer;
  });
}

} // namespace xfer::driver
