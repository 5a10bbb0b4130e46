// Records all that a parse learnt from the file system, and tells whether it
// still holds.

#include "driver/cache/Inputs.h"
#include "driver/io/Digest.h"
#include "driver/io/FilteredFileSystem.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace xfer::driver {

using Question = Inputs::Question;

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

static std::string ask(FileSystem &FS, Question What, StringRef Path) {
  if (What == Question::Kind)
    return kindOf(FS.status(Path));
  if (What == Question::Listing)
    return listingOf(FS, Path);
  // To open a pipe might block.
  if (!isFile(FS, Path))
    return "unknown";
  auto File = FS.openFileForRead(Path);
  if (!File)
    return "";
  auto Text = (*File)->getBuffer(Path, -1, /*RequiresNullTerminator=*/false);
  ErrorOr<std::string> RealPath = (*File)->getName();
  return Text && RealPath ? contentsOf(*RealPath, (*Text)->getBuffer()) : "";
}

class Inputs::Observer : public FilteredFileSystem {
public:
  Observer(FileSystemRef Base, Inputs &Log)
      : FilteredFileSystem(std::move(Base),
                           [this](StringRef Path, StringRef RealPath,
                                  std::unique_ptr<MemoryBuffer> &Text) {
                             record(Question::Contents, Path,
                                    contentsOf(RealPath, Text->getBuffer()));
                           }),
        Log(Log) {}

  ErrorOr<vfs::Status> status(const Twine &Path) override {
    ErrorOr<vfs::Status> Status = FilteredFileSystem::status(Path);
    record(Question::Kind, Path, kindOf(Status));
    return Status;
  }

  bool exists(const Twine &Path) override {
    return static_cast<bool>(status(Path));
  }

  ErrorOr<std::unique_ptr<vfs::File>>
  openFileForRead(const Twine &Path) override {
    auto File = FilteredFileSystem::openFileForRead(Path);
    if (File)
      record(Question::Kind, Path, kindOf((*File)->status()));
    else if (status(Path))
      record(Question::Contents, Path, "");
    return File;
  }

  vfs::directory_iterator dir_begin(const Twine &Directory,
                                    std::error_code &Failure) override {
    record(Question::Listing, Directory,
           listingOf(getUnderlyingFS(), Directory));
    return FilteredFileSystem::dir_begin(Directory, Failure);
  }

private:
  /// The first answer stays: if a later one differs, the record is out of date.
  void record(Question What, const Twine &Path, StringRef Answer) {
    Log.Answers.try_emplace({What, Path.str()}, Answer);
  }

  Inputs &Log;
};

FileSystemRef Inputs::observe(FileSystemRef Base) {
  return makeIntrusiveRefCnt<Observer>(std::move(Base), *this);
}

std::vector<StringRef> Inputs::files() const {
  std::vector<StringRef> Files;
  for (const auto &[Asked, Answer] : Answers)
    if (Asked.first == Question::Contents)
      Files.push_back(Asked.second);
  return Files;
}

void Inputs::write(RecordWriter &Out) const {
  // That a file could be read says enough of its kind.
  auto Needed = make_filter_range(Answers, [&](const auto &Each) {
    return Each.first.first != Question::Kind || Each.second != "f" ||
           !Answers.contains({Question::Contents, Each.first.second});
  });
  Out.number(range_size(Needed));
  for (const auto &[Asked, Answer] : Needed)
    Out.number(static_cast<uint8_t>(Asked.first))
        .text(Asked.second)
        .text(Answer);
}

Inputs Inputs::read(RecordReader &In) {
  Inputs Result;
  for (size_t Left = In.count(); Left != 0 && In.good(); --Left) {
    auto What = static_cast<Question>(
        std::min<uint64_t>(In.number(), uint8_t(Question::Listing)));
    StringRef Path = In.text();
    Result.Answers.emplace_hint(Result.Answers.end(), std::pair(What, Path),
                                In.text());
  }
  return Result;
}

bool InputChecker::unchanged(const Inputs &Recorded) {
  return all_of(Recorded.Answers, [&](const auto &Each) {
    const auto &[What, Path] = Each.first;
    auto [Now, IsNew] = Answers[static_cast<uint8_t>(What)].try_emplace(Path);
    if (IsNew)
      Now->second = ask(FS, What, Path);
    return Now->second == Each.second;
  });
}

} // namespace xfer::driver
