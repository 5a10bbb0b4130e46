// Shows the project's code the macros of GCC, and system headers those of
// Clang.

#include "driver/parse/CompilerMacros.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/ExternalPreprocessorSource.h"
#include "clang/Lex/HeaderSearchOptions.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using llvm::utostr;

namespace xfer::driver {

constexpr StringRef ClangOnlyMacros[] = {"__clang__",
                                         "__clang_major__",
                                         "__clang_minor__",
                                         "__clang_patchlevel__",
                                         "__clang_version__",
                                         "__clang_literal_encoding__",
                                         "__clang_wide_literal_encoding__",
                                         "__llvm__",
                                         "__NVPTX__",
                                         "__PTX__"};

/// That in the name of the compiler, as in `g++-11`, or else that of the GCC
/// whose library Clang has found, in a directory `gcc/TARGET/VERSION`.
static VersionTuple gccVersion(const CompilerInstance &Compiler,
                               const Command &Job) {
  VersionTuple Version;
  if (!Version.tryParse(StringRef(Job.Options.HostCompiler).rsplit('-').second))
    return Version;
  for (const auto &Dir : Compiler.getHeaderSearchOpts().UserEntries)
    if (StringRef Target =
            StringRef(Dir.Path).split("/../").first.rsplit("/gcc/").second;
        !Version.tryParse(Target.split('/').second.take_while(
            [](char C) { return llvm::isDigit(C) || C == '.'; })))
      return Version;
  return {};
}

namespace {

class MacroSwapper : public PPCallbacks {
public:
  MacroSwapper(Preprocessor &PP, bool &WereRead) : PP(PP), WereRead(WereRead) {}

  /// With no \p Value, the project finds \p Name undefined.
  void add(StringRef Name, StringRef Value = "");

  void FileChanged(SourceLocation Where, FileChangeReason,
                   SrcMgr::CharacteristicKind Kind, FileID) override;

  void MacroExpands(const Token &Name, const MacroDefinition &, SourceRange,
                    const MacroArgs *) override {
    onRead(Name);
  }
  void Defined(const Token &Name, const MacroDefinition &,
               SourceRange) override {
    onRead(Name);
  }
  void Ifdef(SourceLocation, const Token &Name,
             const MacroDefinition &) override {
    onRead(Name);
  }
  void Ifndef(SourceLocation, const Token &Name,
              const MacroDefinition &) override {
    onRead(Name);
  }

private:
  void onRead(const Token &Name) {
    WereRead |= InProject && OtherSide.contains(Name.getIdentifierInfo());
  }

  Preprocessor &PP;
  bool &WereRead;
  bool InProject = false;
  /// The definitions that are not in force. Null for none.
  llvm::SmallMapVector<IdentifierInfo *, MacroInfo *, 16> OtherSide;
};

} // namespace

void MacroSwapper::add(StringRef Name, StringRef Value) {
  MacroInfo *&Definition = OtherSide[PP.getIdentifierInfo(Name)];
  if (Value.empty())
    return;
  Token Literal;
  Literal.startToken();
  Literal.setKind(Value.starts_with('"') ? tok::string_literal
                                         : tok::numeric_constant);
  PP.CreateString(Value, Literal);
  Definition = PP.AllocateMacroInfo(Literal.getLocation());
  Definition->setTokens(Literal, PP.getPreprocessorAllocator());
  Definition->setDefinitionEndLoc(Literal.getLocation());
}

void MacroSwapper::FileChanged(SourceLocation Where, FileChangeReason,
                               SrcMgr::CharacteristicKind Kind, FileID) {
  // Clang's own macros are defined in a buffer that is no file.
  const SourceManager &Sources = PP.getSourceManager();
  bool EntersProject = !SrcMgr::isSystem(Kind) &&
                       Sources.getFileEntryRefForID(Sources.getFileID(Where));
  if (std::exchange(InProject, EntersProject) == EntersProject)
    return;
  for (auto &[Name, Other] : OtherSide) {
    // Its definition may still lie in the precompiled header.
    if (Name->isOutOfDate())
      PP.getExternalSource()->updateOutOfDateIdentifier(*Name);
    if (MacroInfo *Next = std::exchange(Other, PP.getMacroInfo(Name)))
      PP.appendDefMacroDirective(Name, Next, Where);
    else if (Other)
      PP.appendMacroDirective(Name, new (PP.getPreprocessorAllocator())
                                        UndefMacroDirective(Where));
  }
}

void showGccToProject(CompilerInstance &Compiler, const Command &Job,
                      bool &WereRead) {
  VersionTuple Version = gccVersion(Compiler, Job);
  if (Version.empty())
    return;
  auto Swapper =
      std::make_unique<MacroSwapper>(Compiler.getPreprocessor(), WereRead);
  auto Add = [&](StringRef Name, StringRef Value = "") {
    if (!is_contained(map_range(Job.Options.Macros, macroName), Name))
      Swapper->add(Name, Value);
  };
  // Debian names the directory by the series alone, whose first release is x.1.
  std::string Major = utostr(Version.getMajor()),
              Minor = utostr(Version.getMinor().value_or(1)),
              Patch = utostr(Version.getSubminor().value_or(0));
  Add("__GNUC__", Major);
  Add("__GNUC_MINOR__", Minor);
  Add("__GNUC_PATCHLEVEL__", Patch);
  Add("__GNUG__", Job.Lang == Language::C ? "" : Major);
  Add("__VERSION__", '"' + Major + '.' + Minor + '.' + Patch + '"');
  llvm::for_each(ClangOnlyMacros, Add);
  Compiler.getPreprocessor().addPPCallbacks(std::move(Swapper));
}

} // namespace xfer::driver
