// Finds the wrappers in a config that have no effect, or not the one meant.

#include "driver/session/WrapperReview.h"
#include "driver/config/ConfigFormat.h"
#include "driver/guess/SourceTree.h"
#include "driver/report/SourceTexts.h"
#include "clang/Basic/CharInfo.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace xfer::driver {

/// A lint of one file must stay quick, so in a larger tree any name is taken to
/// be in use.
constexpr size_t MaxSearchedFiles = 4000;

namespace {

/// The files of the project whose functions the run has not seen.
class OtherFiles {
public:
  OtherFiles(const Config &Rules, ArrayRef<const Unit *> Units, FileSystem &FS,
             StringRef Root);

  bool maySpell(StringRef Word);

private:
  SourceTexts Texts;
  std::vector<std::string> Files;
  bool TooMany = false;
};

} // namespace

OtherFiles::OtherFiles(const Config &Rules, ArrayRef<const Unit *> Units,
                       FileSystem &FS, StringRef Root)
    : Texts(FS) {
  // An error, such as a missing header, may hide a declaration.
  StringSet<> Seen;
  for (const Unit *Each : Units) {
    if (Each->IR && Each->Errors.empty()) {
      Seen.insert(Each->File);
      Seen.insert_range(Each->Headers);
    } else {
      Files.push_back(Each->File);
      append_range(Files, Each->Headers);
    }
  }
  if (!Root.empty())
    TooMany = !walkProject(FS, Root, [&](StringRef File) {
      if ((languageOf(File) || isHeader(File)) && !Rules.excludes(File) &&
          !Seen.contains(realPath(FS, File)))
        Files.emplace_back(File);
      return Files.size() <= MaxSearchedFiles;
    });
}

static bool spells(StringRef Text, StringRef Word) {
  auto IsLetter = [&](size_t At) {
    return At < Text.size() && clang::isAsciiIdentifierContinue(Text[At]);
  };
  for (size_t At = Text.find(Word); At != StringRef::npos;
       At = Text.find(Word, At + 1))
    if (!IsLetter(At - 1) && !IsLetter(At + Word.size()))
      return true;
  return false;
}

bool OtherFiles::maySpell(StringRef Word) {
  return TooMany || any_of(Files, [&](StringRef File) {
           return spells(Texts.text(File), Word);
         });
}

/// What all of \p Units say of \p Name. None if some were lowered without it,
/// as facts may have been.
static std::optional<WrapperMatch> matchIn(ArrayRef<const Unit *> Units,
                                           StringRef Name) {
  WrapperMatch All;
  for (const Unit *Each : Units) {
    if (!Each->IR)
      continue;
    auto Own = std::ranges::find(Each->Wrappers, Name, &WrapperMatch::Name);
    if (Own == Each->Wrappers.end())
      return std::nullopt;
    All.Arguments = std::max(All.Arguments, Own->Arguments);
    if (isNearer(Name, Own->NearName, All.NearName))
      All.NearName = Own->NearName;
  }
  return All;
}

static std::string describeArguments(unsigned Count) {
  if (Count == 0)
    return "it takes none";
  return "its last is " + utostr(Count - 1) +
         ", counted from 0 and without 'this'";
}

std::vector<Note> reviewWrappers(const Config &Rules,
                                 ArrayRef<const Unit *> Units, FileSystem &FS,
                                 StringRef Root) {
  std::vector<Note> Remarks;
  std::optional<OtherFiles> Others;
  for (auto [Row, Where] : zip_equal(Rules.Wrappers, Rules.WrapperPlaces)) {
    std::optional<WrapperMatch> Found = matchIn(Units, Row.Name);
    if (!Found)
      continue;
    if (Found->Arguments) {
      for (const auto &[Key, Member] : ArgumentKeys)
        if (Row.Effect != lower::Wrapper::Kind::Own &&
            Row.*Member >= Found->Arguments)
          Remarks.push_back({Where, "'" + Row.Name + "' has no argument " +
                                        utostr(*(Row.*Member)) +
                                        " for the wrapper's '" + Key.str() +
                                        "'; " +
                                        describeArguments(*Found->Arguments)});
      continue;
    }
    if (!Others)
      Others.emplace(Rules, Units, FS, Root);
    if (!Others->maySpell(unqualified(Row.Name)))
      Remarks.push_back(
          {Where, "the wrapper '" + Row.Name + "' matches no function" +
                      (Found->NearName.empty()
                           ? ""
                           : "; did you mean '" + Found->NearName + "'?")});
  }
  return Remarks;
}

} // namespace xfer::driver
