// What a source includes, as the preprocessor sees it during a parse.

#include "driver/parse/Includes.h"
#include "driver/parse/Parser.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace xfer::driver {

void LibraryIncludesBuilder::addHeader(std::string Name) {
  if (llvm::any_of(Result.Headers,
                   [&](const auto &Known) { return Known.Name == Name; }))
    return;
  llvm::append_range(Result.Macros, std::exchange(Pending, {}));
  Result.Headers.push_back({std::move(Name), Result.Macros.size()});
}

namespace {

class IncludeRecorder : public PPCallbacks {
public:
  IncludeRecorder(const SourceManager &Sources, Includes &Result)
      : Sources(Sources), Result(Result), Libraries(Result.Libraries) {}

  void InclusionDirective(SourceLocation Hash, const Token &, StringRef Name,
                          bool, CharSourceRange, OptionalFileEntryRef File,
                          StringRef, StringRef, const Module *, bool,
                          SrcMgr::CharacteristicKind Kind) override {
    if (!File || SrcMgr::isSystem(Kind)) {
      if (isInProject(Hash) || Sources.isInPredefinedFile(Hash))
        Libraries.addHeader(Name.str());
    } else if (!File->getName().starts_with(EmbeddedDirectory) &&
               Seen.insert(*File).second) {
      Result.Project.push_back(realPath(
          Sources.getFileManager().getVirtualFileSystem(), File->getName()));
    }
  }

  void MacroDefined(const Token &Name, const MacroDirective *) override {
    addMacro(Name);
  }
  void MacroUndefined(const Token &Name, const MacroDefinition &,
                      const MacroDirective *) override {
    addMacro(Name);
  }

private:
  /// It goes by how the file was found, whatever a pragma in it says.
  bool isInProject(SourceLocation Where) const {
    FileID File = Sources.getFileID(Where);
    OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(File);
    return Entry && !Entry->getName().starts_with(EmbeddedDirectory) &&
           !SrcMgr::isSystem(
               Sources.getSLocEntry(File).getFile().getFileCharacteristic());
  }

  void addMacro(const Token &Name) {
    if (isInProject(Name.getLocation()))
      Libraries.addMacro(Name.getIdentifierInfo()->getName().str());
  }

  const SourceManager &Sources;
  Includes &Result;
  LibraryIncludesBuilder Libraries;
  llvm::DenseSet<FileEntryRef> Seen;
};

} // namespace

void recordIncludes(Preprocessor &Parse, Includes &Result) {
  Parse.addPPCallbacks(
      std::make_unique<IncludeRecorder>(Parse.getSourceManager(), Result));
}

} // namespace xfer::driver
