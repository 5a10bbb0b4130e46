// Gives a finding an identifier that stays the same when lines move.

#include "driver/report/Fingerprint.h"
#include "driver/config/Config.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using llvm::sys::path::parent_path;

namespace xfer::driver {

/// The same in every checkout, and from every working directory in it.
static StringRef nameInProject(FileSystem &FS, StringRef File,
                               StringRef Directory) {
  for (StringRef Marker : {StringRef(".git"), StringRef(ConfigFileName)})
    if (auto Found = findAbove(FS, parent_path(File), Marker))
      return shortPath(parent_path(*Found), File);
  return shortPath(Directory, File);
}

/// Without white space, which a formatter may change.
static std::string codeAt(SourceTexts &Texts, const Place &Where) {
  std::string Code;
  ArrayRef<StringRef> Lines = Texts.lines(Where.File);
  for (size_t Line = std::max(Where.Line, 1U);
       Line <= std::min<size_t>(Where.EndLine, Lines.size()); ++Line) {
    StringRef Text = Lines[Line - 1];
    Text =
        Text.slice(Line == Where.Line ? Where.Column - 1 : 0,
                   Line == Where.EndLine ? Where.EndColumn - 1 : Text.size());
    copy_if(Text, std::back_inserter(Code), [](char C) { return !isSpace(C); });
  }
  return Code;
}

Fingerprinter::Fingerprinter(FileSystem &FS, SourceTexts &Texts,
                             StringRef Directory, ArrayRef<Occurrence> All)
    : FS(FS), Texts(Texts), Directory(Directory) {
  for (const Occurrence &Each : All) {
    const Finding &What = Each.Alone;
    ofStatement(What.Check, {What.Where, What.Function});
    for (const Cause &Change : Each.Causes)
      if (Change.Home.Where.isValid())
        ofCause(What.Check, Change.Home);
  }
}

std::string Fingerprinter::identityOf(StringRef Check, const Link &At) {
  auto [Name, IsNew] = Names.try_emplace(At.Where.File);
  if (IsNew)
    Name->second = nameInProject(FS, At.Where.File, Directory);
  // Baselines store the hash, so these bytes must never change, as those of
  // `encode` may.
  std::string Code = codeAt(Texts, At.Where), Identity;
  raw_string_ostream Out(Identity);
  for (StringRef Part : {Check, StringRef(Name->second), StringRef(At.Function),
                         StringRef(Code)}) {
    encodeULEB128(Part.size(), Out);
    Out << Part;
  }
  return Identity;
}

static std::string hashOf(const std::string &Identity, size_t Ordinal) {
  return utohexstr(xxh3_64bits(Identity + utostr(Ordinal)), /*LowerCase=*/true,
                   /*Width=*/16);
}

std::string Fingerprinter::ofStatement(StringRef Check, const Link &At) {
  std::string Identity = identityOf(Check, At);
  std::vector<Place> &Alike = Seen[Identity];
  size_t Ordinal = find(Alike, At.Where) - Alike.begin();
  if (Ordinal == Alike.size())
    Alike.push_back(At.Where);
  return hashOf(Identity, Ordinal);
}

std::string Fingerprinter::ofCause(StringRef Check, const Link &At) {
  return ofStatement((Check + " cause").str(), At);
}

std::optional<std::string> Fingerprinter::ofFormer(StringRef Check,
                                                   const Link &At) {
  std::string Identity = identityOf(Check, At);
  if (Seen.contains(Identity))
    return std::nullopt;
  return hashOf(Identity, 0);
}

} // namespace xfer::driver
