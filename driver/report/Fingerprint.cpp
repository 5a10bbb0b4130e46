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

std::string Fingerprinter::next(const Finding &What) {
  auto [Name, IsNew] = Names.try_emplace(What.Where.File);
  if (IsNew)
    Name->second = nameInProject(FS, What.Where.File, Directory);
  // Baselines store the hash, so these bytes must never change, as those of
  // `encode` may.
  std::string Code = codeAt(Texts, What.Where), Identity;
  raw_string_ostream Out(Identity);
  for (StringRef Part : {StringRef(What.Check), StringRef(Name->second),
                         StringRef(What.Function), StringRef(Code)}) {
    encodeULEB128(Part.size(), Out);
    Out << Part;
  }
  unsigned Ordinal = Seen[Identity]++;
  return utohexstr(xxh3_64bits(Identity + utostr(Ordinal)), /*LowerCase=*/true,
                   /*Width=*/16);
}

} // namespace xfer::driver
